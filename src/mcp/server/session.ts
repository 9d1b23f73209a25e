import { setMaxListeners } from 'node:events';
import type { ClientSession } from '../../core/client.js';
import type { Endpoint } from '../../core/endpoint.js';
import type { JsonObject } from '../../core/json.js';
import { legacy } from '../revisions/legacy.js';
import { encode, type Send } from '../wire/messages.js';
import { LOG_LEVELS } from '../wire/protocol.js';
import { assertDeclared } from './capabilities.js';
import { InputRequests } from './input-requests.js';
import { ResourceSubscriptions } from './subscriptions.js';

/** A transport's way to its client outside any request. */
export interface Outlet {
  readonly id: string;
  readonly send: Send;
  /** Sends now, or as soon as there is a way. */
  announce(json: string): void;
}

/** A client between its requests. A stateless one takes nothing then, so it counts as having declared nothing. */
export class McpSession implements ClientSession {
  readonly id: string;
  readonly #ending = new AbortController();
  readonly closed: AbortSignal = this.#ending.signal;
  readonly inputRequests = new InputRequests();
  readonly subscriptions: ResourceSubscriptions;
  /** What a legacy client declared in `initialize`. */
  capabilities: JsonObject = {};
  isInitialized = false;
  /** A legacy client that never chooses a level gets every log message. */
  logLevel = 'debug';

  constructor(
    endpoint: Endpoint,
    private readonly outlet: Outlet,
  ) {
    this.id = outlet.id;
    this.subscriptions = new ResourceSubscriptions(endpoint, (update) =>
      this.announce('notifications/resources/updated', update),
    );
    // Every upstream and every open input request may listen.
    setMaxListeners(0, this.closed);
  }

  async requestInput(method: string, params: JsonObject, signal: AbortSignal = this.closed): Promise<JsonObject> {
    assertDeclared(this.capabilities, method, params, legacy);
    return this.inputRequests.send(method, params, this.outlet.send, signal);
  }

  ask(method: string, params: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    return this.requestInput(method, params, signal);
  }

  notify(method: string, params: JsonObject): void {
    if (this.isInitialized && !this.closed.aborted) sendNotification(this.outlet.send, method, params, this.logLevel);
  }

  /** Tells of a change, which the client must hear of even if it has no stream open now. */
  announce(method: string, params?: JsonObject): void {
    this.outlet.announce(encode({ method, ...(params && { params }) }));
  }

  close(reason: Error): void {
    this.inputRequests.close();
    this.subscriptions.close();
    this.#ending.abort(reason);
  }
}

/** Drops a log message below `logLevel`, and every log message if there is no level. */
export function sendNotification(send: Send, method: string, params: JsonObject, logLevel: string | undefined): void {
  const isLog = method === 'notifications/message';
  const isWanted = logLevel !== undefined && LOG_LEVELS.indexOf(String(params.level)) >= LOG_LEVELS.indexOf(logLevel);
  if (!isLog || isWanted) send(encode({ method, params }), isLog || method === 'notifications/progress');
}
