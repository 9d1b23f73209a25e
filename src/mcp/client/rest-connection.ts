import { Deadline } from '../../core/deadline.js';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import { textResult } from '../../core/result.js';
import { retryAfterMs } from '../../system/http/retry-after.js';
import { UnreachableError } from '../../system/http-client.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import type { Redactor } from '../../system/redactor.js';
import { type ConnectOptions, type ServerConnection, type ServerRequest, timedOut, unavailable } from './connection.js';
import { serialize } from './framing.js';
import { HttpStatusError, type RemoteEndpoint } from './remote-endpoint.js';

/** Speaks the REST dialect, which has tools and nothing else: no session, progress or notification. */
export async function connectRest(remote: RemoteEndpoint, options: ConnectOptions): Promise<ServerConnection> {
  const connection = new RestConnection(remote, options.diagnostics.redactor);
  const result = await connection.exchange(
    { method: 'initialize', params: {}, timeoutMs: options.timeoutMs },
    options.signal,
  );
  if (!('protocolVersion' in result)) throw unavailable('Its /initialize names no protocol version. Check its "url".');
  return connection;
}

class RestConnection implements ServerConnection {
  readonly server = { capabilities: { tools: {} }, instructions: undefined };
  readonly protocol = 'REST';
  readonly closed: Promise<string>;
  readonly #inFlight = new Set<AbortController>();
  #announceClosed: (cause: string) => void = () => {};

  constructor(
    private readonly remote: RemoteEndpoint,
    private readonly redactor: Redactor,
  ) {
    this.closed = new Promise((resolve) => {
      this.#announceClosed = resolve;
    });
  }

  send(request: ServerRequest): Promise<JsonObject> {
    return this.exchange(request, request.context?.signal);
  }

  async exchange({ method, params, timeoutMs }: ServerRequest, signal: AbortSignal | undefined): Promise<JsonObject> {
    signal?.throwIfAborted();
    const exchange = new AbortController();
    const cancel = (): void => exchange.abort(signal?.reason);
    const deadline = new Deadline(timeoutMs, () => exchange.abort(timedOut(timeoutMs)));
    signal?.addEventListener('abort', cancel);
    this.#inFlight.add(exchange);
    try {
      return await this.#fetch(method, params, exchange.signal);
    } catch (error) {
      if (error instanceof UnreachableError && !error.wasCut) this.#announceClosed(error.message);
      throw error;
    } finally {
      deadline.cancel();
      signal?.removeEventListener('abort', cancel);
      this.#inFlight.delete(exchange);
    }
  }

  async subscribe(): Promise<void> {}

  async unsubscribe(): Promise<void> {}

  rootsChanged(): void {}

  async close(): Promise<void> {
    const stopped = unavailable('It was stopped.');
    this.#announceClosed(stopped.message);
    for (const exchange of this.#inFlight) exchange.abort(stopped);
  }

  async #fetch(method: string, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const url = new URL(this.remote.url);
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${method}`;
    const isCall = method === 'tools/call';
    const headers = { ...this.remote.headers, ...(isCall && { 'content-type': 'application/json' }) };
    const body = isCall ? serialize({ name: params.name, arguments: params.arguments }) : undefined;
    const response = await this.remote.send({ url, method: isCall ? 'POST' : 'GET', headers, body, signal });
    const text = await response.text(MAX_MESSAGE_BYTES);
    // The dialect's way to say that the tool failed, or its arguments were wrong.
    if (isCall && response.status === 400) return textResult(this.redactor.redact(text.trim()), true);
    if (response.status >= 300) throw new HttpStatusError(response.status, retryAfterMs(response));
    const result = parseJsonObject(text);
    if (!result) throw unavailable(`Its answer to /${method} is not a JSON object. Check its "url".`);
    return result;
  }
}
