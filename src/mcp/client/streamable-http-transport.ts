import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost } from '../../core/cancellation.js';
import { isJsonObject, type JsonObject, parseJsonObject } from '../../core/json.js';
import { retryAfterMs } from '../../system/http/retry-after.js';
import { type HttpResponse, UnreachableError } from '../../system/http-client.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { NotDeliveredError, unavailable } from './connection.js';
import { eventReader, messagesIn, serialize } from './framing.js';
import { HttpStatusError, mediaTypeOf, type RemoteEndpoint, sendWithinOrigin } from './remote-endpoint.js';
import type { RequestStream, Transport } from './transport.js';

const DELETE_SESSION_MS = 500;
const FIRST_REOPEN_MS = 1000;
const LONGEST_REOPEN_MS = 30_000;
/** The failures in a row after which a request's stream is given up. The session's own stream never is. */
const MAX_RESUME_FAILURES = 2;

const EVENT_STREAM = 'text/event-stream';
const POST_HEADERS = { 'content-type': 'application/json', accept: `application/json, ${EVENT_STREAM}` };
const SESSION_FORGOTTEN = 'It has forgotten the session.';
const ABOUT_SESSION = /session.?id|(?:invalid|unknown|expired) session|session (?:not found|expired)|not initialized/i;

/** How far an event stream has come, across the responses that carry it. */
interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
  isAnswered?: boolean;
}

export class StreamableHttpTransport implements Transport {
  readonly kind = 'HTTP';
  readonly hasStreams = true;
  onMessage: Transport['onMessage'];
  onLost: Transport['onLost'];
  protocolVersion: string | undefined;
  #sessionId: string | undefined;
  readonly #closing = new AbortController();

  constructor(private readonly endpoint: RemoteEndpoint) {
    setMaxListeners(0, this.#closing.signal);
  }

  async send(message: JsonObject, stream?: RequestStream): Promise<void> {
    try {
      const headers = Object.assign({}, stream?.headers, POST_HEADERS);
      const response = await this.#fetch('POST', headers, stream?.signal ?? this.#closing.signal, serialize(message));
      if (response.status >= 300) return await this.#readRefusal(response, message, stream);
      if (message.method === 'initialize') this.#sessionId = response.header('mcp-session-id') || undefined;
      if (stream && response.status !== 202) return await this.#readReply(response, stream);
      response.discard();
      if (message.method === 'notifications/initialized') void this.#followSessionStream();
    } catch (error) {
      this.#noteFailure(error);
      const canResend = this.protocolVersion && error instanceof UnreachableError && error.neverConnected;
      throw canResend ? new NotDeliveredError(error.message) : error;
    }
  }

  async close(): Promise<void> {
    if (this.#sessionId) await waitAtMost(DELETE_SESSION_MS, this.#fetch('DELETE', {}, this.#closing.signal));
    this.#closing.abort();
  }

  #fetch(method: string, own: Record<string, string>, signal: AbortSignal, body?: string): Promise<HttpResponse> {
    const headers = Object.assign({}, this.endpoint.headers, own);
    if (this.#sessionId) headers['mcp-session-id'] = this.#sessionId;
    if (this.protocolVersion) headers['mcp-protocol-version'] = this.protocolVersion;
    return sendWithinOrigin(this.endpoint.send, { url: this.endpoint.url, method, headers, body, signal });
  }

  async #readReply(response: HttpResponse, stream: RequestStream): Promise<void> {
    const mediaType = mediaTypeOf(response);
    if (mediaType === EVENT_STREAM) {
      void this.#followRequestStream(response, stream);
      return;
    }
    const messages = mediaType === 'application/json' ? messagesIn(await response.text(MAX_MESSAGE_BYTES)) : [];
    response.discard();
    if (messages.length === 0) throw unavailable('Its answer is not JSON-RPC. Check its "url" and "type".');
    for (const message of messages) stream.onMessage(message);
    stream.onEnd();
  }

  async #readRefusal(response: HttpResponse, sent: JsonObject, stream: RequestStream | undefined): Promise<void> {
    const { status } = response;
    const text = await response.text(MAX_MESSAGE_BYTES).catch(() => '');
    const { id, error } = parseJsonObject(text) ?? {};
    // An error that names its request is an answer, whatever the status.
    const isAnswer = typeof id === 'number' && isJsonObject(error) && typeof error.code === 'number';
    // The protocol says 404 for a forgotten session, but many servers copied an example that answers 400.
    const isForgotten = (status === 404 && !isAnswer) || ([400, 404].includes(status) && ABOUT_SESSION.test(text));
    if (this.#sessionId && isForgotten) {
      this.onLost?.(SESSION_FORGOTTEN);
      throw new NotDeliveredError(SESSION_FORGOTTEN);
    }
    if (!stream || !isAnswer || status === 401 || status === 403)
      throw new HttpStatusError(status, retryAfterMs(response));
    stream.onMessage({ id: sent.id, error });
    stream.onEnd();
  }

  /** A stream that ends before its reply is resumed, if the server numbered its events. */
  async #followRequestStream(first: HttpResponse, stream: RequestStream): Promise<void> {
    const position: StreamPosition = {};
    for (let response: HttpResponse | undefined = first; response; ) {
      await readEvents(response, position, stream.onMessage);
      if (position.isAnswered || position.lastEventId === undefined) break;
      response = await this.#reopen(position, stream.signal, MAX_RESUME_FAILURES);
    }
    stream.onEnd();
  }

  /** A legacy server sends on this stream what belongs to no request. Many have no route for it. */
  async #followSessionStream(): Promise<void> {
    const { signal } = this.#closing;
    const position: StreamPosition = {};
    let response = await this.#openStream(position, signal);
    if (response && response.status >= 300) {
      response.discard();
      if (retryAfterMs(response) === undefined) return;
      response = await this.#reopen(position, signal, Number.POSITIVE_INFINITY);
    }
    while (response) {
      await readEvents(response, position, (message) => this.onMessage?.(message));
      response = await this.#reopen(position, signal, Number.POSITIVE_INFINITY);
    }
  }

  async #reopen(position: StreamPosition, signal: AbortSignal, maxFailures: number): Promise<HttpResponse | undefined> {
    for (let failures = 0; failures < maxFailures && !signal.aborted; failures++) {
      const delayMs = position.retryMs ?? Math.min(FIRST_REOPEN_MS * 1.5 ** failures, LONGEST_REOPEN_MS);
      await sleep(delayMs, undefined, { signal }).catch(() => {});
      const response = await this.#openStream(position, signal);
      if (!response) continue;
      if (response.status < 300) return response;
      response.discard();
      if (response.status === 405) break;
      if (this.#sessionId && [400, 404].includes(response.status)) this.onLost?.(SESSION_FORGOTTEN);
    }
    return undefined;
  }

  #openStream({ lastEventId }: StreamPosition, signal: AbortSignal): Promise<HttpResponse | undefined> {
    const headers = { accept: EVENT_STREAM, ...(lastEventId && { 'last-event-id': lastEventId }) };
    return this.#fetch('GET', headers, signal).catch((error: unknown) => this.#noteFailure(error));
  }

  #noteFailure(error: unknown): undefined {
    if (this.protocolVersion && error instanceof UnreachableError && !error.wasCut) this.onLost?.(error.message);
  }
}

/** Settles when the response ends, cleanly or not. */
function readEvents(response: HttpResponse, position: StreamPosition, deliver: RequestStream['onMessage']) {
  const read = eventReader(({ id, retryMs, messages }) => {
    if (id) position.lastEventId = id;
    if (retryMs !== undefined) position.retryMs = retryMs;
    for (const message of messages) {
      position.isAnswered ||= message.method === undefined;
      deliver(message);
    }
  });
  return response.read(read).catch(() => {});
}
