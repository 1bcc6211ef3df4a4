import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect, test } from './fixtures';
import { type Gavel, TARGET } from './gavel';

const TEAMS = ['billing', 'technical', 'sales'];
// So unlike each other that even the fixture's random weights tell them apart.
const TEXTS = ['refund my money', 'the app is broken', 'what is the price'];
const ROWS = 60;
const MISLABELLED = 2;

const button = (page: Page | Locator, name: string) =>
  page.getByRole('button', { name, exact: true });
const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'This sheet' }).getByRole('link', { name }).click();

async function savePreset(gavel: Gavel, instructions: string): Promise<void> {
  const questions = {
    team: {
      type: 'choice',
      instructions,
      criteria: { billing: null, technical: null, sales: null },
    },
    urgent: { type: 'noul', instructions: 'Is it urgent?' },
  };
  expect((await gavel.call('/api/presets/create', { name: 'desk', questions })).ok).toBe(true);
}

/** Opens a sheet and answers it. Returns its route. */
async function answerSheet(page: Page, gavel: Gavel): Promise<string> {
  const lines = Array.from({ length: ROWS }, (_, at) => {
    const team = at < MISLABELLED ? '<i>legal</i>' : ` ${TEAMS[at % 3]?.toUpperCase()}`;
    return `${`${TEXTS[at % 3]} `.repeat(3)}${at},${team},no`;
  });
  const buffer = Buffer.from(['text,Correct team,flag', ...lines].join('\n'));
  await page.locator('[accept*=csv]').setInputFiles({ name: 'desk.csv', mimeType: '', buffer });
  await page.getByRole('combobox', { name: 'Questions' }).selectOption('desk');
  await button(page, `Answer ${ROWS} rows`).click();
  await expect(page.getByRole('grid')).toContainText('%');
  await expect(page.getByRole('region', { name: 'Progress' })).toBeHidden();
  return `/api/sheets/${(await (await gavel.call('/api/sheets')).json()).sheets[0].id}`;
}

async function saved(page: Page, click: () => Promise<void>): Promise<string> {
  const saving = page.waitForEvent('download');
  await click();
  return readFileSync(await (await saving).path(), 'utf8');
}

/** Nothing may stick out of a phone's screen, except within what is made to scroll sideways. */
async function fitsAPhone(page: Page, name: string): Promise<void> {
  const usual = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 800 });
  await page.screenshot({ path: join(TARGET, 'screenshots/ui', `${name}-390.png`) });
  const overflowing = await page
    .locator('html, main, main > .content, .view, dialog')
    .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length);
  expect.soft(overflowing, name).toBe(0);
  if (usual) await page.setViewportSize(usual);
}

test.beforeEach(async ({ gavel, open }) => {
  await gavel.start();
  await gavel.importModel();
  await savePreset(gavel, 'Which team?');
  await open('sheets');
});

test('rows are labelled by keyboard, and too few teach nothing', async ({
  page,
  gavel,
  review,
}) => {
  const sheet = await answerSheet(page, gavel);
  const get = async (path: string) => (await gavel.call(sheet + path)).json();
  const { rows } = await get('/review?question=team');
  const showing = (at: number) =>
    expect(page.getByLabel('The row’s text')).toHaveText(rows[at].cells[0]);
  const labels = async () => {
    const all = (await get('/rows?limit=100')).rows;
    return rows.slice(0, 4).map(({ index }: { index: number }) => all[index].labels.team);
  };
  const said = (at: number): number => rows[at].answers.team.option;
  const other = (said(1) + 1) % 3;

  await tab(page, 'Teach');
  await button(page, 'Label rows by hand').click();
  await showing(0);
  for (const key of ['Enter', `${other + 1}`, 's', '1', 'u']) await page.keyboard.press(key);
  await showing(3);
  await expect.poll(labels).toEqual([said(0), other, undefined, undefined]);
  await expect(page.getByText(`2 of ${ROWS} rows labelled`)).toBeVisible();
  await review('sheet-review');
  await fitsAPhone(page, 'sheet-review');

  await page.getByText('Urgent', { exact: true }).click();
  await expect(page.getByRole('heading', { name: 'Is it urgent?' })).toBeVisible();
  await page.keyboard.press('y');
  await expect(page.getByText(/^Row \d+: Yes$/)).toBeVisible();
  await expect(page.getByText(`1 of ${ROWS} rows labelled`)).toBeVisible();
  const csv = await saved(page, () => button(page, 'Export the labels').click());
  const lines = csv.split('\n').map((line) => line.split(','));
  expect(lines[rows[1].index + 1]?.[lines[0]?.indexOf('team_label') ?? -1]).toBe(TEAMS[other]);

  await tab(page, 'Check');
  await page.getByText('Team', { exact: true }).click();
  const verdict = page.getByRole('region', { name: 'Verdict' });
  await expect(verdict).toContainText('too few rows to tell: Gavel is right on 1 of 2');
  await expect(verdict).toContainText('not a fair sample');

  await tab(page, 'Teach');
  await button(page, 'Teach').click();
  await expect(page.getByRole('heading', { name: /nothing was saved/ })).toBeVisible();
  await expect(page.getByRole('group', { name: 'Team' })).toContainText(/Not kept.*at least 10/s);
  expect(await gavel.cli('list')).not.toContain('taught');
});

test('a column is checked, taught, used, reworded and moved', async ({ page, gavel, review }) => {
  const sheet = await answerSheet(page, gavel);
  await tab(page, 'Check');
  await button(page, 'They are in a column…').click();
  await expect(page.getByLabel('Column for Team')).toHaveValue('Correct team');
  await page.getByLabel('Column for Urgent').selectOption('flag');
  await button(page, 'Use as labels').click();
  await expect(page.getByRole('listitem').filter({ hasText: '<i>legal</i>' })).toContainText(
    '2 rows',
  );

  // The figures must agree with the rows behind them.
  const confusion = TEAMS.map(() => [0, 0, 0]);
  let right = 0;
  const { rows } = await (await gavel.call(`${sheet}/rows?limit=100`)).json();
  for (const { index, answers } of rows.slice(MISLABELLED)) {
    const line = confusion[index % 3] ?? [];
    line[answers.team.option] = (line[answers.team.option] ?? 0) + 1;
    right += Number(answers.team.option === index % 3);
  }
  const accuracy = `${Math.round((100 * right) / (ROWS - MISLABELLED))}%`;
  const bar = (name: string) => page.getByRole('group', { name, exact: true }).locator('strong');
  await expect(bar('tiny')).toHaveText(accuracy);
  await expect(bar('Always guessing “Sales”')).toHaveText('34%');
  const cells = page.getByLabel('Labels and answers').locator('tbody td');
  await expect(cells).toHaveText(confusion.flat().map(String));
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText(
    'no better than guessing',
  );
  await review('sheet-check');
  await fitsAPhone(page, 'sheet-check');

  await button(page, 'Teach it').click();
  const name = page.getByLabel('Name of the taught model');
  await expect(name).toHaveValue('desk-taught');
  await name.fill('tiny');
  await button(page, 'Teach').click();
  await expect(page.getByRole('alert')).toContainText('another name');
  await name.fill('mine');
  await button(page, 'Teach').dblclick();
  await expect(page.getByRole('heading', { name: 'mine is ready' })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(bar('Right before teaching')).toHaveText(accuracy);
  await expect(page.getByRole('group', { name: 'Urgent' })).toContainText(/Not kept.*the same/s);
  await review('sheet-teach');
  await fitsAPhone(page, 'sheet-teach');
  const file = await saved(page, () => button(page, 'Export to a file…').click());
  expect(file).not.toContain(TEXTS[0]);

  await button(page, 'Use it for this sheet').click();
  await page.getByRole('grid').waitFor();
  await tab(page, 'Check');
  await expect(page.getByText('These figures flatter mine')).toBeVisible();
  await expect(bar('tiny')).toHaveText(accuracy);
  await expect(page.getByRole('region', { name: 'Progress' })).toBeHidden();

  await tab(page, 'Teach');
  await savePreset(gavel, 'Who should answer?');
  await button(page, 'Answer again').click();
  await expect(page.getByText('Reworded since it was taught: Team')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Progress' })).toBeHidden();
  await tab(page, 'Check');
  await expect(page.getByText('What mine was taught does not apply here')).toBeVisible();
  await tab(page, 'Teach');
  await page.getByRole('switch', { name: 'Start over' }).click();
  await button(page, 'Teach again').click();
  await expect(page.getByText('Reworded since')).toBeHidden();
  await expect(page.getByText('mine has changed since')).toBeVisible();
  await review('sheet-changed');
  await button(page, 'Export…').click();
  await button(page.getByRole('dialog'), 'Answer again').click();
  await expect(page.getByText('mine has changed since')).toHaveCount(0);
  await button(page, 'Try it in the playground').click();
  await expect(page.getByLabel('Model', { exact: true })).toHaveValue('mine:latest');

  await page.getByRole('link', { name: 'Models' }).click();
  const choose = async (text: string) => {
    const chosen = { name: 'moved.json', mimeType: '', buffer: Buffer.from(text) };
    await page.locator('[accept=".json"]').setInputFiles(chosen);
    await button(page, 'Import').click();
  };
  await choose(file.slice(0, 100));
  await expect(page.getByRole('alert')).toContainText('not a taught model’s file');
  await button(page, 'Cancel').click();
  await choose(`\uFEFF${file}`);
  await button(page, 'More for moved').click();
  const item = page.getByRole('menuitem', { name: 'Export what it was taught…' });
  expect(JSON.parse(await saved(page, () => item.click())).taught).toEqual(JSON.parse(file).taught);

  // No preset has the question that it was taught any more.
  await page.getByRole('link', { name: 'Playground' }).click();
  await page.getByLabel('Model', { exact: true }).selectOption('moved:latest');
  await button(page, 'Ask its questions').click();
  await expect(button(page, 'Ask its questions')).toBeHidden();
  await page.goto(`${gavel.url}/ui/#/sheets?item=${sheet.split('/').at(-1)}.setup`);
  await page.getByRole('combobox', { name: 'Model' }).selectOption('moved:latest');
  await button(page, 'Ask its questions').click();
  await review('sheet-own-questions');
  await fitsAPhone(page, 'sheet-own-questions');
  await button(page, `Answer ${ROWS} rows`).click();
  await page.getByRole('grid').waitFor();
  await tab(page, 'Check');
  await expect(page.getByText('These figures may flatter moved')).toBeVisible();
  await gavel.cli('rm', 'moved');
  await expect(page.getByText('moved has been deleted')).toBeVisible();
});

test('one gesture gives one label, which can be mended and outlives its question', async ({
  page,
  gavel,
}) => {
  const sheet = await answerSheet(page, gavel);
  const labelled = async () =>
    (await (await gavel.call(`${sheet}/rows?status=labelled`)).json()).rows.map(
      ({ labels }: { labels: unknown }) => labels,
    );
  await fitsAPhone(page, 'sheet-answers');
  await tab(page, 'Review');
  await page.getByText('Urgent', { exact: true }).click();
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Is it urgent?' })).toBeVisible();
  await page.getByRole('button', { name: /^Yes/ }).dblclick();
  await button(page, 'Change a label').click();
  await expect.poll(labelled).toEqual([{ urgent: 1 }]);
  await expect(page.getByRole('grid').getByRole('row')).toHaveCount(2);
  await page.getByRole('grid').getByRole('row').last().click();
  const picker = page.getByRole('dialog').getByRole('combobox', { name: 'Your label' }).last();
  await picker.selectOption('No label');
  await expect.poll(labelled).toEqual([]);
  await picker.selectOption('No');
  await expect.poll(labelled).toEqual([{ urgent: 0 }]);
  await fitsAPhone(page, 'sheet-row');
  await button(page, 'Close').click();

  await tab(page, 'Set up');
  await page.getByRole('combobox', { name: 'Questions' }).selectOption('triage');
  await button(page, 'Write your own').click();
  await expect(button(page, `Answer ${ROWS} rows`)).toBeDisabled();
  await page.getByRole('combobox', { name: 'Questions' }).selectOption('guard');
  await button(page, `Answer ${ROWS} rows`).click();
  await page.getByRole('grid').waitFor();
  await button(page, 'Export…').click();
  await fitsAPhone(page, 'sheet-export');
  expect(await saved(page, () => button(page, 'Export').click())).toContain('urgent_label');
  await button(page, 'More for this sheet').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(page.getByRole('dialog')).toContainText('Your labels go with it');
});
