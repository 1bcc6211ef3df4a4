import { curl, javaScript, mcpConfig, python, type Target, typeSafe } from '../../snippets';

export interface Recipe {
  label: string;
  /** What to do with the code. */
  steps: string;
  /** Whether it runs the `gavel` command. */
  needsCommand?: boolean;
  code: (target: Target, model: string) => string;
}

const stateJson = JSON.stringify('I was charged twice. Please refund me.');
const questionsJson = JSON.stringify({
  refund: { type: 'noul', instructions: 'Does the customer ask for a refund?' },
});
const example = { ask: { questionsJson }, stateJson };

export const RECIPES: [Recipe, ...Recipe[]] = [
  {
    label: 'curl',
    steps: 'Paste this into a terminal that runs bash or zsh.',
    code: (target, model) => curl(target, { model, ...example }),
  },
  {
    label: 'Python',
    steps: 'Run this with Python 3. There is nothing to install.',
    code: (target, model) => python(target, { model, ...example }),
  },
  {
    label: 'JavaScript',
    steps: 'Save this as decide.mjs and run it with Node. For a website, allow it below first.',
    code: (target, model) => javaScript(target, { model, ...example }),
  },
  {
    label: 'TypeSafe SDK',
    steps:
      'Install it with “pip install typesafe-sdk”. Code that uses it already needs only this address and key; your default model answers.',
    code: (target) => typeSafe(target, stateJson, questionsJson),
  },
  {
    label: 'VS Code',
    steps:
      'Add this to .vscode/mcp.json in your project, and the editor’s assistant can use your models.',
    needsCommand: true,
    code: (target) => mcpConfig(target, 'servers'),
  },
  {
    label: 'MCP clients',
    steps:
      'Add this to the settings of any assistant or editor that speaks MCP. Cursor’s are in ~/.cursor/mcp.json.',
    needsCommand: true,
    code: (target) => mcpConfig(target, 'mcpServers'),
  },
];
