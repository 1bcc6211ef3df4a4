const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const NUMBER = new Intl.NumberFormat('en');

export function formatCount(count: number): string {
  return NUMBER.format(count);
}

/** `1 row`, `2,000 rows`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Whole percents. Only none is 0%, and only all is 100%. */
export function formatShare(share: number): string {
  const percent = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, percent)) : percent}%`;
}

/** Decimal units, as model hubs and the command line show them: `369 MB`, `1.4 GB`. */
export function formatBytes(bytes: number): string {
  let value = bytes;
  let unit = 0;
  while (value >= 999.5 && unit < BYTE_UNITS.length - 1) {
    value /= 1000;
    unit += 1;
  }
  return `${value.toFixed(unit > 0 && value < 9.95 ? 1 : 0)} ${BYTE_UNITS[unit]}`;
}

/** Whole percents that never round a chance to none or to certainty. */
export function formatChance(probability: number): string {
  const percent = Math.round(probability * 100);
  if (percent < 1) return '<1%';
  return percent > 99 ? '>99%' : `${percent}%`;
}

/** A duration from the API, which counts nanoseconds. */
export function formatDuration(nanoseconds: number): string {
  const milliseconds = Math.max(1, Math.round(nanoseconds / 1e6));
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function formatTimeLeft(seconds: number): string {
  if (seconds <= 59) return `${Math.max(1, Math.ceil(seconds))} s left`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min left` : `${(minutes / 60).toFixed(1)} h left`;
}

/** An id as a person would write it: `refund_requested` is `Refund requested`. `iOS app` stays. */
export function asWords(id: string): string {
  if (/\p{Lu}/u.test(id)) return id;
  const words = id.replaceAll('_', ' ').trim();
  return words.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()) || id;
}

/** For a sentence. One that starts with a name, such as `iOS` or `nli:base`, stays as it is. */
export function capitalize(text: string): string {
  const plainStart = /^\p{Ll}(?=[\p{Ll}\p{M}'’-]*[.,:;!?]?(\s|$))/u;
  return text.replace(plainStart, (letter) => letter.toUpperCase());
}

export function formatLanguages(codes: string[]): string {
  if (codes.includes('multilingual')) return 'Many languages';
  const names = new Intl.DisplayNames('en', { type: 'language' });
  return codes.map((code) => names.of(code)).join(', ');
}

/** A model's name without the tag that goes without saying. */
export function shortName(model: string): string {
  return model.replace(/:latest$/, '');
}
