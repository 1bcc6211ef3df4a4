import { expect, test } from 'vitest';
import { countdown, describeFallback, describeLoaded } from './memory';

const loaded = {
  name: 'nli:base',
  device: 'cpu',
  size: 412e6,
  scheme: 'fp32',
  busy: false,
  expires_at: '2026-01-01T12:00:00Z',
};

test.each([
  ['11:55:55', 'Unloads in 4:05'],
  ['11:59:00.4', 'Unloads in 1:00'],
  ['04:00:30', 'Unloads in 7 h 59 min'],
  ['12:00:02', 'Unloading'],
])('at %s: %s', (time, words) => {
  expect(countdown(loaded, Date.parse(`2026-01-01T${time}Z`))).toBe(words);
});

test('a busy or a kept model counts nothing down', () => {
  expect(countdown({ ...loaded, busy: true }, 0)).toBe('Working');
  expect(countdown({ ...loaded, expires_at: null }, 0)).toBe('Stays loaded');
});

test('device, precision and memory are in words', () => {
  expect(describeLoaded(loaded)).toBe('CPU · Full (32-bit) precision · 412 MB of memory');
});

test.each([
  [['mine:latest'], '412 MB of memory, shared with mine'],
  [['a:latest', 'b:latest'], '412 MB of memory, shared with 2 other models'],
])('memory that is shared with %s says so', (others, words) => {
  expect(describeLoaded({ ...loaded, shares_memory_with: others })).toContain(words);
});

test('a fall-back is told of only if there was one', () => {
  expect(describeFallback({ fallback_reason: null, cpu_fallbacks: 0 })).toBe('');
  expect(describeFallback({ fallback_reason: null, cpu_fallbacks: 3 })).toContain('3 requests');
});
