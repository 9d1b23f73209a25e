import { setTimeout as sleep } from 'node:timers/promises';
import { type Exchange, HttpError } from './exchange.js';

const POLL_MS = 20;
/** After the last request, long enough that none is still on its way from a balancer that has been told. */
const QUIET_MS = 300;
const LONGEST_QUIET_WAIT_MS = 2000;

/** Takes a server out of service without losing a call. */
export class Drain {
  #phase: 'serving' | 'leaving' | 'refusing' = 'serving';
  #lastRequest = 0;

  get hasBegun(): boolean {
    return this.#phase !== 'serving';
  }

  /** Throws for a request that another replica can take. One of a session may be the answer that a call waits for. */
  admit(exchange: Exchange, path: string): void {
    this.#lastRequest = Date.now();
    if (this.#phase === 'serving') return;
    exchange.response.setHeader('connection', 'close');
    if (this.#phase === 'leaving' || exchange.header('mcp-session-id') !== undefined || path === '/messages') return;
    exchange.response.setHeader('retry-after', '1');
    throw new HttpError(503, 'toolpier is stopping. Nothing was run: send the request again.');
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
