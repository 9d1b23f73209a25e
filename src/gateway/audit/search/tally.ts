import type { JsonObject } from '../../../core/json.js';
import type { Totals } from './found.js';

/** Counts lines, in memory that does not grow with their number. */
export class Tally {
  #calls = 0;
  #failures = 0;
  #events = 0;
  /** How many calls took each time. With two digits, there are few different times. */
  readonly #callsByMs = new Map<number, number>();

  add({ event, outcome, ms }: JsonObject): void {
    if (event) {
      this.#events++;
      return;
    }
    this.#calls++;
    if (outcome === 'error' || outcome === 'denied') this.#failures++;
    this.#countTime(roundedUp(typeof ms === 'number' ? ms : 0), 1);
  }

  merge(other: Tally): this {
    this.#calls += other.#calls;
    this.#failures += other.#failures;
    this.#events += other.#events;
    for (const [ms, count] of other.#callsByMs) this.#countTime(ms, count);
    return this;
  }

  get totals(): Totals {
    return { calls: this.#calls, failures: this.#failures, events: this.#events, slowMs: this.#percentile(0.95) };
  }

  #countTime(ms: number, count: number): void {
    this.#callsByMs.set(ms, (this.#callsByMs.get(ms) ?? 0) + count);
  }

  #percentile(share: number): number {
    let left = Math.ceil(this.#calls * share);
    for (const [ms, count] of [...this.#callsByMs].sort(([a], [b]) => a - b)) {
      left -= count;
      if (left <= 0) return ms;
    }
    return 0;
  }
}

function roundedUp(ms: number): number {
  if (ms <= 100) return Math.max(0, Math.ceil(ms));
  const unit = 10 ** (Math.floor(Math.log10(ms)) - 1);
  return Math.ceil(ms / unit) * unit;
}
