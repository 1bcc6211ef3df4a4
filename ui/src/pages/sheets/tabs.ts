// Where in a sheet the user is. The address holds both the sheet and its tab.
import { linkTo } from '..';

export const TABS = [
  { id: 'answers', title: 'Answers' },
  { id: 'check', title: 'Check' },
  { id: 'review', title: 'Review' },
  { id: 'teach', title: 'Teach' },
  { id: 'setup', title: 'Set up' },
] as const;

export type Tab = (typeof TABS)[number]['id'];

export function linkToSheet(id: string, tab: Tab = 'answers'): string {
  return linkTo('sheets', tab === 'answers' ? id : `${id}.${tab}`);
}

/** The Answers tab, showing only the rows that have a label. */
export function linkToLabelled(id: string): string {
  return linkTo('sheets', `${id}.labelled`);
}

/** Reads the item of an address that `linkToSheet` made. */
export function placeOf(item: string): { id: string; tab: Tab } {
  const [id = '', name] = item.split('.');
  return { id, tab: TABS.find((tab) => tab.id === name)?.id ?? 'answers' };
}
