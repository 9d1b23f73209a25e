import type { Dispatcher } from 'undici';
import { codeOf, messageOf, ToolError } from '../core/errors.js';
import { identity } from '../core/identity.js';

const USER_AGENT = `${identity.name}/${identity.version}`;
const CONNECT_TIMEOUT_MS = 60_000;
const MAX_FETCHED_BYTES = 64 << 20;
const STATUSES_WITHOUT_BODY = [204, 205, 304];

export interface HttpRequest {
  url: URL;
  method: string;
  /** The names are in lower case. */
  headers: Record<string, string>;
  body?: string | undefined;
  /** The only time limit, since a tool call or an event stream may rightly be silent for long. */
  signal: AbortSignal;
}

/** Its body must be read or discarded, once. */
export interface HttpResponse {
  readonly status: number;
  header(name: string): string | undefined;
  /** Settles when the body ends. An error that `onChunk` throws ends the request. */
  read(onChunk: (chunk: Buffer) => void): Promise<void>;
  /** Throws a BodyTooLargeError past `maxBytes`. */
  text(maxBytes: number): Promise<string>;
  discard(): void;
}

/** Follows no redirect. Throws the signal's reason or an UnreachableError. */
export type SendHttp = (request: HttpRequest) => Promise<HttpResponse>;

/** No answer came. The message names only the origin, since a path or a query may hold a key. */
export class UnreachableError extends ToolError {
  readonly reason: string;
  /** Only this request's socket broke, and the server may well be there. */
  readonly wasCut: boolean;
  /** No socket opened, so nothing was sent. */
  readonly neverConnected: boolean;

  constructor(origin: string, error: unknown) {
    const code = codeOf(error) ?? messageOf(error);
    const reason = code === 'UND_ERR_SOCKET' ? 'ECONNRESET' : code;
    const wasCut = ['ECONNRESET', 'EPIPE', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH'].includes(reason);
    super(
      wasCut
        ? `${origin} closed the connection before it answered (${reason}).`
        : `Cannot reach ${origin} (${reason}). Check its "url", and that it is running.`,
      'unavailable',
    );
    this.reason = reason;
    this.wasCut = wasCut;
    this.neverConnected = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'].includes(reason);
  }
}

export class BodyTooLargeError extends ToolError {
  constructor(maxBytes: number) {
    super(`The reply is over the limit of ${maxBytes >> 20} MiB. Ask for less at a time.`);
  }
}

/** The outbound HTTP of one toolpier instance. */
export class HttpClient {
  #dispatcher: Promise<Dispatcher> | undefined;

  readonly send: SendHttp = async ({ url, method, headers, body, signal }) => {
    this.#dispatcher ??= createDispatcher();
    const dispatcher = await this.#dispatcher;
    signal.throwIfAborted();
    const { origin } = url;
    const allHeaders = Object.assign({ 'user-agent': USER_AGENT }, headers);
    const options = { origin, path: url.pathname + url.search, method, headers: allHeaders, body };
    return new Promise((resolve, reject) => {
      dispatcher.dispatch(options, new ResponseHandler(origin, signal, resolve, reject));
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
    await (await this.#dispatcher)?.destroy();
  }
}

/** Every request goes through this dispatcher, so proxies and interceptors belong here. */
async function createDispatcher(): Promise<Dispatcher> {
  const { Agent } = await import('undici');
  return new Agent({ headersTimeout: 0, bodyTimeout: 0, connectTimeout: CONNECT_TIMEOUT_MS });
}

/** Takes a response from undici without a stream, which would cost more than the rest of a relayed call. */
class ResponseHandler implements Dispatcher.DispatchHandler, HttpResponse {
  status = 0;
  headers: Record<string, string | string[] | undefined> = {};
  #controller: Dispatcher.DispatchController | undefined;
  /** What came before `read` was called. */
  readonly #early: Buffer[] = [];
  #reader: { onChunk(chunk: Buffer): void; resolve(): void; reject(error: unknown): void } | undefined;
  #outcome: 'complete' | { error: unknown } | undefined;

  constructor(
    private readonly origin: string,
    private readonly signal: AbortSignal,
    private readonly resolveResponse: (response: HttpResponse) => void,
    private readonly rejectResponse: (error: unknown) => void,
  ) {
    signal.addEventListener('abort', this.#onAbort);
  }

  header(name: string): string | undefined {
    return this.headers[name]?.toString();
  }

  read(onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#reader = { onChunk, resolve, reject };
      for (const chunk of this.#early.splice(0)) this.#deliver(chunk);
      this.#settleReader();
    });
  }

  async text(maxBytes: number): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    await this.read((chunk) => {
      size += chunk.length;
      if (size > maxBytes) throw new BodyTooLargeError(maxBytes);
      chunks.push(chunk);
    });
    const text = Buffer.concat(chunks).toString();
    return text.startsWith('\ufeff') ? text.slice(1) : text;
  }

  discard(): void {
    if (!this.#outcome) this.#fail(new Error('The response was discarded.'));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#outcome) controller.abort(new Error('The request was cancelled.'));
  }

  onResponseStart(_: unknown, status: number, headers: ResponseHandler['headers']): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    this.resolveResponse(this);
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (this.#reader) this.#deliver(chunk);
    else this.#early.push(chunk);
  }

  onResponseEnd(): void {
    this.#finish('complete');
  }

  onResponseError(_: unknown, error: Error): void {
    this.#finish({ error: new UnreachableError(this.origin, error) });
  }

  readonly #onAbort = (): void => this.#fail(this.signal.reason);

  #deliver(chunk: Buffer): void {
    try {
      this.#reader?.onChunk(chunk);
    } catch (error) {
      this.#reader?.reject(error);
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    if (this.#outcome) return;
    this.#finish({ error });
    this.#controller?.abort(new Error('The request was cancelled.'));
  }

  #finish(outcome: 'complete' | { error: unknown }): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    this.signal.removeEventListener('abort', this.#onAbort);
    if (outcome !== 'complete') this.rejectResponse(outcome.error);
    this.#settleReader();
  }

  #settleReader(): void {
    if (this.#outcome === 'complete') this.#reader?.resolve();
    else if (this.#outcome) this.#reader?.reject(this.#outcome.error);
  }
}
