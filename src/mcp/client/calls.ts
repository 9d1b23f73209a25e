import type { Progress } from '../../core/call-context.js';
import { waitAtMost } from '../../core/cancellation.js';
import { Deadline } from '../../core/deadline.js';
import { RpcError } from '../../core/errors.js';
import { isJsonNumber } from '../../core/exact-json.js';
import { InFlight } from '../../core/in-flight.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { traceContextIn } from '../../core/trace-context.js';
import { BodyTooLargeError } from '../../system/http-client.js';
import type { Redactor } from '../../system/redactor.js';
import { standardHeaders } from '../wire/parameter-headers.js';
import { INTERNAL_ERROR, SUBSCRIPTION_ID_META_KEY } from '../wire/protocol.js';
import { Call } from './call.js';
import { NotDeliveredError, type ServerRequest, unavailable } from './connection.js';
import { resultTypeProblem } from './result-type.js';
import type { RequestStream, Transport } from './transport.js';
import { UnfinishedWork } from './unfinished-work.js';

/** How long a server is expected to go on with a call that has ended, or that it has been told to drop. */
const LINGER_MS = 2000;
/** A dropped call of a session counts for longer, since that keeps only other clients from being asked. */
const SESSION_LINGER_MS = 60_000;
/** How long a request on its way may take to learn that it never arrived. */
const DELIVERY_WAIT_MS = 500;

const HANDSHAKE_METHODS = new Set(['initialize', 'server/discover']);
const HANDSHAKE_ENDED = 'Its reply to the handshake broke off.';
const STREAM_ENDED = 'Its reply broke off. The call may have run.';

/** The requests that a server may be working on. */
export class Calls {
  /** What every message's `_meta` carries under 2026-07-28. Undefined under a legacy protocol version. */
  envelope: JsonObject | undefined;
  hasAnswered = false;
  readonly unfinished = new UnfinishedWork();
  readonly #calls = new InFlight<Call>(1);
  #cause: string | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly redactor: Redactor,
    private readonly onStreamMessage: (message: JsonObject, call: Call) => void,
  ) {}

  get hasEnded(): boolean {
    return this.#cause !== undefined;
  }

  /** Those in flight, oldest first, and those that were abandoned lately and never answered. */
  all(): Call[] {
    return this.#calls.all();
  }

  /** The request that waits for the result of a task of 2025-11-25. */
  awaitingTask(taskId: unknown): Call | undefined {
    return this.all().find((call) => call.isOpen && call.continues && call.request.params.taskId === taskId);
  }

  /** `meta` and `fields` are added to the request's `_meta` and params. Throws if the request cannot be started. */
  start(request: ServerRequest, meta?: JsonObject, fields?: object): Call {
    const { method, context } = request;
    context?.signal.throwIfAborted();
    if (this.#cause !== undefined) throw new NotDeliveredError(this.#cause);

    let closer = this.transport.hasStreams ? new AbortController() : undefined;
    let lingering: NodeJS.Timeout | undefined;
    const call: Call = new Call(request, () => {
      if (call.state === 'abandoned') return this.#cancel(id, request, closer);
      this.#calls.delete(id);
      if (context) this.unfinished.noteEnded(context.caller.name);
      if (this.#cause !== undefined) closer?.abort();
      // Closing at once would cost the socket, and nearly every server ends the stream by itself.
      else if (closer) lingering = setTimeout(() => closer?.abort(), LINGER_MS).unref();
    });
    const id: number = this.#calls.add(call);
    call.id = id;
    // Spreading is slower: Node.js 20 makes a new hidden class each time that a key is added to a spread copy.
    const _meta: JsonObject = Object.assign({}, context?.meta, this.envelope, meta);
    // Progress is asked for even when the caller did not, since it is what extends the time.
    if (!HANDSHAKE_METHODS.has(method) && method !== 'subscriptions/listen') _meta.progressToken = id;
    const params = method === 'initialize' ? request.params : Object.assign({}, request.params, fields, { _meta });
    const stream: RequestStream | undefined = closer && {
      signal: closer.signal,
      headers: Object.assign(standardHeaders(method, params), this.envelope && request.headers, traceContextIn(_meta)),
      onMessage: (message) => this.onStreamMessage(message, call),
      onEnd() {
        closer = undefined;
        clearTimeout(lingering);
        if (call.isOpen) call.fail(unavailable(HANDSHAKE_METHODS.has(method) ? HANDSHAKE_ENDED : STREAM_ENDED));
      },
    };
    this.transport.send({ jsonrpc: '2.0', id, method, params }, stream).then(
      () => {
        if (call.state === 'sending') call.state = 'sent';
      },
      (error: unknown) => call.fail(error),
    );
    return call;
  }

  /** A notification that cannot be sent is dropped. */
  notify(method: string, params: JsonObject): Promise<void> {
    const enveloped = this.envelope ? { ...params, _meta: this.envelope } : params;
    return this.transport.send({ jsonrpc: '2.0', method, params: enveloped }).catch(() => {});
  }

  settle({ id, result, error }: JsonObject): void {
    this.unfinished.noteAnswered(Number(id));
    // Some servers return the id of a handshake as a string.
    const call = this.#calls.get(typeof id === 'string' ? Number(id) : id);
    if (!call) return;
    this.#calls.delete(Number(id));
    this.hasAnswered ||= !HANDSHAKE_METHODS.has(call.request.method);
    const problem = this.envelope && isJsonObject(result) && resultTypeProblem(call.request.method, result);
    if (error instanceof BodyTooLargeError) call.fail(error);
    else if (isJsonObject(error)) call.fail(this.rpcError(error));
    else if (problem) call.fail(problem);
    else if (isJsonObject(result)) call.succeed(result);
    else call.fail(unavailable('Its reply has neither a result nor an error. The call may have run.'));
  }

  acknowledge({ _meta }: JsonObject): void {
    if (isJsonObject(_meta)) this.#calls.get(_meta[SUBSCRIPTION_ID_META_KEY])?.onAcknowledged?.();
  }

  /** A server ends a `subscriptions/listen` by cancelling it. */
  endListening(id: unknown): void {
    const call = this.#calls.get(id);
    if (call?.onAcknowledged) call.succeed({});
  }

  progress({ progressToken, ...update }: JsonObject): void {
    const id = Number(progressToken);
    const call = this.#calls.get(id) ?? this.all().find(({ continues, isOpen }) => isOpen && continues?.id === id);
    if (!call?.isOpen || !isJsonNumber(update.progress)) return;
    call.noteProgress();
    (call.continues?.onProgress ?? call.request.context?.progress)?.(update as JsonObject & Progress);
  }

  /** Fails every request, now and from now on. Only those in flight are told `details`. */
  async end(cause: string, details: string): Promise<void> {
    this.#cause = cause;
    for (const call of this.all()) if (call.state === 'sent') call.fail(unavailable(cause + details));
    const onTheirWay = this.all().filter((call) => call.isOpen);
    await waitAtMost(DELIVERY_WAIT_MS, Promise.allSettled(onTheirWay.map((call) => call.result)));
    for (const call of onTheirWay) call.fail(unavailable(cause + details));
  }

  #cancel(id: number, { method, context }: ServerRequest, closer: AbortController | undefined): void {
    if (context) this.unfinished.noteAbandoned(id, context.caller.name);
    const lingerMs = context?.client?.session ? SESSION_LINGER_MS : LINGER_MS;
    new Deadline(lingerMs, () => this.#calls.delete(id)).unref();
    if (HANDSHAKE_METHODS.has(method) || (this.transport.hasStreams && this.envelope)) closer?.abort();
    else void this.notify('notifications/cancelled', { requestId: id }).then(() => closer?.abort());
  }

  rpcError({ code, message, data }: JsonObject): RpcError {
    return new RpcError(typeof code === 'number' ? code : INTERNAL_ERROR, this.redactor.redact(String(message)), data);
  }
}
