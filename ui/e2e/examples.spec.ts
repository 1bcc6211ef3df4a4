import type { Locator, Page } from '@playwright/test';
import { expect, test } from './fixtures';
import type { Gavel } from './gavel';

const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
const box = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true });
const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'This sheet' }).getByRole('link', { name }).click();
const cleanSwitch = (page: Page) =>
  page.getByRole('switch', { name: 'Skip HTML and quoted replies' });
const show = async (gavel: Gavel, name: string) =>
  (await gavel.call('/api/presets/show', { name })).json();

test.beforeEach(async ({ gavel }) => {
  await gavel.start();
  await gavel.importModel();
});

test('examples are typed and corrected, and follow their options, among thousands', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const examples = Array.from({ length: 9_990 }, (_, at) => ({
    state: at === 0 ? { subject: 'Invoice' } : `Ticket ${at}: please look into this for me.`,
    answer: at % 2 ? 'tech' : 'billing',
  }));
  const criteria = ['billing', 'tech', 'sales', 'other'];
  const team = { type: 'choice', instructions: 'Which team?', criteria, examples };
  await gavel.call('/api/presets/create', { name: 'desk', questions: { team } });
  const stored = async () => (await show(gavel, 'desk')).questions.team;
  await open('presets?item=desk');

  await box(page, 'Text of sample 1').fill('What does it cost?');
  await button(page, 'See the chances, or correct an answer').click();
  await button(page.getByRole('article'), /^Sales/).click();
  await expect(page.getByText(/Added as an example of .*Sales.*, and saved/)).toBeVisible();
  expect((await stored()).examples.at(-1)).toEqual({
    state: 'What does it cost?',
    answer: 'sales',
  });
  await button(page, 'Dismiss').click();

  await button(page, 'Add example').click();
  await box(page, 'The example’s text').fill('Thank you!');
  await page.getByRole('radio', { name: 'Other' }).check();
  await review('examples-dialog');
  await button(page, 'Add').click();
  await page.getByLabel('If none fits').selectOption({ label: 'Other' });
  await box(page, 'Option 4').fill('rest');
  await box(page, 'Option 1').fill('money');
  await cleanSwitch(page).click();
  await page.getByLabel('Search the examples').fill('ticket 9989');
  await button(page, /^Remove “Ticket 9989/).click();
  await button(page, 'Dismiss').click();
  await page.getByLabel('Search the examples').clear();

  await button(page, 'More for option 3').click();
  await page.getByRole('menuitem', { name: 'Remove' }).click();
  await button(page, 'Save').click();
  await expect(page.getByText('1 example has an answer that this question cannot')).toBeVisible();
  await review('examples-stranded');
  await button(page, 'Choose a new answer').click();
  await page.getByRole('menuitem', { name: 'Money' }).click();
  await button(page, 'Save').click();
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  const { clean, questions } = await show(gavel, 'desk');
  expect([clean, questions.team.otherwise]).toEqual([true, 'rest']);
  expect([questions.team.examples[0], ...questions.team.examples.slice(9_988)]).toEqual([
    { state: { subject: 'Invoice' }, answer: 'money' },
    { state: examples[9_988]?.state, answer: 'money' },
    { state: 'What does it cost?', answer: 'money' },
    { state: 'Thank you!', answer: 'rest' },
  ]);
});

test('one click corrects a built-in, in a copy, and Undo takes the copy away', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const state = 'Where is my parcel?';
  const preset = page.getByRole('combobox', { name: 'Questions' });
  const urgent = page.getByRole('article', { name: 'Is urgent' });
  const corrections = async () => {
    const { examples = [] } = (await show(gavel, 'my-triage')).questions.is_urgent;
    return examples.filter((example) => example.state === state).map(({ answer }) => answer);
  };
  const undo = () => button(page, 'Undo').last().click();
  await open('playground');
  await box(page, 'Text to decide on').fill('<p>Where is <b>my parcel</b>?</p>');
  await cleanSwitch(page).click();
  await button(page, 'Show what is left').click();
  await expect(page.getByRole('dialog').getByLabel('Text')).toHaveText(state);
  await button(page, 'Close').click();

  await button(urgent, /^Yes/).click();
  await expect(preset).toHaveValue('my-triage');
  await expect(page.getByRole('note')).toContainText('examples');
  expect(await corrections()).toEqual([true]);
  await button(urgent, /^No/).click();
  await expect(page.getByText(/Changed this example to .*No.*, in “My triage”/)).toBeVisible();
  expect(await corrections()).toEqual([false]);
  await undo();
  await expect.poll(corrections).toEqual([true]);
  await undo();
  await expect(preset).toHaveValue('triage');
  await expect.poll(async () => (await show(gavel, 'my-triage')).code).toBe('NOT_FOUND');

  await preset.selectOption({ label: 'Write my own' });
  await box(page, 'Wording of question 1').fill('What is it about?');
  await page.getByText('Pick any that apply').click();
  await box(page, 'Option 1').fill('Price');
  await box(page, 'Option 2').fill('Delivery');
  await page
    .getByRole('article')
    .getByTitle(/^Delivery/)
    .click();
  await expect(button(page, '1 example')).toBeVisible();
  await review('playground-multi');
});

test('a multi is answered in a sheet, labelled, checked, and put into its preset', async ({
  page,
  gavel,
  open,
  review,
}) => {
  const criteria = ['price', 'delivery', 'quality'];
  const topics = { type: 'multi', instructions: 'What does it mention?', criteria };
  await gavel.call('/api/presets/create', { name: 'tags', clean: true, questions: { topics } });
  await open('sheets');
  const buffer = Buffer.from('text\nCheap and quick\nIt broke at once\nHello there\n');
  await page.locator('[accept*=csv]').setInputFiles({ name: 'shop.csv', mimeType: '', buffer });
  await page.getByRole('combobox', { name: 'Questions' }).selectOption('tags');
  await expect(cleanSwitch(page)).toBeChecked();
  await button(page, 'Answer 3 rows').click();
  await expect(page.getByRole('grid')).toContainText('%');
  await expect(page.getByRole('region', { name: 'Progress' })).toBeHidden();
  await expect(button(page.getByRole('group', { name: 'Topics' }), /^None/)).toBeVisible();

  await tab(page, 'Review');
  const state = await page.getByLabel('The row’s text').innerText();
  const options = page.getByRole('group', { name: 'The right answer' }).getByRole('button');
  for (const [at, wanted] of [true, false, true].entries()) {
    const isOn = (await options.nth(at).getAttribute('aria-pressed')) === 'true';
    if (isOn !== wanted) await page.keyboard.press(`${at + 1}`);
  }
  await review('sheet-review-multi');
  await page.keyboard.press('Enter');
  await expect(page.getByText(/^Row \d: Price, Quality$/)).toBeVisible();

  await tab(page, 'Check');
  const price = page.getByRole('row', { name: /^Price/ });
  await expect(price.getByRole('cell').last()).toHaveText('0');
  await expect(price.getByRole('cell', { name: '1' })).toHaveCount(1);
  await review('sheet-check-multi');

  await tab(page, 'Teach');
  await button(page, 'Add as examples').click();
  await expect(page.getByText('Added 1 example to “Tags”')).toBeVisible();
  expect((await show(gavel, 'tags')).questions.topics.examples).toEqual([
    { state, answer: ['price', 'quality'] },
  ]);
});
