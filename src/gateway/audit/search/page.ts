import type { AuditLine } from '../file-cursor.js';
import { timeOf } from '../filter.js';
import type { Found, Row } from './found.js';
import type { AuditQuery } from './query.js';

const PAGE_ROWS = 50;

/** Keeps the rows next to a query's `before` or `after`. Processes write in batches, so lines come out of order. */
export class Page {
  #rows: Row[] = [];
  /** How many rows are newer than `before`, or than `after`. */
  #newer = 0;

  constructor(private readonly query: AuditQuery) {}

  add({ entry, file, number }: AuditLine, time: number): void {
    const { before, after } = this.query;
    const id = `${String(time).padStart(16, '0')}-${file}-${String(number).padStart(10, '0')}`;
    if (after && id <= after) return;
    const isPassed = before !== undefined && id >= before;
    if (after || isPassed) this.#newer++;
    if (isPassed) return;
    this.#rows.push({ id, entry });
    if (this.#rows.length >= 2 * PAGE_ROWS) this.#trim();
  }

  /** `total` lines match, which are those from `start` on. */
  summary(total: number, start: number): Pick<Found, 'rows' | 'newer' | 'older'> {
    this.#trim();
    const rows = this.#rows.filter(({ entry }) => timeOf(entry) >= start);
    const newer = Math.min(total - rows.length, this.#newer - (this.query.after ? this.#rows.length : 0));
    return { rows, newer, older: total - newer - rows.length };
  }

  #trim(): void {
    this.#rows.sort((a, b) => (a.id < b.id ? 1 : -1));
    this.#rows = this.query.after ? this.#rows.slice(-PAGE_ROWS) : this.#rows.slice(0, PAGE_ROWS);
  }
}
