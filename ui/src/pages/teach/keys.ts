// The keys of the Review tab.

/** In the order of the options. S and U are taken. */
const OPTION_KEYS = [...'123456789abcdefghijklmnopqrtvwxyz'];
const NO_AND_YES = ['n', 'y'];
const COMMANDS = new Map<string, Command>([
  ['enter', 'confirm'],
  ['s', 'skip'],
  ['u', 'undo'],
  ['backspace', 'undo'],
]);

type Command = 'confirm' | 'skip' | 'undo';
type Question = { type: string; options: string[] };
type Press = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'repeat'>;

/** One for each option, as far as they last. */
export function optionKeys({ type, options }: Question): string[] {
  return type === 'noul' ? NO_AND_YES : OPTION_KEYS.slice(0, options.length);
}

/** A double click's second half would land on what the first one brought up, unseen. */
export function onSingleClick(act: () => void): (click: MouseEvent) => void {
  return (click) => (click.detail > 1 ? click.preventDefault() : act());
}

/** A command, or the option to label the row with. A held key must not label unseen rows. */
export function meaningOf(press: Press, question: Question): Command | number | undefined {
  const key = press.key.toLowerCase();
  if (press.repeat || press.altKey) return undefined;
  if (press.ctrlKey || press.metaKey) return key === 'z' ? 'undo' : undefined;
  const option = optionKeys(question).indexOf(key);
  return option >= 0 ? option : COMMANDS.get(key);
}
