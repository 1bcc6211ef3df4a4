import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { cli, mcpConfig } from '.';
import { javaScriptText, prettyJson, pythonValue, shellInput, shellWord } from './literals';

const PIECES = [...'"\'\\`$!{}[],: \n\t/é😀', '${x}', '$(id)', '$&', 'true', '\nJSON\n', '\u2028'];

function texts(count) {
  let seed = 7;
  const next = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const text = () => Array.from({ length: next(9) }, () => PIECES[next(PIECES.length)]).join('');
  return Array.from({ length: count }, text);
}

const sh = (script) => execFileSync('sh', ['-c', script], { encoding: 'utf8' });
const VALUE = texts(200).map((text) => ({ [text]: [text, true, null, {}, []] }));

test('the layout is that of JSON.stringify', () => {
  expect(prettyJson(JSON.stringify(VALUE, null, '\t'))).toBe(JSON.stringify(VALUE, null, 2));
});

test('a shell reads back any word and any JSON', () => {
  const words = texts(200);
  expect(sh(`printf '%s|' ${words.map(shellWord).join(' ')}`)).toBe(`${words.join('|')}|`);
  expect(JSON.parse(sh(`cat ${shellInput(JSON.stringify(VALUE))}`))).toEqual(VALUE);
});

test('Python gets its own words, outside strings only', () => {
  expect(pythonValue('[true,false,null,"null \\/",1.0]').replace(/\n */g, '')).toBe(
    '[True,False,None,"null /",1.0]',
  );
});

test.each(['{}', '{"b":0,"1":0}', '1.0', '12345678901234567890', '{"__proto__":0}'])(
  'JavaScript sends %s unchanged',
  (json) => {
    const whole = `[${json},${JSON.stringify(VALUE)}]`;
    expect(prettyJson(runInNewContext(javaScriptText(whole)))).toBe(prettyJson(whole));
  },
);

test.each(['a\0b', 'x'.repeat(200_000)])('text that no argument can hold goes on stdin', (text) => {
  const request = { model: 'm', ask: { preset: 'p' }, stateJson: JSON.stringify(text) };
  const input = `gavel() { cat; }\n${cli({ address: '' }, request)}`;
  expect(JSON.parse(execFileSync('sh', { input, encoding: 'utf8' }))).toBe(text);
});

test('questions that no argument can hold are read from a descriptor, beside the state', () => {
  const questions = {
    q: { type: 'noul', examples: [{ state: 'x'.repeat(200_000), answer: true }] },
  };
  const ask = { questionsJson: JSON.stringify(questions) };
  const code = cli({ address: '' }, { model: 'm', ask, stateJson: '[1]' });
  const input = `gavel() { echo [; cat "\${6#@}"; echo ,; cat; echo ]; }\n${code}`;
  expect(JSON.parse(execFileSync('sh', { input, encoding: 'utf8' }))).toEqual([questions, [1]]);
});

test('only a client of someone else’s server is given its address and key', () => {
  const target = { address: 'http://127.0.0.1:1', key: 'k' };
  const server = (own) =>
    JSON.parse(mcpConfig({ ...target, ...own }, 'mcpServers')).mcpServers.gavel;
  const [command, home] = ['/opt/Gavel app/gavel', '/data'];
  expect(server({ command, home })).toEqual({ command, args: ['mcp'], env: { GAVEL_HOME: home } });
  expect(server({}).env).toEqual({ GAVEL_HOST: target.address, GAVEL_API_KEY: 'k' });
});
