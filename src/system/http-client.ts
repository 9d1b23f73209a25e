import { Readable } from 'node:stream';
import { identity } from '../core/identity.js';
import { ACCEPTED_ENCODINGS } from './http/compression.js';
import type { Dispatchers, Route } from './http/dispatchers.js';
import { UnreachableError } from './http/errors.js';
import type { SendHttp } from './http/messages.js';
import { ResponseHandler } from './http/response-handler.js';

export { BodyTooLargeError, UnreachableError } from './http/errors.js';
export type { HttpRequest, HttpResponse, SendHttp } from './http/messages.js';

const USER_AGENT = `${identity.name}/${identity.version}`;
const MAX_FETCHED_BYTES = 64 << 20;
const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** The outbound HTTP of one toolpier instance. */
export class HttpClient {
  /** A pool looks through all its connections for a free one, so those that event streams hold are kept apart. */
  readonly #dispatchers: { requests?: Promise<Dispatchers>; streams?: Promise<Dispatchers> } = {};

  readonly send: SendHttp = async ({ url, method, headers: own, body, signal }) => {
    const use = own.accept === 'text/event-stream' ? 'streams' : 'requests';
    this.#dispatchers[use] ??= import('./http/dispatchers.js').then(({ Dispatchers }) => new Dispatchers());
    const { origin } = url;
    const { dispatcher, forwarder } = routeTo(origin, await this.#dispatchers[use]);
    signal.throwIfAborted();
    // Many servers hold back the events of a stream that they compress.
    const encodings = use === 'streams' ? 'identity' : ACCEPTED_ENCODINGS;
    const headers = Object.assign({ 'user-agent': USER_AGENT, 'accept-encoding': encodings }, own, forwarder?.headers);
    const path = (forwarder ? origin : '') + url.pathname + url.search;
    return new Promise((resolve, reject) => {
      const handler = new ResponseHandler(origin, forwarder, signal, resolve, reject);
      const content = typeof body === 'function' ? Readable.from(body(), { objectMode: false }) : body;
      dispatcher.dispatch({ origin, path, method, headers, body: content }, handler);
    });
  };

  /** `send` in the shape of `fetch`, for libraries. Both bodies are text. */
  readonly fetch = async (url: string | URL, init: RequestInit & { signal: AbortSignal }): Promise<Response> => {
    const { method = 'GET', signal } = init;
    const headers = Object.fromEntries(new Headers(init.headers));
    const response = await this.send({ url: new URL(url), method, headers, body: init.body?.toString(), signal });
    const text = await response.text(MAX_FETCHED_BYTES);
    const { status, headers: received } = response as ResponseHandler;
    return new Response(STATUSES_WITHOUT_BODY.includes(status) ? null : text, {
      status,
      headers: Object.entries(received).map(([name, value]): [string, string] => [name, String(value)]),
    });
  };

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#dispatchers).map(async (opened) => (await opened).close()));
  }
}

function routeTo(origin: string, dispatchers: Dispatchers): Route {
  try {
    return dispatchers.routeTo(origin);
  } catch (error) {
    throw new UnreachableError(origin, error);
  }
}
