import { setTimeout as sleep } from 'node:timers/promises';
import type { SuspendedCalls } from '../../mcp/server/suspended-calls.js';
import type { Batch } from '../../mcp/wire/messages.js';
import { type Exchange, HttpError } from './exchange.js';

const POLL_MS = 20;
/** After the last request, long enough that none is still on its way from a balancer that has been told. */
const QUIET_MS = 300;
const LONGEST_QUIET_WAIT_MS = 2000;

/** Takes a server out of service without losing a call. */
export class Drain {
  #phase: 'serving' | 'leaving' | 'refusing' = 'serving';
  #lastRequest = 0;
  /** The requests that are taken only if their body resumes a suspended call or names a task. */
  readonly #undecided = new WeakSet<Exchange>();

  constructor(private readonly suspended: SuspendedCalls) {}

  get hasBegun(): boolean {
    return this.#phase !== 'serving';
  }

  /** Throws for a request that another replica can take. One of a session may be the answer that a call waits for. */
  admit(exchange: Exchange, path: string): void {
    this.#lastRequest = Date.now();
    if (this.#phase === 'serving') return;
    exchange.response.setHeader('connection', 'close');
    if (this.#phase === 'leaving' || exchange.header('mcp-session-id') !== undefined || path === '/messages') return;
    if (path !== '/mcp' || this.suspended.size + this.suspended.tasks.size === 0) throw refusalOf(exchange);
    this.#undecided.add(exchange);
  }

  /** Ends what `admit` began. A suspended call is in flight, and no other replica can take its answer. */
  admitMessage(exchange: Exchange, batch: Batch): void {
    if (!this.hasBegun || !this.#undecided.has(exchange)) return;
    const params = Array.isArray(batch) ? undefined : batch.params;
    if (!this.suspended.has(params?.requestState) && !this.suspended.tasks.has(params?.taskId))
      throw refusalOf(exchange);
  }

  async run(delayMs: number, drainMs: number, isBusy: () => boolean): Promise<void> {
    this.#phase = 'leaving';
    await sleep(delayMs);
    this.#phase = 'refusing';
    const began = Date.now();
    const isQuiet = (): boolean =>
      Date.now() - this.#lastRequest > QUIET_MS || Date.now() - began > LONGEST_QUIET_WAIT_MS;
    while (Date.now() - began < drainMs && (isBusy() || !isQuiet())) await sleep(POLL_MS);
  }
}

function refusalOf({ response }: Exchange): HttpError {
  response.setHeader('retry-after', '1');
  return new HttpError(503, 'toolpier is stopping. Nothing was run: send the request again.');
}
