import type { JsonObject } from '../../../core/json.js';
import type { Found } from './found.js';
import type { AuditQuery } from './query.js';
import { Tally } from './tally.js';

const MOST_COLUMNS = 64;
const FEWEST_COLUMNS = 30;
const NARROWEST_MS = 5000;
/** Each is a multiple of the one before, so that columns merge whole. After a day they double. */
const WIDTHS_MS = [10, 30, 60, 120, 600, 1800, 3600, 10_800, 21_600, 43_200, 86_400].map((seconds) => seconds * 1000);

/** Counts lines in columns of equal time, which widen as the lines span more. */
export class Timeline {
  #columns = new Map<number, Tally>();
  #width = NARROWEST_MS;
  #first = Infinity;
  #last = -Infinity;

  constructor(private readonly query: AuditQuery) {
    this.#widenFor(query.lastMs ?? 0);
  }

  /** Where a period that ends now begins: with a whole column, so that lines leave it without being read again. */
  movingStart(now: number): number {
    return this.query.lastMs ? this.#startOf(now - this.query.lastMs) : -Infinity;
  }

  add(entry: JsonObject, time: number, now: number): void {
    // A line from a clock that runs ahead counts as of now, so that it does not stretch a moving period.
    const at = this.query.lastMs ? Math.min(time, now) : time;
    this.#cover(at);
    this.#tallyAt(at).add(entry);
  }

  summary(now: number): Pick<Found, 'totals' | 'columns' | 'columnMs'> {
    const { lastMs, since, until } = this.query;
    const end = until === undefined ? now : until - 1;
    for (const start of this.#columns.keys()) if (start < this.movingStart(now)) this.#columns.delete(start);
    this.#cover(end);
    if (since !== undefined) this.#cover(since);
    const earliest = Math.min(this.#first, since ?? end - (FEWEST_COLUMNS - 1) * this.#width);
    const [first, last] = lastMs ? [this.movingStart(now), now] : [this.#startOf(earliest), this.#last];
    const columns = Array.from({ length: Math.floor((last - first) / this.#width) + 1 }, (_, at) => {
      const start = first + at * this.#width;
      return { start, ...(this.#columns.get(start) ?? new Tally()).totals };
    });
    const all = [...this.#columns.values()].reduce((sum, tally) => sum.merge(tally), new Tally());
    return { totals: all.totals, columns, columnMs: this.#width };
  }

  #cover(time: number): void {
    if (this.query.lastMs) return;
    this.#first = Math.min(this.#first, time);
    this.#last = Math.max(this.#last, time);
    this.#widenFor(this.#last - this.#first);
  }

  #widenFor(spanMs: number): void {
    while (spanMs > this.#width * MOST_COLUMNS) {
      const narrow = this.#columns;
      this.#width = WIDTHS_MS.find((width) => width > this.#width) ?? this.#width * 2;
      this.#columns = new Map();
      for (const [start, tally] of narrow) this.#tallyAt(start).merge(tally);
    }
  }

  #tallyAt(time: number): Tally {
    const start = this.#startOf(time);
    const tally = this.#columns.get(start) ?? new Tally();
    this.#columns.set(start, tally);
    return tally;
  }

  #startOf(time: number): number {
    return Math.floor(time / this.#width) * this.#width;
  }
}
