import { expect, test } from 'vitest';
import { formatShare } from '../../lib/format';
import type { ReviewRow } from './api';
import { meaningOf, optionKeys } from './keys';
import { ReviewQueue } from './queue.svelte';
import { suggestLabelColumn, suggestLabelColumns, suggestName } from './words';

test('a share is never rounded to none or to all', () => {
  expect([0, 0.001, 0.714, 0.999, 1].map(formatShare)).toEqual(['0%', '1%', '71%', '99%', '100%']);
});

test('a label column is known by its name, and an exported answer is not one', () => {
  expect(suggestLabelColumn('is_urgent', ['text', 'Is urgent'])).toBe('Is urgent');
  expect(suggestLabelColumn('intent', ['intent', 'Correct intent'])).toBe('Correct intent');
  expect(suggestLabelColumn('intent', ['intent', 'intent_confidence'])).toBeUndefined();
  expect(suggestLabelColumn('intent', ['text', 'label'])).toBeUndefined();
});

test('a column that names no question goes to the one question that its cells fit', () => {
  const team = { id: 'team', type: 'choice', options: ['billing', 'tech_help'] };
  const urgent = { id: 'urgent', type: 'noul', options: ['no', 'yes'] };
  const suggest = (questions: (typeof team)[], name: string, cell: string) =>
    suggestLabelColumns({ columns: ['text', name], preview: [['hi', cell]] }, questions, [name]);
  expect(suggest([urgent, team], 'label', 'Tech help')).toEqual([undefined, 'label']);
  expect(suggest([urgent, team], 'Category', 'billing')).toEqual([undefined, 'Category']);
  expect(suggest([urgent, team], 'label', 'yes')).toEqual(['label', undefined]);
  expect(suggest([urgent, team], 'paid', 'yes')).toEqual([undefined, undefined]);
  expect(suggest([urgent, { ...urgent, id: 'spam' }], 'label', 'yes')).toEqual([
    undefined,
    undefined,
  ]);
  expect(suggest([urgent], 'Label', '1')).toEqual(['Label']);
});

test('a suggested name is valid and free', () => {
  expect(suggestName('Données 2', [])).toBe('donnees-2-taught');
  expect(suggestName('triage', ['triage-taught'])).toBe('triage-taught-2');
});

test('keys pick options, and leave the system’s shortcuts alone', () => {
  const choice = { type: 'choice', options: Array(40).fill('') };
  const press = (key: string, more = {}, question = choice) =>
    meaningOf(
      { key, ctrlKey: false, metaKey: false, altKey: false, repeat: false, ...more },
      question,
    );
  expect(['1', '9', 'A', 'Enter', 's', 'u'].map((key) => press(key))).toEqual([
    0,
    8,
    9,
    'confirm',
    'skip',
    'undo',
  ]);
  expect(optionKeys(choice).filter((key) => 'su'.includes(key))).toEqual([]);
  expect(press('y', {}, { type: 'noul', options: ['no', 'yes'] })).toBe(1);
  expect(press('3', {}, { type: 'choice', options: ['a', 'b'] })).toBeUndefined();
  expect(press('z', { metaKey: true })).toBe('undo');
  expect(press('c', { ctrlKey: true })).toBeUndefined();
  expect(press('Enter', { repeat: true })).toBeUndefined();
});

async function reviewing(count: number) {
  const rows = Array.from({ length: count }, (_, index) => ({ index }) as ReviewRow);
  const server = { labels: new Map<number, number>(), down: false };
  const queue = new ReviewQueue({
    fetch: async (limit) => rows.filter(({ index }) => !server.labels.has(index)).slice(0, limit),
    save: async ({ index }, option) => {
      if (server.down) throw new Error('the disk is full');
      if (option === null) server.labels.delete(index);
      else server.labels.set(index, option);
    },
  });
  await queue.fill();
  return { queue, server };
}

test('quick keys are saved in the order pressed', async () => {
  const { queue, server } = await reviewing(3);
  await Promise.all([
    queue.answer(1),
    queue.undo(),
    queue.answer(2),
    queue.answer(0),
    queue.undo(),
  ]);
  expect([...server.labels]).toEqual([[0, 2]]);
  expect(queue.current?.index).toBe(1);
});

test('skipped rows hide none behind them, and can be seen again', async () => {
  const { queue } = await reviewing(45);
  for (let row = 0; row < 45; row += 1) {
    expect(queue.current?.index).toBe(row);
    await queue.answer(row === 0 ? 1 : undefined);
  }
  expect([queue.finished, queue.skipped]).toEqual([true, 44]);
  await queue.revisitSkipped();
  expect(queue.current?.index).toBe(1);
});

test('what was not saved is taken back', async () => {
  const { queue, server } = await reviewing(3);
  await queue.answer(1);
  server.down = true;
  await queue.answer(0);
  expect([queue.current?.index, queue.last?.row.index]).toEqual([1, 0]);
  await queue.undo();
  expect([queue.current?.index, queue.last?.row.index]).toEqual([1, 0]);
});
