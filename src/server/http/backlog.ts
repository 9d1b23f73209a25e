import { Tally } from '../../core/tally.js';

/** What one caller's requests may hold at once: bodies that have come in, and replies that it has not read yet. */
export const MAX_HELD_BYTES = 256 << 20;
export const MAX_HELD_BYTES_IN_ALL = 8 * MAX_HELD_BYTES;

/** Keeps a flood or a slow reader from growing memory without bound, at no cost to other callers. */
export class Backlog {
  readonly #held = new Tally();
  #heldInAll = 0;

  /** False, and nothing is counted, if the caller has no room for that. */
  hold(caller: string, bytes: number): boolean {
    if (this.#held.of(caller) + bytes > MAX_HELD_BYTES || this.#heldInAll + bytes > MAX_HELD_BYTES_IN_ALL) return false;
    this.#heldInAll += bytes;
    this.#held.add(caller, bytes);
    return true;
  }

  release(caller: string, bytes: number): void {
    this.#heldInAll -= bytes;
    this.#held.add(caller, -bytes);
  }

  /** Says which limit keeps the caller from holding that much more. */
  whyNoRoom(caller: string, bytes: number): string {
    return this.#held.of(caller) + bytes > MAX_HELD_BYTES
      ? `Your requests and unread replies hold ${MAX_HELD_BYTES >> 20} MiB.`
      : `The requests and unread replies of all callers hold ${MAX_HELD_BYTES_IN_ALL / 2 ** 20} MiB.`;
  }
}
