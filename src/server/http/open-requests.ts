import { Tally } from '../../core/tally.js';
import { type Exchange, HttpError } from './exchange.js';

/** Fewer than the server's connections, so that one caller's streams leave some for the others. */
export const MAX_OPEN_REQUESTS = 20_000;

/** Counts the open requests of each caller that shows a token. */
export class OpenRequests {
  readonly #counts = new Tally();

  /** Throws an HttpError. */
  admit({ response }: Exchange, caller: string): void {
    if (response.destroyed) return;
    if (this.#counts.of(caller) >= MAX_OPEN_REQUESTS) {
      response.setHeader('connection', 'close');
      throw new HttpError(429, `${MAX_OPEN_REQUESTS} of your requests are open. Send this one when some have ended.`);
    }
    this.#counts.add(caller, 1);
    response.on('close', () => this.#counts.add(caller, -1));
  }
}
