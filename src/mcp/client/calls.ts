// The SDK's client cannot stop a request's clock, nor say on whose stream a message came, and it checks every message
// against several schemas. So it only shakes hands and listens, and requests are kept here.

import { setTimeout as sleep } from 'node:timers/promises';
import { INTERNAL_ERROR } from '@modelcontextprotocol/client';
import type { Progress } from '../../core/call-context.js';
import { RpcError } from '../../core/errors.js';
import { InFlight } from '../../core/in-flight.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { traceContextIn } from '../../core/trace-context.js';
import { redact } from '../../system/redactor.js';
import { Call } from './call.js';
import { NotDeliveredError, type RequestOptions, tooLarge, unavailable } from './connection.js';
import { fromSdkError } from './sdk-errors.js';
import type { Link, Message } from './transport.js';

/** Above the ids that the SDK spends on handshakes. */
const FIRST_ID = 10;
/** How long a server may go on with a call that it has been told to drop. */
const ABANDONED_LINGER_MS = 2000;
/** How long a request on its way may take to learn that it never arrived. */
const LAST_WORD_MS = 500;

const STREAM_ENDED = 'Its reply broke off. The call may have run.';

/** The requests that a server may be working on. */
export class Calls {
  /** What every message's `_meta` carries under 2026-07-28. Undefined in the older era. */
  envelope: JsonObject | undefined;
  hasAnswered = false;
  readonly #calls = new InFlight<Call>(FIRST_ID);
  #cause: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly onStreamMessage: (message: Message, call: Call) => void,
  ) {}

  /** Those in flight, oldest first, and those abandoned a moment ago. */
  all(): Call[] {
    return this.#calls.all();
  }

  /** `meta` is added to the request's own. */
  request(method: string, params: JsonObject, options: RequestOptions, meta?: JsonObject): Promise<JsonObject> {
    if (options.signal?.aborted) return Promise.reject(options.signal.reason);
    if (this.#cause !== undefined) return Promise.reject(new NotDeliveredError(this.#cause));

    const stream = this.link.hasStreams ? new AbortController() : undefined;
    const call: Call = new Call(method, options, () =>
      call.state === 'abandoned' ? this.#cancel(id, stream) : this.#forget(id, stream),
    );
    const id: number = this.#calls.add(call);
    // Progress is asked for even when the caller did not, since it is what extends the time.
    // Not by spreading: Node.js 20 makes a new hidden class each time that a key is added to a spread copy.
    const _meta = Object.assign({}, params._meta, this.envelope, meta, { progressToken: id });
    const ownStream = stream && {
      signal: stream.signal,
      headers: { ...(this.envelope && options.headers), ...traceContextIn(_meta) },
      onMessage: (message: Message) => this.onStreamMessage(message, call),
      onEnd: () => call.isOpen && call.fail(unavailable(STREAM_ENDED)),
    };
    this.link.send({ jsonrpc: '2.0', id, method, params: Object.assign({}, params, { _meta }) }, ownStream).then(
      () => {
        if (call.state === 'sending') call.state = 'sent';
      },
      (error: unknown) => call.fail(fromSdkError(error, options.timeoutMs)),
    );
    return call.result;
  }

  /** A notification that cannot be sent is dropped. */
  notify(method: string, params: JsonObject): Promise<void> {
    const enveloped = this.envelope ? { ...params, _meta: this.envelope } : params;
    return this.link.send({ jsonrpc: '2.0', method, params: enveloped }).catch(() => {});
  }

  /** Says whether the reply was to one of these requests. */
  settle({ id, result, error }: Message): boolean {
    const call = this.#calls.get(id);
    if (!call) return false;
    this.#calls.delete(Number(id));
    this.hasAnswered = true;
    if (isJsonObject(error)) call.fail(failureIn(error));
    else if (isJsonObject(result)) call.succeed(result);
    else call.fail(unavailable('Its reply has neither a result nor an error. The call may have run.'));
    return true;
  }

  progress({ progressToken, ...update }: JsonObject): void {
    const call = this.#calls.get(Number(progressToken));
    if (!call?.isOpen || typeof update.progress !== 'number') return;
    call.restartClock();
    call.options.progress?.(update as JsonObject & Progress);
  }

  /** Fails every request, now and from now on. */
  async end(cause: string): Promise<void> {
    this.#cause = cause;
    for (const call of this.all()) if (call.state === 'sent') call.fail(unavailable(cause));
    const onTheirWay = this.all().filter((call) => call.isOpen);
    await Promise.race([
      Promise.allSettled(onTheirWay.map((call) => call.result)),
      sleep(LAST_WORD_MS, undefined, { ref: onTheirWay.length > 0 }),
    ]);
    for (const call of onTheirWay) call.fail(unavailable(cause));
  }

  #forget(id: number, stream: AbortController | undefined): void {
    this.#calls.delete(id);
    if (this.#cause !== undefined) stream?.abort();
    // Not at once, which would cost the socket: nearly every server ends the stream by itself.
    else if (stream) setTimeout(() => stream.abort(), ABANDONED_LINGER_MS).unref();
  }

  #cancel(id: number, stream: AbortController | undefined): void {
    setTimeout(() => this.#calls.delete(id), ABANDONED_LINGER_MS).unref();
    if (stream && this.envelope) stream.abort();
    else void this.notify('notifications/cancelled', { requestId: id }).then(() => stream?.abort());
  }
}

function failureIn({ code, message, data }: JsonObject): Error {
  // A link answers in the place of a reply that is past the limit.
  if (message === tooLarge().message) return tooLarge();
  return new RpcError(typeof code === 'number' ? code : INTERNAL_ERROR, redact(String(message)), data);
}
