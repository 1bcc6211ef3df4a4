import { type Api, unwrap } from '../api/client';
import { attempt } from './toasts.svelte';

/**
 * Unsaved work, by name. For the owner it is kept on the server, and so survives a quit; for anyone
 * else it lasts as long as the page. A draft may come from another version, so readers check it.
 */
export class Drafts {
  /** As JSON, which is made once for each change: a draft may hold thousands of examples. */
  #values = new Map<string, string>();
  readonly #unsent = new Set<string>();
  #persistent = false;
  #sending = false;

  constructor(private readonly api: Api) {}

  async load(): Promise<void> {
    if (this.#persistent) return;
    const { drafts } = await unwrap(this.api.http.GET('/api/drafts'));
    this.#values = new Map(Object.entries(drafts).map(([name, it]) => [name, JSON.stringify(it)]));
    this.#persistent = true;
  }

  get(name: string): unknown {
    const text = this.#values.get(name);
    return text && JSON.parse(text);
  }

  names(): string[] {
    return [...this.#values.keys()];
  }

  /** `name` is lower-case letters, digits, `_` and `-`. `undefined` discards the draft. */
  set(name: string, value: unknown): void {
    const text = JSON.stringify(value) as string | undefined;
    if (text === this.#values.get(name)) return;
    if (text === undefined) this.#values.delete(name);
    else this.#values.set(name, text);
    if (!this.#persistent) return;
    this.#unsent.add(name);
    void this.#send();
  }

  /** For when the server has erased its copies. */
  forget(): void {
    this.#values.clear();
    this.#unsent.clear();
  }

  /** One request at a time and with no delay, so that closing the window loses no keystroke. */
  async #send(): Promise<void> {
    if (this.#sending) return;
    this.#sending = true;
    for (const name of this.#unsent) {
      this.#unsent.delete(name);
      const json = `{"name":${JSON.stringify(name)},"draft":${this.#values.get(name) ?? 'null'}}`;
      const request = { body: { name }, bodySerializer: () => json };
      const save = (): Promise<unknown> => unwrap(this.api.http.POST('/api/drafts', request));
      await attempt('Your draft was not kept', save);
    }
    this.#sending = false;
  }
}
