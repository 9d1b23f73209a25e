import pLimit, { type LimitFunction } from 'p-limit';
import type { CallContext } from '../../core/call-context.js';
import { messageOf, ToolError } from '../../core/errors.js';

const MAX_WAITING = 1000;
const MAX_WAITING_IN_ALL = 10_000;

export interface ProgramLimits {
  /** For each caller. */
  maxPrograms: number;
  maxProgramsInAll: number;
}

/** One caller's share. `calls` counts those that run and those that wait. */
interface Share {
  readonly slots: LimitFunction;
  calls: number;
  waiting: number;
}

/** Limits how many programs run at once. A toolpier instance has one, which holds across its commands and reloads. */
export class ProgramLimiter {
  readonly #allSlots = pLimit(1);
  readonly #shares = new Map<string, Share>();
  #waiting = 0;

  /** Runs `task` once there is room for it. A call that is aborted stops waiting at once. */
  run<T>(limits: ProgramLimits, { caller, signal }: CallContext, task: () => Promise<T>): Promise<T> {
    const share = this.#shares.get(caller.name) ?? { slots: pLimit(1), calls: 0, waiting: 0 };
    share.slots.concurrency = limits.maxPrograms;
    this.#allSlots.concurrency = limits.maxProgramsInAll;
    this.#refuseIfCrowded(share, limits);
    this.#shares.set(caller.name, share);
    share.calls++;
    const stopCounting = this.#countAsWaiting(share);
    return new Promise((resolve, reject) => {
      let limit = `"maxPrograms" (${limits.maxPrograms})`;
      const giveUp = (): void => {
        stopCounting();
        const cause = `The program never started, because ${limit} others were running.`;
        reject(new ToolError(`${messageOf(signal.reason)} ${cause} Try again when some have ended.`));
      };
      const start = (): Promise<T> => {
        stopCounting();
        signal.removeEventListener('abort', giveUp);
        signal.throwIfAborted();
        return task();
      };
      signal.addEventListener('abort', giveUp);
      // A call queues with other callers' only once its own caller has room, so nobody waits behind a backlog.
      share
        .slots(() => {
          limit = `"maxProgramsInAll" (${limits.maxProgramsInAll})`;
          return signal.aborted ? start() : this.#allSlots(start);
        })
        .then(resolve, reject)
        .finally(() => {
          if (--share.calls === 0) this.#shares.delete(caller.name);
        });
    });
  }

  #refuseIfCrowded(share: Share, { maxPrograms }: ProgramLimits): void {
    const fix = 'Try again when some have ended.';
    if (share.waiting >= MAX_WAITING) {
      const cause = `${maxPrograms} programs are running ("maxPrograms") and ${MAX_WAITING} calls are waiting.`;
      throw new ToolError(`${cause} ${fix}`, 'unavailable');
    }
    if (this.#waiting >= MAX_WAITING_IN_ALL)
      throw new ToolError(`${MAX_WAITING_IN_ALL} calls of all callers wait to run a program. ${fix}`, 'unavailable');
  }

  /** The returned function may be called twice. */
  #countAsWaiting(share: Share): () => void {
    let isWaiting = true;
    share.waiting++;
    this.#waiting++;
    return () => {
      if (!isWaiting) return;
      isWaiting = false;
      share.waiting--;
      this.#waiting--;
    };
  }
}
