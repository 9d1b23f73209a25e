import { Tally } from '../../core/tally.js';

/** What one caller's requests may hold at once: bodies that have come in, and replies that it has not read yet. */
export const MAX_HELD_BYTES = 256 << 20;

/** Keeps a flood or a slow reader from growing memory without bound, at no cost to other callers. */
export class Backlog {
  readonly #held = new Tally();

  /** False, and nothing is counted, if the caller has no room for that. */
  hold(caller: string, bytes: number): boolean {
    if (this.#held.of(caller) + bytes > MAX_HELD_BYTES) return false;
    this.#held.add(caller, bytes);
    return true;
  }

  release(caller: string, bytes: number): void {
    this.#held.add(caller, -bytes);
  }
}
