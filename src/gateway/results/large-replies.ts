import type { CallContext } from '../../core/call-context.js';
import { KeyedQueue } from '../../system/keyed-queue.js';

/**
 * A reply counts against its caller's limit only once it is made. So a caller's calls that make a large one in memory
 * take turns, however many it sends at once.
 */
export class LargeReplies {
  readonly #turns = new KeyedQueue();

  make<Output>({ caller, signal }: CallContext, task: () => Promise<Output>): Promise<Output> {
    const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    // A task that outlasts its call, as on a mount that never answers, gives up its turn.
    const made = this.#turns.run(caller.name, async () => {
      signal.throwIfAborted();
      return Promise.race([task(), aborted]);
    });
    return Promise.race([made, aborted]);
  }
}
