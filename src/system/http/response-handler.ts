import type { Dispatcher } from 'undici';
import { isCompressed, readExpanded } from './compression.js';
import { BodyTooLargeError, proxyRefused, UnreachableError } from './errors.js';
import type { HttpResponse } from './messages.js';
import type { HttpProxy } from './proxies.js';

const NO_LINES: readonly string[] = [];

/** Takes a response from undici without a stream, which would cost more than the rest of a relayed call. */
export class ResponseHandler implements Dispatcher.DispatchHandler, HttpResponse {
  status = 0;
  headers: Record<string, string | string[] | undefined> = {};
  #controller: Dispatcher.DispatchController | undefined;
  /** What came before `read` was called. */
  readonly #early: Buffer[] = [];
  #reader: { onChunk(chunk: Buffer): void; resolve(): void; reject(error: unknown): void } | undefined;
  #outcome: 'complete' | { error: unknown } | undefined;

  constructor(
    private readonly origin: string,
    private readonly forwarder: HttpProxy | undefined,
    private readonly signal: AbortSignal,
    private readonly resolveResponse: (response: HttpResponse) => void,
    private readonly rejectResponse: (error: unknown) => void,
  ) {
    signal.addEventListener('abort', this.#onAbort);
  }

  header(name: string): string | undefined {
    return this.headers[name]?.toString();
  }

  headerLines(name: string): readonly string[] {
    const lines = this.headers[name] ?? NO_LINES;
    return typeof lines === 'string' ? [lines] : lines;
  }

  read(onChunk: (chunk: Buffer) => void): Promise<void> {
    const encoding = this.header('content-encoding');
    if (!encoding || !isCompressed(encoding)) return this.#readAsSent(onChunk);
    return readExpanded(encoding, (onSent) => this.#readAsSent(onSent), onChunk).finally(() => this.discard());
  }

  async bytes(maxBytes: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    await this.read((chunk) => {
      size += chunk.length;
      if (size > maxBytes) throw new BodyTooLargeError(maxBytes);
      chunks.push(chunk);
    });
    return Buffer.concat(chunks, size);
  }

  async text(maxBytes: number): Promise<string> {
    const text = (await this.bytes(maxBytes)).toString();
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
    const { forwarder, origin } = this;
    if (forwarder && status === 407) this.#fail(new UnreachableError(origin, proxyRefused(forwarder, status)));
    else this.resolveResponse(this);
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

  #readAsSent(onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#reader = { onChunk, resolve, reject };
      for (const chunk of this.#early.splice(0)) this.#deliver(chunk);
      this.#settleReader();
    });
  }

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
