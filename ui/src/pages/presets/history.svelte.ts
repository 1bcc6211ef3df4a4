const MOST_STEPS = 200;
/** Thousands of examples make each step large. */
const MOST_LETTERS = 64_000_000;

/** Undo and redo over whole snapshots. */
export class History {
  #past = $state.raw<string[]>([]);
  #future = $state.raw<string[]>([]);
  #present: string;
  #box: unknown;

  constructor(present: string) {
    this.#present = present;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** `box` is where it was typed, if it was: a run of typing in one box is one step. */
  record(snapshot: string, box?: unknown): void {
    if (snapshot === this.#present) return;
    if (box === undefined || box !== this.#box) {
      const steps = Math.min(MOST_STEPS, Math.ceil(MOST_LETTERS / snapshot.length));
      this.#past = [...this.#past, this.#present].slice(-steps);
    }
    [this.#present, this.#box, this.#future] = [snapshot, box, []];
  }

  restart(present: string): void {
    [this.#past, this.#present, this.#box, this.#future] = [[], present, undefined, []];
  }

  undo(): string {
    [this.#past, this.#future] = this.#step(this.#past, this.#future);
    return this.#present;
  }

  redo(): string {
    [this.#future, this.#past] = this.#step(this.#future, this.#past);
    return this.#present;
  }

  /** Changes every snapshot, for something that undoing must not take back. */
  rewrite(change: (snapshot: string) => string): void {
    [this.#past, this.#future] = [this.#past.map(change), this.#future.map(change)];
    [this.#present, this.#box] = [change(this.#present), undefined];
  }

  #step(from: string[], to: string[]): [string[], string[]] {
    const [left, next] = [this.#present, from.at(-1)];
    if (next === undefined) return [from, to];
    [this.#present, this.#box] = [next, undefined];
    return [from.slice(0, -1), [...to, left]];
  }
}
