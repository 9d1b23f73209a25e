import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../core/caller.js';
import { Cancellation, stopping } from '../../core/cancellation.js';
import type { Endpoint, OpenCall } from '../../core/endpoint.js';
import { RpcError, ToolError } from '../../core/errors.js';
import { InFlight } from '../../core/in-flight.js';
import type { JsonObject } from '../../core/json.js';
import { isSameJson } from '../../core/numbers.js';
import { textResult } from '../../core/result.js';
import type { Revision } from '../revisions/revision.js';
import {
  type Batch,
  encode,
  errorReply,
  type Message,
  type Reply,
  type RequestId,
  type Send,
} from '../wire/messages.js';
import { INTERNAL_ERROR, INVALID_REQUEST } from '../wire/protocol.js';
import { type Method, methodNamed, type Peer } from './methods.js';
import { OpenRequestChannel } from './request-channel.js';
import { McpSession, type Outlet } from './session.js';
import { SuspendableCall } from './suspendable-call.js';
import { inputRoundOf, type SuspendedCalls } from './suspended-calls.js';

export const MAX_RUNNING_REQUESTS = 10_000;
const IDLE_POLL_MS = 20;
const HANDSHAKE = new Set<unknown>(['initialize', 'server/discover', 'ping']);

interface Running {
  id: RequestId;
  method: Method;
  context?: OpenCall;
}

/**
 * MCP with one client, whatever carries it: a stdio pair, an HTTP session or a lone HTTP request.
 * A reply goes back to whoever passed the request in, never by its id, so two requests may share one.
 */
export class ClientConnection {
  readonly session: McpSession | undefined;
  /** Called with each message that shows the handshake to be over. */
  onActive: ((session: McpSession) => void) | undefined;
  onRootsChanged: (() => void) | undefined;
  prepare: Peer['prepare'];
  readonly #running = new InFlight<Running>();

  constructor(
    readonly endpoint: Endpoint,
    readonly suspended: SuspendedCalls,
    readonly caller: Caller,
    outlet?: Outlet,
  ) {
    this.session = outlet && new McpSession(endpoint, outlet);
  }

  /** Returns the reply, if one is due, and never rejects. `send` carries whatever must go before the reply. */
  async receive(batch: Batch, revision: Revision, send: Send): Promise<Reply | undefined> {
    if (!Array.isArray(batch)) return this.#dispatch(batch, revision, send);
    const replies = await Promise.all(batch.map((message) => this.#dispatch(message, revision, send)));
    const due = replies.filter((reply) => reply !== undefined);
    return due.length > 0 ? { json: `[${due.map(({ json }) => json).join(',')}]` } : undefined;
  }

  /** Settles when no request is running, but for those that never end. */
  async idle(): Promise<void> {
    while (this.#running.all().some(({ method }) => !method.isEndless)) await sleep(IDLE_POLL_MS);
  }

  /** The client will send nothing more. Calls go on, but whatever waits for the client ends. */
  endInput(): void {
    this.session?.inputRequests.close();
    for (const { context, method } of this.#running.all()) if (method.isEndless) context?.cancel(stopping());
  }

  /** Cancels every request. Each still gets its reply, unless the reason is a Cancellation. */
  close(reason: Error): void {
    for (const { context } of this.#running.all()) context?.cancel(reason);
    this.session?.close(reason);
  }

  errorReply(id: RequestId | null, error: unknown): Reply {
    const shown = this.endpoint.presentable(error);
    return errorReply(id, shown instanceof RpcError ? shown : new RpcError(INTERNAL_ERROR, shown.message));
  }

  #dispatch(message: Message, revision: Revision, send: Send): Promise<Reply | undefined> | Reply | undefined {
    const { id, method, params = {} } = message;
    if (this.session && !HANDSHAKE.has(method)) this.onActive?.(this.session);
    if (method === undefined) this.session?.inputRequests.answer(message);
    else if (id !== undefined) return this.#reply(id, method, params, revision, send);
    else if (method === 'notifications/cancelled') this.#cancel(params.requestId);
    else if (method === 'notifications/roots/list_changed') this.#rootsChanged();
    return undefined;
  }

  async #reply(
    id: RequestId,
    name: string,
    params: JsonObject,
    revision: Revision,
    send: Send,
  ): Promise<Reply | undefined> {
    let running: Running | undefined;
    let reply: Reply;
    try {
      running = { id, method: methodNamed(name, revision) };
      reply = { json: encode({ id, result: await this.#run(running, params, revision, send) }) };
    } catch (error) {
      if (error instanceof Cancellation) return undefined;
      reply = this.errorReply(id, revision.adaptError(error));
    }
    return running?.context?.cancellation?.reason instanceof Cancellation ? undefined : reply;
  }

  async #run(running: Running, given: JsonObject, revision: Revision, send: Send): Promise<JsonObject> {
    if (this.#running.size >= MAX_RUNNING_REQUESTS) {
      const problem = `${MAX_RUNNING_REQUESTS} requests of this client are running. Wait for some to end.`;
      throw new RpcError(INVALID_REQUEST, problem);
    }
    const { id, method } = running;
    const { endpoint, caller, suspended } = this;
    const { _meta, inputResponses, requestState, ...params } = given;
    if (method.takesResponses) params.inputResponses = inputResponses;
    const place = this.#running.add(running);
    const sendWhileRunning: Send = (json, isDispensable) =>
      this.#running.get(place) !== undefined && send(json, isDispensable);
    const channel = new OpenRequestChannel(this.session, revision, _meta, sendWhileRunning);
    const handle = (context: OpenCall) => {
      const canAsk = !revision.isStateless || method.canSuspend === true;
      const prepared = method.isEarly ? undefined : this.prepare?.(context.client, canAsk);
      if (!prepared) return method.handle(params, context, this, id);
      return prepared.then(() => method.handle(params, context, this, id));
    };
    try {
      if (revision.isStateless && method.canSuspend) {
        const subject = [caller.name, caller.profile, method.name, params.name, params.uri, params.arguments ?? {}];
        const call =
          suspended.claim(requestState, subject) ??
          new SuspendableCall(endpoint, caller, channel, inputRoundOf(inputResponses, requestState), handle);
        running.context = call.context;
        return revision.adaptResult(await suspended.run(call, channel, inputResponses, subject), method);
      }
      running.context = endpoint.openCall(caller, { client: channel, meta: channel.meta, progress: channel.progress });
      channel.signal = running.context.signal;
      return revision.adaptResult(await handle(running.context), method);
    } catch (error) {
      // A tool's failure is a result, which a model gets to read.
      if (method.name !== 'tools/call' || !(error instanceof ToolError)) throw error;
      return revision.adaptResult(textResult(error.message, true), method);
    } finally {
      this.#running.delete(place);
    }
  }

  #rootsChanged(): void {
    this.onRootsChanged?.();
    if (this.session) this.endpoint.rootsChanged(this.session);
  }

  #cancel(requestId: unknown): void {
    for (const { id, context } of this.#running.all())
      if (isSameJson(id, requestId)) context?.cancel(new Cancellation());
  }
}
