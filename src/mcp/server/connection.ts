import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../core/caller.js';
import { Cancellation, stopping } from '../../core/cancellation.js';
import type { Endpoint } from '../../core/endpoint.js';
import { RpcError } from '../../core/errors.js';
import { InFlight } from '../../core/in-flight.js';
import type { JsonObject } from '../../core/json.js';
import {
  type Era,
  encode,
  errorReply,
  type Inbound,
  type Message,
  type Reply,
  type RequestId,
  type Send,
  withMeta,
} from '../wire/messages.js';
import { INVALID_REQUEST } from '../wire/protocol.js';
import { Questions } from './input-requests.js';
import { methodNamed, runMethod } from './methods.js';
import { openRequest, type Peer } from './request.js';
import { McpSession, type Outlet } from './session.js';
import type { SuspendedCalls } from './suspended-calls.js';

export const MAX_RUNNING_REQUESTS = 10_000;

const IDLE_POLL_MS = 20;
const HANDSHAKE = new Set<unknown>(['initialize', 'server/discover', 'ping']);

interface Running {
  id: RequestId;
  controller: AbortController;
  endless: boolean;
}

/**
 * MCP with one client, whatever carries it: a stdio pair, an HTTP session or a lone HTTP request.
 * A reply goes back to whoever passed the request in, never by its id, so two requests may share one.
 */
export class Connection implements Peer {
  readonly questions = new Questions();
  capabilities: JsonObject | undefined;
  greeted = false;
  /** A client that never chooses gets everything. */
  logLevel = 'debug';
  readonly session: McpSession | undefined;
  /** Called with each message that shows the handshake to be over. */
  onActive: ((session: McpSession) => void) | undefined;
  onRootsChanged: (() => void) | undefined;
  readonly #running = new InFlight<Running>();

  constructor(
    readonly endpoint: Endpoint,
    readonly parked: SuspendedCalls,
    readonly caller: Caller,
    outlet?: Outlet,
  ) {
    this.session = outlet && new McpSession(this, outlet);
  }

  /** Gives the reply, if one is due; never rejects. `send` carries whatever must go before the reply. */
  async receive({ era, body, trace }: Inbound, send: Send): Promise<Reply | undefined> {
    if (!Array.isArray(body)) return this.#take(trace ? withMeta(body, trace) : body, era, send);
    const replies = await Promise.all(body.map((message) => this.#take(message, era, send)));
    const due = replies.flatMap((reply) => reply?.json ?? []);
    return due.length > 0 ? { json: `[${due.join(',')}]` } : undefined;
  }

  /** Settles when no request is running, but for those that never end. */
  async idle(): Promise<void> {
    while (this.#running.all().some(({ endless }) => !endless)) await sleep(IDLE_POLL_MS);
  }

  /** The client will send nothing more. Calls go on, but whatever waits for the client ends. */
  endInput(): void {
    this.questions.close();
    for (const { controller, endless } of this.#running.all()) if (endless) controller.abort(stopping());
  }

  /** Aborts every request. Each still gets its reply, unless the reason is a Cancellation. */
  close(reason: Error): void {
    for (const { controller } of this.#running.all()) controller.abort(reason);
    this.questions.close();
    this.session?.close(reason);
  }

  #take(message: Message, era: Era, send: Send): Promise<Reply | undefined> | undefined {
    const { id, method, params = {} } = message;
    if (this.session && !HANDSHAKE.has(method)) this.onActive?.(this.session);
    if (method === undefined) this.questions.answer(message);
    else if (id !== undefined) return this.#answer(id, method, params, era, send);
    else if (method === 'notifications/cancelled') this.#cancel(params.requestId);
    else if (method === 'notifications/roots/list_changed') this.#rootsChanged();
    return undefined;
  }

  async #answer(id: RequestId, name: string, params: JsonObject, era: Era, send: Send): Promise<Reply | undefined> {
    if (this.#running.size >= MAX_RUNNING_REQUESTS) {
      const problem = `${MAX_RUNNING_REQUESTS} requests of this client are running. Wait for some to end.`;
      return errorReply(id, new RpcError(INVALID_REQUEST, problem));
    }
    const controller = new AbortController();
    const running: Running = { id, controller, endless: false };
    const { signal } = controller;
    const place = this.#running.add(running);
    const sendWhileRunning: Send = (json) => this.#running.get(place) !== undefined && send(json);
    try {
      const method = methodNamed(name, era);
      running.endless = method.endless ?? false;
      const request = openRequest(this, { id, era, method: name, params, controller, send: sendWhileRunning });
      const result = await runMethod(method, request);
      return signal.reason instanceof Cancellation ? undefined : { json: encode({ id, result }) };
    } catch (error) {
      return signal.reason instanceof Cancellation ? undefined : errorReply(id, error);
    } finally {
      this.#running.delete(place);
    }
  }

  #rootsChanged(): void {
    this.onRootsChanged?.();
    if (this.session) this.endpoint.relay.rootsChanged(this.session);
  }

  #cancel(requestId: unknown): void {
    for (const { id, controller } of this.#running.all()) if (id === requestId) controller.abort(new Cancellation());
  }
}
