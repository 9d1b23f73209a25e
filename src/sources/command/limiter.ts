import pLimit from 'p-limit';
import { messageOf, ToolError } from '../../core/errors.js';

const MAX_WAITING = 1000;

/** Limits how many programs run at once. A toolpier instance has one, which holds across its commands and reloads. */
export class ProgramLimiter {
  readonly #slots = pLimit(1);

  /** Runs `task` once fewer than `maxPrograms` others are running. A call that is aborted stops waiting at once. */
  run<T>(maxPrograms: number, signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    this.#slots.concurrency = maxPrograms;
    if (this.#slots.pendingCount >= MAX_WAITING) {
      const cause = `${maxPrograms} programs are running ("maxPrograms") and ${MAX_WAITING} calls are waiting.`;
      throw new ToolError(`${cause} Try again when some have ended.`, 'unavailable');
    }
    return new Promise((resolve, reject) => {
      const stopWaiting = (): void => {
        const cause = `The program never started, because "maxPrograms" (${maxPrograms}) others were running.`;
        reject(new ToolError(`${messageOf(signal.reason)} ${cause} Try again when some have ended.`));
      };
      signal.addEventListener('abort', stopWaiting);
      this.#slots(() => {
        signal.removeEventListener('abort', stopWaiting);
        signal.throwIfAborted();
        return task();
      }).then(resolve, reject);
    });
  }
}
