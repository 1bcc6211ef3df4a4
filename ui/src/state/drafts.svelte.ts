import { SvelteMap } from 'svelte/reactivity';
import type { Api } from '../api/client';
import { newKey } from '../questions/names';
import { browserShelf, serverShelf, type Shelf } from './shelves';
import { attempt } from './toasts.svelte';

/* eslint-disable svelte/prefer-svelte-reactivity -- Pages follow only the values and revisions. */

/**
 * Unsaved work, by name, which every window shares. A draft may come from another version, so
 * readers check it.
 */
export class Drafts {
  /** Tells this window's changes from the others'. */
  readonly window = newKey();
  /** As JSON, which is made once for each change: a draft may hold thousands of examples. */
  readonly #values = new SvelteMap<string, string>();
  /** What the shelf is known to hold. */
  #kept = new Map<string, string>();
  readonly #unsent = new Set<string>();
  /** Those whose last write failed, which is said once and not at each keystroke. */
  readonly #failing = new Set<string>();
  readonly #revisions = $state<Record<string, number>>({});
  #isOwners?: boolean;
  #shelf?: Shelf;
  /** Reads and writes take turns, so a read never brings back what a write has replaced. */
  #turns: Promise<unknown> = Promise.resolve();

  constructor(private readonly api: Api) {}

  /** A tab stops being the owner's when the server restarts. It then keeps what it was showing. */
  open(isOwners: boolean): Promise<void> {
    if (isOwners !== this.#isOwners) [this.#isOwners, this.#kept] = [isOwners, new Map()];
    this.#shelf = isOwners ? serverShelf(this.api, this.window) : browserShelf(this.api);
    for (const name of this.#failing) this.#queue(name);
    return this.refresh();
  }

  /** Takes in what other windows have changed. */
  refresh(): Promise<void> {
    return this.#inTurn(async (shelf) => {
      const found = await shelf.read();
      for (const name of new Set([...found.keys(), ...this.#kept.keys()])) {
        const json = found.get(name);
        if (json !== this.#kept.get(name) && !this.#unsent.has(name)) this.#take(name, json);
      }
    });
  }

  /** For when all saved texts have been erased. */
  forget(): void {
    browserShelf(this.api).clear();
    for (const name of this.names()) this.#take(name, undefined);
  }

  /** Grows whenever that draft is changed from outside this window. */
  revision(name: string): number {
    return this.#revisions[name] ?? 0;
  }

  get(name: string): unknown {
    const text = this.#values.get(name);
    return text && JSON.parse(text);
  }

  names(): string[] {
    return [...this.#values.keys()];
  }

  /**
   * `name` is lower-case letters, digits, `_` and `-`. `undefined` discards the draft. It is sent
   * with no delay, so that closing the window loses no keystroke.
   */
  set(name: string, value: unknown): void {
    assign(this.#values, name, JSON.stringify(value));
    this.#queue(name);
  }

  #queue(name: string): void {
    if (this.#unsent.has(name)) return;
    this.#unsent.add(name);
    void this.#inTurn((shelf) => this.#send(shelf, name));
  }

  async #send(shelf: Shelf, name: string): Promise<void> {
    const [json, kept] = [this.#values.get(name), this.#kept.get(name)];
    if (!this.#unsent.delete(name) || json === kept) return;
    const before = this.revision(name);
    const write = async (): Promise<void> => {
      const written = await shelf.write(name, json, json !== undefined && kept !== undefined);
      this.#failing.delete(name);
      if (!written) this.#take(name, undefined);
      else if (this.revision(name) === before) assign(this.#kept, name, json);
    };
    if (this.#failing.has(name)) await write().catch(() => undefined);
    else if (!(await attempt('Your draft was not kept', write))) this.#failing.add(name);
  }

  #take(name: string, json: string | undefined): void {
    assign(this.#values, name, json);
    assign(this.#kept, name, json);
    this.#unsent.delete(name);
    this.#revisions[name] = this.revision(name) + 1;
  }

  #inTurn(work: (shelf: Shelf) => Promise<void>): Promise<void> {
    const done = this.#turns.then(() => this.#shelf && work(this.#shelf));
    this.#turns = done.catch(() => undefined);
    return done;
  }
}

function assign(map: Map<string, string>, name: string, json: string | undefined): void {
  if (json === undefined) map.delete(name);
  else map.set(name, json);
}
