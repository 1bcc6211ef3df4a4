import { expect, test } from 'vitest';
import * as format from './format';

test.each([
  [0, '0 B'],
  [999, '999 B'],
  [1000, '1.0 kB'],
  [9_960_000, '10 MB'],
  [368_900_000, '369 MB'],
  [999_600_000, '1.0 GB'],
  [1_440_000_000, '1.4 GB'],
])('%d bytes read as %s', (bytes, text) => {
  expect(format.formatBytes(bytes)).toBe(text);
});

test.each([
  [0.0004, '<1%'],
  [0.006, '1%'],
  [0.5612, '56%'],
  [0.994, '99%'],
  [0.9996, '>99%'],
])('a chance of %d reads as %s', (probability, text) => {
  expect(format.formatChance(probability)).toBe(text);
});

test('durations change unit where they round up to it', () => {
  expect([10, 41.2e6, 999.7e6].map(format.formatDuration)).toEqual(['1 ms', '41 ms', '1.0 s']);
  expect([0, 59, 59.5, 5400].map(format.formatTimeLeft)).toEqual([
    '1 s left',
    '59 s left',
    '1 min left',
    '1.5 h left',
  ]);
});

test('ids read as words, in any script', () => {
  const ids = ['refund_requested', 'été', '返金', '_', 'C-3PO'];
  expect(ids.map(format.asWords)).toEqual(['Refund requested', 'Été', '返金', '_', 'C-3PO']);
});

test('what was typed with capitals, or is a name, stays as it is', () => {
  for (const label of ['iOS app', 'my iPhone', 'SKU_12']) expect(format.asWords(label)).toBe(label);
  for (const text of ['eBay is down', 'nli:base is missing', 'data.csv is empty']) {
    expect(format.capitalize(text)).toBe(text);
  }
  expect(format.capitalize('sorry, it failed')).toBe('Sorry, it failed');
});

test('languages read as names', () => {
  expect(format.formatLanguages(['en', 'de'])).toBe('English, German');
  expect(format.formatLanguages(['en', 'multilingual'])).toBe('Many languages');
});
