/** A server must not ask about a call that it has answered, but some do so just afterwards. */
const QUIET_MS = 10_000;
const MOST_ABANDONED_CALLS = 1000;

/** Knows for which callers a server may still be working, beyond their calls in flight. */
export class UnfinishedWork {
  /** The caller of each call that was cancelled or timed out, and that the server has not answered. */
  readonly #abandoned = new Map<number, string>();
  #hasLostCount = false;
  /** The last two callers whose calls ended. One of them is the latest that differs from any given caller. */
  #latest = { caller: '', endedAt: -Infinity };
  #previous = this.#latest;

  noteAbandoned(id: number, caller: string): void {
    if (this.#abandoned.size < MOST_ABANDONED_CALLS) this.#abandoned.set(id, caller);
    else this.#hasLostCount = true;
  }

  noteEnded(caller: string): void {
    if (caller !== this.#latest.caller) this.#previous = this.#latest;
    this.#latest = { caller, endedAt: Date.now() };
  }

  noteAnswered(id: number): void {
    const caller = this.#abandoned.get(id);
    if (caller === undefined) return;
    this.#abandoned.delete(id);
    this.noteEnded(caller);
  }

  mayBeForOthersThan(caller: string): boolean {
    const { endedAt } = this.#latest.caller === caller ? this.#previous : this.#latest;
    if (this.#hasLostCount || Date.now() - endedAt < QUIET_MS) return true;
    return [...this.#abandoned.values()].some((other) => other !== caller);
  }
}
