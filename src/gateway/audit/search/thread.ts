import { Worker } from 'node:worker_threads';
import type { AuditSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { parseExact } from '../../../core/exact-json.js';
import { builtFile } from '../../../system/built-file.js';
import type { Found } from './found.js';
import type { AuditQuery } from './query.js';
import type { Answer, Order } from './worker.js';

const MOST_AT_ONCE = 16;
/** Longer than the minute to which a browser slows the timers of a tab that is hidden. */
const IDLE_MS = 150_000;
const HEAP = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 192 };

/** Searches the audit log in a thread, which is there only while someone asks. */
export class SearchThread {
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #lastId = 0;

  async search(settings: AuditSettings, query: AuditQuery, signal: AbortSignal): Promise<Found> {
    signal.throwIfAborted();
    if (this.#waiting.size >= MOST_AT_ONCE)
      throw new Error(`${MOST_AT_ONCE} searches of the audit log are running. Try again when one has ended.`);
    clearTimeout(this.#idleTimer);
    this.#worker ??= this.#start();
    const worker = this.#worker;
    const id = ++this.#lastId;
    signal.addEventListener('abort', () => worker.postMessage({ id } satisfies Order));
    worker.postMessage({ id, task: { settings, query } } satisfies Order);
    const answer = await new Promise<Answer>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#stopWhenIdle();
    if ('problem' in answer) throw new Error(`The audit log ${settings.file} could not be searched: ${answer.problem}`);
    return parseExact(answer.json) as Found;
  }

  #start(): Worker {
    const worker = new Worker(builtFile('audit-thread.js'), { resourceLimits: HEAP, execArgv: [] });
    worker.on('message', (answer: Answer) => this.#waiting.get(answer.id)?.(answer));
    worker.on('error', (error) => {
      this.#worker = undefined;
      for (const [id, resolve] of this.#waiting) resolve({ id, problem: messageOf(error) });
    });
    worker.unref();
    return worker;
  }

  #stopWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      void this.#worker?.terminate();
      this.#worker = undefined;
    }, IDLE_MS).unref();
  }
}
