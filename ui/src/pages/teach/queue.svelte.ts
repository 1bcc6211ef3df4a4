import { ApiError } from '../../api/errors';
import type { SheetLabel } from '../../api/sheets';
import { attempt } from '../../state/toasts.svelte';
import type { ReviewRow } from './api';

const BATCH = 20;

export interface Source {
  /** The unlabelled rows most worth labelling. */
  fetch(limit: number): Promise<ReviewRow[]>;
  /** Null takes the label away. */
  save(row: ReviewRow, option: SheetLabel | null): Promise<void>;
}

/** Without an option, the row was skipped. */
interface Step {
  row: ReviewRow;
  option?: SheetLabel;
}

/** One question's rows to review. The next row shows at once, and requests follow in order. */
export class ReviewQueue {
  error = $state<ApiError>();
  #rows = $state.raw<ReviewRow[]>([]);
  #steps = $state.raw<Step[]>([]);
  #exhausted = $state(false);
  #requests: Promise<void> = Promise.resolve();

  constructor(private readonly source: Source) {}

  get current(): ReviewRow | undefined {
    return this.#rows[0];
  }

  get last(): Step | undefined {
    return this.#steps.at(-1);
  }

  get finished(): boolean {
    return this.#exhausted && !this.current;
  }

  get skipped(): number {
    return this.#steps.filter(({ option }) => option === undefined).length;
  }

  /** Without an option, it skips the row. */
  answer(option?: SheetLabel): Promise<void> {
    const [row, ...rest] = this.#rows;
    if (!row) return this.#requests;
    const step = { row, option };
    [this.#rows, this.#steps, this.#exhausted] = [rest, [...this.#steps, step], false];
    if (option !== undefined) {
      this.#save(row, option, () => this.#takeBack(step));
    }
    return this.fill();
  }

  undo(): Promise<void> {
    const step = this.last;
    if (step) this.#takeBack(step);
    if (step?.option !== undefined) {
      this.#save(step.row, null, () => {
        [this.#rows, this.#steps] = [this.#without(step.row), [...this.#steps, step]];
      });
    }
    return this.fill();
  }

  revisitSkipped(): Promise<void> {
    this.#steps = this.#steps.filter(({ option }) => option !== undefined);
    return this.fill();
  }

  /** Fetches more if it has run out. Resolves once every request so far has ended. */
  fill(): Promise<void> {
    this.#requests = this.#requests.then(async () => {
      if (this.current) return;
      try {
        const rows = await this.source.fetch(this.skipped + BATCH);
        const known = [...this.#rows, ...this.#steps.map(({ row }) => row)].map((it) => it.index);
        this.#rows = [...this.#rows, ...rows.filter(({ index }) => !known.includes(index))];
        [this.#exhausted, this.error] = [!this.current, undefined];
      } catch (thrown) {
        this.error = ApiError.from(thrown);
      }
    });
    return this.#requests;
  }

  #save(row: ReviewRow, option: SheetLabel | null, onfailure: () => void): void {
    this.#requests = this.#requests.then(async () => {
      const saved = await attempt('That was not saved', () => this.source.save(row, option));
      if (!saved) onfailure();
    });
  }

  #takeBack(step: Step): void {
    this.#steps = this.#steps.filter((other) => other !== step);
    this.#rows = [step.row, ...this.#without(step.row)];
  }

  #without(row: ReviewRow): ReviewRow[] {
    return this.#rows.filter(({ index }) => index !== row.index);
  }
}
