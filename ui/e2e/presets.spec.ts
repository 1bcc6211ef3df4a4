import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { expect, test } from './fixtures';
import type { Gavel } from './gavel';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const box = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true });
const question = (page: Page, number: number) =>
  page.getByRole('group', { name: `Question ${number}`, exact: true });
const answers = (page: Page, number: number) =>
  page.getByRole('group', { name: `Sample ${number}` }).getByRole('listitem');
const saved = (page: Page) => expect(page.getByText('Saved', { exact: true })).toBeVisible();

async function choose(page: Page, menu: string, item: string) {
  await button(page, `More for ${menu}`).click();
  await page.getByRole('menuitem', { name: item, exact: true }).click();
}

/** As text, since parsing would reorder it. */
async function stored(gavel: Gavel, name: string) {
  const text = await (await gavel.call('/api/presets/show', { name })).text();
  return /"questions":(.*),"modified_at"/.exec(text)?.[1];
}

async function importFile(page: Page, name: string, text: string) {
  await page
    .locator('[type=file]')
    .setInputFiles({ name, mimeType: 'application/json', buffer: Buffer.from(text) });
}

test.beforeEach(async ({ gavel }) => {
  await gavel.start();
  await gavel.importModel();
});

test('a first preset is made in the form, tried, saved and made a model', async ({
  page,
  gavel,
  open,
  review,
}) => {
  await open('presets');
  await review('presets-empty');
  await button(page, 'Make your first preset').click();
  await button(page, 'Save').click();
  await expect(box(page, 'Name')).toBeFocused();
  await review('presets-incomplete');

  await box(page, 'Name').fill('Support tickets');
  await box(page, 'Wording of question 1').fill('Which team should answer?');
  await page.keyboard.press('Enter');
  await page.evaluate(() => navigator.clipboard.writeText('Billing\tcharges\r\nTech\tbugs\r\n'));
  await page.keyboard.press('Control+v');
  await page.keyboard.press('Enter');
  await page.keyboard.type('Sales');
  await button(page, 'Move option 3 with the up and down arrows').press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await expect(box(page, 'Option 1')).toHaveValue('Sales');
  await choose(page, 'option 1', 'Duplicate');
  await expect(question(page, 1)).toContainText('Listed more than once');
  await page.keyboard.press('Control+z');
  await expect(box(page, 'Option 2')).toHaveValue('Billing');

  await button(page, 'Add question').click();
  await page.keyboard.type('How bad is it?');
  await question(page, 2).getByText('Rate on a scale').click();
  await question(page, 2).getByRole('button', { name: 'Paste a list' }).click();
  await box(page, 'The list').fill('1. fine\n2. annoying\n3. awful');
  await review('presets-paste');
  await button(page, 'Add 3 levels').click();
  await button(page, 'Move level 3 with the up and down arrows').dragTo(box(page, 'Level 2'), {
    targetPosition: { x: 5, y: 2 },
  });
  await expect(box(page, 'Level 2')).toHaveValue('awful');
  await button(page, 'Undo').click();
  await choose(page, 'question 2', 'Move up');

  await box(page, 'Text of sample 1').fill('I was charged twice');
  await expect(answers(page, 1)).toHaveText([/How bad.*\d%/s, /Which team.*\d%/s]);
  await page.keyboard.press('Control+s');
  await saved(page);
  const bad = {
    type: 'score',
    instructions: 'How bad is it?',
    criteria: ['fine', 'annoying', 'awful'],
  };
  const criteria = { Sales: null, Billing: 'charges', Tech: 'bugs' };
  const team = { type: 'choice', instructions: 'Which team should answer?', criteria };
  expect(await stored(gavel, 'support-tickets')).toBe(JSON.stringify({ bad, team_answer: team }));

  // Neither undoing past the save nor rewording changes an id.
  await page.keyboard.press('Tab');
  await page.keyboard.press('Control+z');
  await box(page, 'Wording of question 1').fill('Who takes it?');
  await button(page, 'Save').click();
  await saved(page);
  const reworded = { team_answer: { ...team, instructions: 'Who takes it?' }, bad };
  expect(await stored(gavel, 'support-tickets')).toBe(JSON.stringify(reworded));

  await choose(page, 'this preset', 'Save as model');
  await box(page, 'Model name').fill('tiny');
  await expect(button(page, 'Save model')).toBeDisabled();
  await review('presets-save-as-model');
  await box(page, 'Model name').fill('tickets');
  await button(page, 'Save model').click();
  await expect(page.getByText('Saved as the model')).toBeVisible();
  const decision = await (
    await gavel.call('/api/decide', { model: 'tickets', state: 'Hi' })
  ).json();
  expect(Object.keys(decision.answers)).toEqual(['team_answer', 'bad']);

  await choose(page, 'this preset', 'Earlier versions');
  await page.getByRole('button', { name: 'Restore' }).click();
  await expect(box(page, 'Wording of question 1')).toHaveValue('How bad is it?');
});

test('the form warns of what the model cuts, confuses, refuses or always answers', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const long = 'the customer writes about a thing '.repeat(12);
  const questions = {
    cut: { type: 'choice', instructions: 'Which one?', criteria: [`${long}old`, `${long}new`] },
    many: { type: 'choice', instructions: 'Which code?', criteria: ['a', 'b'] },
  };
  await gavel.call('/api/presets/create', { name: 'odd', questions });
  await open('presets?item=odd');
  await expect(question(page, 1)).toContainText('no room for the end of');
  await expect(question(page, 1)).toContainText('cannot tell');

  // The model reads only the start of these, so it must answer them alike.
  await box(page, 'Text of sample 1').fill(`${long.repeat(20)}one`);
  await button(page, 'Add sample').click();
  await box(page, 'Text of sample 2').fill(`${long.repeat(20)}two`);
  await expect(question(page, 2)).toContainText('Every sample gets the same answer');
  await expect(page.getByText('read only part of it')).toHaveCount(2);
  await review('presets-warnings');

  await question(page, 2).getByRole('button', { name: 'Paste a list' }).click();
  await box(page, 'The list').fill(Array.from({ length: 250 }, (_, n) => `code ${n}`).join(', '));
  await button(page, 'Add 250 options').click();
  await expect(question(page, 2)).toContainText('Too many options for this model');
  await box(page, 'Text of sample 1').fill('Short');
  await expect(answers(page, 1)).toHaveText([/\d%/, /See its warning/]);
});

test('a draft of a built-in survives a quit, and a deleted preset comes back', async ({
  page,
  gavel,
  open,
  review,
}) => {
  await open('presets');
  await page.getByRole('link', { name: 'Triage' }).click();
  await expect(answers(page, 1)).toHaveCount(5);
  await box(page, 'Name').fill('تذاكر الدعم');
  await box(page, 'Text of sample 1').fill('二重に請求されました');
  await choose(page, 'question 5', 'Remove');
  await expect
    .poll(
      async () =>
        (await (await gavel.call('/api/drafts')).json()).drafts['preset-triage']?.form.questions
          .length,
    )
    .toBe(4);
  await gavel.stop();
  await gavel.start();
  await open('presets');
  await expect(page.getByText('Unsaved changes')).toBeVisible();
  await page.getByRole('link', { name: 'Triage' }).click();
  await expect(box(page, 'Text of sample 1')).toHaveValue('二重に請求されました');
  await button(page, 'Save as my own').click();
  await saved(page);
  expect(Object.keys(JSON.parse((await stored(gavel, 'preset')) ?? ''))).toEqual([
    'intent',
    'is_urgent',
    'frustration',
    'refund_requested',
  ]);

  await box(page, 'Description').fill('Mine');
  await gavel.call('/api/presets/create', {
    name: 'preset',
    title: 'تذاكر',
    questions: { late: { type: 'noul' } },
  });
  await button(page, 'Use that version').click();
  await expect(box(page, 'Name')).toHaveValue('تذاكر');

  await choose(page, 'this preset', 'Delete');
  await button(page, 'New preset').click();
  await box(page, 'Name').fill('Half done');
  await button(page, 'All presets').click();
  await expect(page.getByRole('link', { name: 'Half done' })).toBeVisible();
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  await review('presets-list');
  await choose(page, 'Half done', 'Discard');
  await expect(page.getByRole('link', { name: 'Half done' })).toBeHidden();
  await page.getByRole('button', { name: 'Restore' }).click();
  await page.getByRole('link', { name: 'تذاكر' }).click();
  await expect(box(page, 'Text of sample 1')).toHaveValue('二重に請求されました');
});

test('import, the form, the JSON view and export lose nothing', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const questions =
    '{"9":{"type":"choice","instructions":{"b":1.0,"a":[2]},"criteria":{"3":{"x":1},"1":"one"},"note":true},' +
    '"2":{"criteria":["10","5"],"type":"choice"}}';
  await open('presets');
  await importFile(page, 'notes.json', '{"a": }');
  await expect(page.getByText('not valid JSON: see line 1, column 7')).toBeVisible();
  await importFile(page, 'triage.json', `\uFEFF${questions}\r\n`);
  await expect(box(page, 'Name')).toHaveValue('Triage 2');
  await question(page, 1).getByLabel('Description of option 2').fill('uno');
  await page.getByText('JSON', { exact: true }).click();
  const json = box(page, 'Questions as JSON');
  const shown = await json.inputValue();
  expect(shown.replace(/\s/g, '')).toBe(questions.replace('one', 'uno'));

  await json.fill(shown.slice(0, -1));
  await button(page, 'Save').click();
  await expect(json).toBeFocused();
  await review('presets-json');
  await json.fill(shown.replace('"5"', '"7"'));
  await page.getByText('Form', { exact: true }).click();
  await expect(
    question(page, 2).getByRole('textbox', { name: 'Option 2', exact: true }),
  ).toHaveValue('7');
  await button(page, 'Save').click();
  await saved(page);
  const edited = questions.replace('one', 'uno').replace('"5"', '"7"');
  expect(await stored(gavel, 'triage-2')).toBe(edited);

  const downloading = page.waitForEvent('download');
  await choose(page, 'this preset', 'Export to a file');
  const file = readFileSync(await (await downloading).path(), 'utf8');
  expect(file.replace(/\s/g, '')).toBe(`{"title":"Triage2","questions":${edited}}`);
});

const drafts = async (gavel: Gavel) => (await (await gavel.call('/api/drafts')).json()).drafts;
const LATE = { late: { type: 'noul', instructions: 'Is it late?' } };

test('two windows share a draft, and erasing takes it from both', async ({ page, gavel, open }) => {
  await gavel.call('/api/presets/create', { name: 'mine', questions: LATE });
  const other = await page.context().newPage();
  await open('presets?item=mine');
  await open('presets?item=mine', other);
  await box(page, 'Description').pressSequentially('From the first');
  await expect(box(other, 'Description')).toHaveValue('From the first');
  await box(other, 'Wording of question 1').fill('From the second');
  await box(other, 'Text of sample 1').fill('A private text');
  await expect(box(page, 'Wording of question 1')).toHaveValue('From the second');
  await expect(box(page, 'Text of sample 1')).toHaveValue('A private text');
  await expect(box(page, 'Description')).toHaveValue('From the first');

  await gavel.call('/api/saved-texts', undefined, 'DELETE');
  for (const tab of [page, other]) {
    await expect(box(tab, 'Text of sample 1')).toBeEmpty();
    await expect(box(tab, 'Wording of question 1')).toHaveValue('Is it late?');
    await expect(button(tab, 'Undo')).toBeDisabled();
  }
  await box(page, 'Description').fill('Later');
  await expect.poll(async () => Object.keys(await drafts(gavel))).toEqual(['preset-mine']);
  expect(JSON.stringify(await drafts(gavel))).not.toContain('From the');
});

test('without the owner’s link, the browser keeps drafts and samples', async ({
  page,
  gavel,
  open,
}) => {
  await open('presets?item=triage');
  await box(page, 'Text of sample 1').fill('Typed as the owner');
  await expect.poll(() => drafts(gavel)).toHaveProperty('samples-triage');
  // A restart ends the link.
  await gavel.stop();
  await gavel.start({ GAVEL_HOST: new URL(gavel.url).host });
  await expect(page.getByText('kept in this browser')).toBeVisible();
  await box(page, 'Description').fill('Typed as a guest');
  await page.reload();
  await expect(box(page, 'Text of sample 1')).toHaveValue('Typed as the owner');
  await expect(box(page, 'Description')).toHaveValue('Typed as a guest');

  await gavel.call('/api/saved-texts', undefined, 'DELETE');
  await expect(box(page, 'Description')).not.toHaveValue('Typed as a guest');
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test('a preset’s names are shown and edited, and its versions say what changed', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const questions = { ...LATE, paid: { type: 'noul', instructions: 'Is it paid?' } };
  await gavel.call('/api/presets/create', { name: 'orders', questions });
  await open('presets');
  await choose(page, 'Orders', 'Duplicate');
  await expect(box(page, 'API name')).toHaveValue('orders-copy');
  await box(page, 'Name').fill('注文');
  await box(page, 'API name').fill('orders');
  await expect(page.getByText('“Orders” has this API name')).toBeVisible();
  await box(page, 'API name').fill('chumon');
  await box(page, 'Wording of question 1').fill('Is it broken?');
  await box(page, 'Text of sample 1').fill('It came in pieces');
  await button(page, 'Save').click();
  await saved(page);
  expect(Object.keys(JSON.parse((await stored(gavel, 'chumon')) ?? ''))).toEqual([
    'broken',
    'paid',
  ]);
  await button(page, 'All presets').click();
  await expect(page.getByRole('group', { name: '注文' })).toContainText('chumon');
  await expect(page.getByText('Unsaved changes')).toBeHidden();

  await page.getByRole('link', { name: '注文' }).click();
  await box(page, 'Name').fill('Orders');
  await expect(page.getByText('Another preset has this name')).toBeVisible();
  await box(page, 'Name').fill('注文');
  await box(page, 'API name').fill('damage');
  await button(page, 'Save').click();
  await expect(page).toHaveURL(/item=damage/);
  expect(await stored(gavel, 'chumon')).toBeUndefined();
  await expect(box(page, 'Text of sample 1')).toHaveValue('It came in pieces');

  await box(page, 'Wording of question 1').fill('Is it torn?');
  await choose(page, 'question 2', 'Remove');
  await button(page, 'Save').click();
  await saved(page);
  await box(page, 'Description').fill('Not saved yet');
  await choose(page, 'this preset', 'Earlier versions');
  await expect(page.getByRole('dialog')).toContainText(
    'The next save changed the wording of “broken” and removed “paid”.',
  );
  await review('presets-versions');
  await page.getByRole('button', { name: 'Restore' }).click();
  await expect(button(page, 'Use that version')).toBeVisible();
  await expect(box(page, 'Description')).toHaveValue('Not saved yet');
  await button(page, 'Use that version').click();
  await expect(box(page, 'Wording of question 2')).toHaveValue('Is it paid?');
});

test('the form says which words the model does not read', async ({ page, gavel, open, review }) => {
  await gavel.importModel('judge', 'nli-deberta');
  const criteria = { true: 'It is late.', false: 'It is on time.' };
  const topics = {
    type: 'multi',
    instructions: 'What is praised?',
    criteria: ['iOS app', 'price'],
  };
  const questions = { late: { ...LATE.late, criteria }, topics };
  await gavel.call('/api/presets/create', { name: 'mine', questions });
  await open('presets?item=mine');
  const model = page.getByRole('combobox', { name: 'Model' });
  await model.selectOption({ label: 'judge' });
  await expect(question(page, 1)).toContainText('judge reads only the two meanings');
  await expect(question(page, 2)).toContainText('No model reads this wording');
  await box(page, 'Text of sample 1').fill('The app is great');
  await page.getByRole('button', { name: 'See the chances' }).click();
  await expect(answers(page, 1).getByText('iOS app', { exact: true }).first()).toBeVisible();
  await review('presets-ignored');
  await box(page, 'No means').clear();
  await expect(question(page, 1)).toContainText('judge reads only this wording');
  await model.selectOption({ label: 'tiny' });
  await expect(question(page, 1)).not.toContainText('reads only');
});
