import { setImmediate as nextTurn } from 'node:timers/promises';
import { Deadline } from '../core/deadline.js';
import { RateLimitError, ToolError } from '../core/errors.js';
import { InFlight } from '../core/in-flight.js';
import type { Source } from '../core/source.js';
import { Tally } from '../core/tally.js';
import type { Call } from './call.js';

// How long a tool has, once its signal aborts, to end and hand over what it has so far.
const WIND_DOWN_MS = 5000;
export const MAX_CALLS_IN_FLIGHT = 10_000;
/** This limit is lower, so that a flood from one caller leaves room for the others. */
export const MAX_CALLS_OF_ONE_CALLER = 2000;

/** Limits how many calls run at once, and aborts each at its deadline or when toolpier stops. */
export class RunningCalls {
  readonly #running = new InFlight<{ source: Source; call: Call; outcome: Promise<unknown> }>();
  readonly #waiting = new InFlight<{ source: Source; outcome: Promise<unknown> }>();
  readonly #counts = new Tally();

  get size(): number {
    return this.#running.size;
  }

  async run<Output>(source: Source, call: Call, task: () => Promise<Output>, timeoutMs?: number): Promise<Output> {
    call.signal.throwIfAborted();
    const { name } = call.caller;
    const own = this.#counts.of(name);
    if (own >= MAX_CALLS_OF_ONE_CALLER || this.size >= MAX_CALLS_IN_FLIGHT) {
      const running = own >= MAX_CALLS_OF_ONE_CALLER ? `${own} of your calls` : `${this.size} calls`;
      throw new RateLimitError(`Too many calls at once: ${running} are running. Try again when some have ended.`, 1);
    }
    this.#counts.add(name, 1);
    let deadline: Deadline | undefined;
    if (timeoutMs !== undefined) {
      deadline = new Deadline(timeoutMs, () => call.abort(new ToolError(`Timed out after ${timeoutMs} ms.`)));
    }
    const outcome = new Promise<Output>((resolve, reject) => {
      call.onAbort = () => {
        deadline?.cancel();
        deadline = new Deadline(WIND_DOWN_MS, () => reject(call.signal.reason));
      };
      task().then(resolve, reject);
    });
    const id = this.#running.add({ source, call, outcome });
    try {
      return await outcome;
    } finally {
      this.#running.delete(id);
      this.#counts.add(name, -1);
      deadline?.cancel();
      call.onAbort = undefined;
    }
  }

  /** Keeps a reload from closing the source of a call that waits before it runs, such as for an approval. */
  waitBeforeRun<Outcome>(source: Source, outcome: Promise<Outcome>): Promise<Outcome> {
    const id = this.#waiting.add({ source, outcome });
    return outcome.finally(() => this.#waiting.delete(id));
  }

  /** Settles when no call of this source runs, or waits to. */
  async drain(of: Source): Promise<void> {
    for (;;) {
      // A call that is between two of its steps reaches the next within this turn.
      await nextTurn();
      const calls = [...this.#waiting.all(), ...this.#running.all()].filter(
        ({ source }) => (source.origin ?? source) === of,
      );
      if (calls.length === 0) return;
      await Promise.allSettled(calls.map(({ outcome }) => outcome));
    }
  }

  async abortAll(): Promise<void> {
    for (const { call } of this.#running.all()) call.abort(new ToolError('toolpier is shutting down.', 'unavailable'));
    await Promise.allSettled(this.#running.all().map(({ outcome }) => outcome));
  }
}
