import type { IncomingMessage, ServerResponse } from 'node:http';
import type { App } from '../../app/app.js';
import type { Caller, Principal } from '../../core/caller.js';
import { Cancellation } from '../../core/cancellation.js';
import { parseJson, TooLargeError } from '../../mcp/wire/json-input.js';
import { MAX_UNREAD_BYTES } from '../../mcp/wire/messages.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import type { Backlog } from './backlog.js';
import { Outbox } from './outbox.js';

/** Keeps proxies and clients from taking a quiet event stream for a dead one. */
const HEARTBEAT_MS = 15_000;
const RECONNECT_MS = 1000;

/** The system's buffer takes a smaller message at once, so it is not counted. */
const UNCOUNTED_BYTES = 16 << 10;

/** From a path to its handlers, by HTTP method. */
export type Routes = Map<string, Record<string, (exchange: Exchange) => void | Promise<void>>>;

/** A principal that came over HTTP. */
export interface Bearer extends Principal {
  /** When its token is no longer accepted, on the clock of `Date.now()`. */
  readonly expiresAt?: number;
}

export class HttpError extends Error {
  override name = 'HttpError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** One HTTP request and its response, which is JSON, text or an event stream. */
export class Exchange {
  /** Set before any route runs that is not open to all. */
  principal: Bearer | undefined;
  /** It stays open until a side ends it, so a drain does not wait for it. */
  isEndless = false;
  /** Set where a client can resume the stream. */
  nextEventId: (() => string) | undefined;
  #heldBytes = 0;
  #outbox: Outbox | undefined;
  #isPadded = false;
  #withdrawal: Error | undefined;
  #interruption: Error | undefined;
  #onInterrupt: ((reason: Error) => void) | undefined;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    private readonly backlog: Backlog,
    private readonly app: App,
  ) {}

  caller(via: 'mcp' | 'rest'): Caller {
    if (!this.principal) throw new Error('This route does not know its caller.');
    return this.app.callerVia(via, this.principal);
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  /** The client went away, or the server is stopping. */
  interrupt(reason: Error): void {
    this.#interruption ??= reason;
    this.#onInterrupt?.(reason);
  }

  /** The credential that the request came with no longer counts. */
  withdraw(reason: Error): void {
    this.#withdrawal = reason;
    this.interrupt(reason);
    // Any other request ends with the reply to what was interrupted.
    if (this.isEndless && this.request.method === 'GET') this.endEvents();
  }

  /** Call it when the response has closed. */
  release(bytes = this.#heldBytes): void {
    const held = Math.min(bytes, this.#heldBytes);
    if (held > 0) this.backlog.release(this.principal?.name ?? '', held);
    this.#heldBytes -= held;
  }

  onInterrupt(listener: (reason: Error) => void): void {
    this.#onInterrupt = listener;
    if (this.#interruption) listener(this.#interruption);
  }

  /** Aborts at an interruption. It takes the place of the listener that `onInterrupt` was given. */
  interruptSignal(): AbortSignal {
    const controller = new AbortController();
    this.onInterrupt((reason) => controller.abort(reason));
    return controller.signal;
  }

  /** Throws an RpcError for a body that is too large or not JSON. */
  async readJson(): Promise<unknown> {
    const { request } = this;
    if (Number(request.headers['content-length']) > MAX_MESSAGE_BYTES) throw new TooLargeError();
    const chunks: Buffer[] = [];
    let size = 0;
    let isRefused = false;
    await new Promise((resolve, reject) => {
      request.on('end', resolve).on('error', () => reject(new Cancellation()));
      request.on('data', (chunk: Buffer) => {
        size += chunk.length;
        // After a refusal the rest is read and dropped: a client that is cut off in mid-send never sees the reply.
        if (isRefused) return;
        isRefused = size > MAX_MESSAGE_BYTES || (size > UNCOUNTED_BYTES && !this.#hold(chunk.length));
        if (!isRefused) chunks.push(chunk);
        else {
          reject(
            size > MAX_MESSAGE_BYTES
              ? new TooLargeError()
              : new HttpError(429, `${this.#whyNoRoom(chunk.length)} Send this one when some have ended.`),
          );
          chunks.length = 0;
          this.release();
        }
      });
    });
    if (this.#withdrawal) throw new HttpError(401, `${this.#withdrawal.message} Nothing was run.`);
    return parseJson(Buffer.concat(chunks.splice(0)));
  }

  html(html: string, status = 200): void {
    this.#end(status, 'text/html; charset=utf-8', html);
  }

  json(status: number, json: string): void {
    this.#end(status, 'application/json', json);
  }

  text(status: number, text: string): void {
    this.response.setHeader('x-content-type-options', 'nosniff');
    this.#end(status, 'text/plain; charset=utf-8', `${this.app.services.redactor.redact(text)}\n`);
  }

  empty(status: number): void {
    this.response.statusCode = status;
    this.response.end();
  }

  get acceptsEvents(): boolean {
    return /text\/(event-stream|\*)|\*\/\*/i.test(this.request.headers.accept ?? '*/*');
  }

  requireEvents(): void {
    this.isEndless = true;
    if (!this.acceptsEvents) throw new HttpError(406, 'A GET needs the header "Accept: text/event-stream".');
  }

  openEvents(): void {
    if (this.response.headersSent || this.response.destroyed) return;
    this.#openEndedBody('text/event-stream', ':\n\n');
    // An empty event gives the client an id to come back with.
    if (this.nextEventId) this.#write(`id: ${this.nextEventId()}\nretry: ${RECONNECT_MS}\ndata: \n\n`);
  }

  /** If `reply` is slow to come, the response begins without it: as a stream, or else as JSON with spaces in front. */
  async keepAliveUntil<T>(reply: Promise<T>): Promise<T> {
    const timer = setTimeout(() => {
      this.#isPadded = !this.acceptsEvents && !this.response.headersSent;
      if (this.#isPadded) this.#openEndedBody('application/json', ' ');
      else this.openEvents();
      this.#write(this.#isPadded ? ' ' : ':\n\n');
    }, HEARTBEAT_MS);
    try {
      return await reply;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Ends a response that may have begun, and whose status can then no longer change. */
  finish(status: number, json: string): void {
    if (!this.response.headersSent) {
      this.json(status, json);
      return;
    }
    if (this.#isPadded) this.#write(json);
    else this.event(json);
    this.endEvents();
  }

  /** Sends one event, making the response a stream if it is not yet one. False if it cannot be sent. */
  event(data: string, isDispensable = false, type = 'message'): boolean {
    if (!this.acceptsEvents) return false;
    this.openEvents();
    if (isDispensable && (this.#outbox?.unreadChars ?? 0) > MAX_UNREAD_BYTES) return true;
    const id = this.nextEventId ? `id: ${this.nextEventId()}\n` : '';
    return this.#write(`event: ${type}\n${id}data: ${data}\n\n`);
  }

  endEvents(): void {
    if (this.#outbox) this.#outbox.end();
    else this.response.end();
  }

  #openEndedBody(type: string, filler: string): void {
    const { response } = this;
    if (response.headersSent || response.destroyed) return;
    response.writeHead(200, {
      'content-type': type,
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
    });
    response.flushHeaders();
    const heartbeat = setInterval(() => this.#write(filler), HEARTBEAT_MS);
    response.on('close', () => clearInterval(heartbeat));
  }

  #write(text: string): boolean {
    if (this.#outbox?.isEnded || this.response.writableEnded || this.response.destroyed) return false;
    const bytes = Buffer.byteLength(text);
    this.#outbox ??= new Outbox(this.response);
    if (bytes <= UNCOUNTED_BYTES && this.#outbox.unreadChars === 0) this.#outbox.write(text);
    else if (this.#hold(bytes)) this.#outbox.write(text, () => this.release(bytes));
    else this.response.destroy();
    return !this.response.destroyed;
  }

  #end(status: number, type: string, body: string): void {
    const length = Buffer.byteLength(body);
    if (length > UNCOUNTED_BYTES && !this.#hold(length)) {
      this.text(
        507,
        `${this.#whyNoRoom(length)} This request has run, but its reply was dropped. Read the others first.`,
      );
      return;
    }
    this.response.writeHead(status, { 'content-type': type, 'content-length': length });
    if (length <= UNCOUNTED_BYTES) {
      this.response.end(body);
      return;
    }
    this.#outbox = new Outbox(this.response);
    this.#outbox.write(body);
    this.#outbox.end();
  }

  #whyNoRoom(bytes: number): string {
    return this.backlog.whyNoRoom(this.principal?.name ?? '', bytes);
  }

  #hold(bytes: number): boolean {
    if (this.response.destroyed) return true;
    const hasRoom = this.backlog.hold(this.principal?.name ?? '', bytes);
    if (hasRoom) this.#heldBytes += bytes;
    return hasRoom;
  }
}

export const queryOf = ({ request }: Exchange): URLSearchParams => new URLSearchParams(request.url?.split('?')[1]);
