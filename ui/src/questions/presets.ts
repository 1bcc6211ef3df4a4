import type { Preset, PresetSummary, Question } from '../api/types';
import { asWords, formatCount, shortName } from '../lib/format';

/** The share of its test set that each question of a built-in preset should get right. */
const TARGET_PERCENT = 90;

export const CLEAN_LABEL = 'Skip HTML and quoted replies';

/** What people see. Presets made through the API may have only a name. */
export function presetTitle(preset: { name: string; title?: string | null }): string {
  return preset.title?.trim() || asWords(preset.name.replaceAll('-', ' '));
}

export function countExamples(questions: Record<string, Question> = {}): number {
  return Object.values(questions).reduce((sum, { examples }) => sum + (examples?.length ?? 0), 0);
}

/** How a built-in preset did on its test set, naming each question that falls short. */
export function describeTest({ model, cases, accuracy }: NonNullable<Preset['tested']>): string {
  const short = Object.entries(accuracy).flatMap(([id, share]) => {
    // Never rounded up to the target.
    const percent = Math.min(TARGET_PERCENT - 1, Math.round(share * 100));
    return share < TARGET_PERCENT / 100 ? `${asWords(id)} (${percent}%)` : [];
  });
  const tested = `On ${formatCount(cases)} other such texts, ${shortName(model)}`;
  if (short.length === 0) return `${tested} gets each question at least ${TARGET_PERCENT}% right.`;
  const list = new Intl.ListFormat('en-GB').format(short);
  return `${tested} falls short of ${TARGET_PERCENT}% right for ${list}.`;
}

/** Each one's title, with its name where another has the same title. */
export function presetOptions(presets: PresetSummary[]): { value: string; label: string }[] {
  const titles = presets.map(presetTitle);
  return presets.map((preset) => {
    const title = presetTitle(preset);
    const isShared = titles.indexOf(title) !== titles.lastIndexOf(title);
    return { value: preset.name, label: isShared ? `${title} (${preset.name})` : title };
  });
}
