import type { RemoteTransportSettings } from '../../config/settings.js';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import { textResult } from '../../core/result.js';
import { redact } from '../../system/redactor.js';
import { type Connection, type ConnectOptions, type RequestOptions, timedOut, unavailable } from './connection.js';
import { HttpStatusError, UnreachableError } from './http-errors.js';
import { httpFetch } from './http-fetch.js';

/** Speaks the REST dialect, which has tools and nothing else: no session, progress or notification. */
export async function connectRest(remote: RemoteTransportSettings, options: ConnectOptions): Promise<Connection> {
  const connection = new RestConnection(remote);
  const greeting = await connection.request('initialize', {}, options);
  if (!('protocolVersion' in greeting))
    throw unavailable('Its /initialize names no protocol version. Check its "url".');
  return connection;
}

class RestConnection implements Connection {
  readonly server = { capabilities: { tools: {} }, instructions: undefined };
  readonly protocol = 'REST';
  readonly closed: Promise<string>;
  readonly #inFlight = new Set<AbortController>();
  #announceClosed: (cause: string) => void = () => {};

  constructor(private readonly remote: RemoteTransportSettings) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
  }

  async request(method: string, params: JsonObject, { signal, timeoutMs }: RequestOptions): Promise<JsonObject> {
    signal?.throwIfAborted();
    const exchange = new AbortController();
    const cancel = (): void => exchange.abort(signal?.reason);
    const timer = setTimeout(() => exchange.abort(timedOut(timeoutMs)), timeoutMs);
    signal?.addEventListener('abort', cancel);
    this.#inFlight.add(exchange);
    try {
      return await this.#exchange(method, params, exchange.signal);
    } catch (error) {
      if (error instanceof UnreachableError && !error.wasCut) this.#announceClosed(error.message);
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      this.#inFlight.delete(exchange);
    }
  }

  async watchResources(): Promise<void> {}

  rootsChanged(): void {}

  async close(): Promise<void> {
    const stopped = unavailable('It was stopped.');
    this.#announceClosed(stopped.message);
    for (const exchange of this.#inFlight) exchange.abort(stopped);
  }

  async #exchange(method: string, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const url = new URL(this.remote.url);
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${method}`;
    const isCall = method === 'tools/call';
    const headers = new Headers(this.remote.headers);
    if (isCall) headers.set('content-type', 'application/json');
    const body = isCall ? JSON.stringify({ name: params.name, arguments: params.arguments }) : undefined;
    const response = await httpFetch(url, { method: isCall ? 'POST' : 'GET', headers, body, signal });
    const text = await response.text();
    // The dialect's way to say that the tool failed, or its arguments were wrong.
    if (isCall && response.status === 400) return textResult(redact(text.trim()), true);
    if (!response.ok) throw new HttpStatusError(response.status);
    const result = parseJsonObject(text);
    if (!result) throw unavailable(`Its answer to /${method} is not a JSON object. Check its "url".`);
    return result;
  }
}
