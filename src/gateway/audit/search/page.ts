import type { AuditLine } from '../file-cursor.js';
import type { Found } from './found.js';
import type { AuditQuery } from './query.js';

const PAGE_ROWS = 50;

/** A line's place in the order of rows. */
interface Place {
  time: number;
  file: string;
  number: number;
}

const compare = (a: Place, b: Place): number =>
  a.time - b.time || (a.file === b.file ? a.number - b.number : a.file < b.file ? -1 : 1);

const idOf = ({ time, file, number }: Place): string => `${time}-${file}-${number}`;

function placeOf(id: string): Place {
  const [time, file = '', number] = id.split('-');
  return { time: Number(time), file, number: Number(number) };
}

/** Keeps the rows next to a query's `before` or `after`. Processes write in batches, so lines come out of order. */
export class Page {
  readonly #before: Place | undefined;
  readonly #after: Place | undefined;
  #rows: (Place & AuditLine)[] = [];
  /** How many rows are newer than `before`, or than `after`. */
  #newer = 0;

  constructor({ before, after }: AuditQuery) {
    this.#before = before ? placeOf(before) : undefined;
    this.#after = after ? placeOf(after) : undefined;
  }

  add({ entry, file, number }: AuditLine, time: number): void {
    const row = { entry, time, file, number };
    if (this.#after && compare(row, this.#after) <= 0) return;
    const isPassed = this.#before && compare(row, this.#before) >= 0;
    if (this.#after || isPassed) this.#newer++;
    if (isPassed) return;
    this.#rows.push(row);
    if (this.#rows.length >= 4 * PAGE_ROWS) this.#trim();
  }

  /** `total` lines match, which are those from `start` on. */
  summary(total: number, start: number): Pick<Found, 'rows' | 'newer' | 'older'> {
    this.#trim();
    const rows = this.#rows.filter(({ time }) => time >= start).map((row) => ({ id: idOf(row), entry: row.entry }));
    const newer = Math.min(total - rows.length, this.#newer - (this.#after ? this.#rows.length : 0));
    return { rows: rows.reverse(), newer, older: total - newer - rows.length };
  }

  #trim(): void {
    this.#rows.sort(compare);
    this.#rows = this.#after ? this.#rows.slice(0, PAGE_ROWS) : this.#rows.slice(-PAGE_ROWS);
  }
}
