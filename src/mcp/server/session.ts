import { setMaxListeners } from 'node:events';
import type { ClientSession } from '../../core/client.js';
import type { JsonObject } from '../../core/json.js';
import { encode, type Send } from '../wire/messages.js';
import { assertDeclared } from './capabilities.js';
import { isWanted } from './logging.js';
import type { Peer } from './request.js';
import { Subscriptions } from './subscriptions.js';

/** A transport's way to its client outside any request. */
export interface Outlet {
  readonly id: string;
  readonly send: Send;
  /** Sends now, or as soon as there is a way. */
  announce(json: string): void;
}

/** A client between its requests. One of 2026-07-28 takes nothing then, so it counts as having declared nothing. */
export class McpSession implements ClientSession {
  readonly id: string;
  readonly #ending = new AbortController();
  readonly closed: AbortSignal = this.#ending.signal;
  readonly subscriptions = new Subscriptions((update) => this.announce('notifications/resources/updated', update));

  constructor(
    private readonly peer: Peer,
    private readonly outlet: Outlet,
  ) {
    this.id = outlet.id;
    // Every upstream and every open question may listen.
    setMaxListeners(0, this.closed);
  }

  get capabilities(): JsonObject {
    return this.peer.capabilities ?? {};
  }

  async requestInput(method: string, params: JsonObject, signal: AbortSignal = this.closed): Promise<JsonObject> {
    assertDeclared(this.capabilities, method, params, 'older');
    return this.peer.questions.requestInput(method, params, this.outlet.send, signal);
  }

  notify(method: string, params: JsonObject): void {
    if (!this.peer.greeted || this.closed.aborted) return;
    if (isWanted(method, params, this.peer.logLevel)) this.outlet.send(encode({ method, params }));
  }

  /** Tells of a change, which the client must hear of even if it has no stream open now. */
  announce(method: string, params?: JsonObject): void {
    this.outlet.announce(encode({ method, ...(params && { params }) }));
  }

  close(reason: Error): void {
    this.subscriptions.close();
    this.#ending.abort(reason);
  }
}
