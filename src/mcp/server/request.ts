// One request as a method's handler sees it, the same in both eras and on every transport.

import type { CallOrigin, Progress } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import type { RequestChannel } from '../../core/client.js';
import type { Endpoint } from '../../core/endpoint.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { type Era, encode, type RequestId, type Send } from '../wire/messages.js';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
  MODERN_VERSION,
  PROTOCOL_VERSION_META_KEY,
} from '../wire/protocol.js';
import { assertDeclared } from './capabilities.js';
import type { Questions } from './input-requests.js';
import { isWanted } from './logging.js';
import type { McpSession } from './session.js';
import type { SuspendedCalls } from './suspended-calls.js';

/** What lasts from one request of a client to the next. */
export interface Peer {
  readonly endpoint: Endpoint;
  readonly parked: SuspendedCalls;
  readonly caller: Caller;
  readonly session: McpSession | undefined;
  readonly questions: Questions;
  /** What an older client declared in `initialize`. Undefined until then. */
  capabilities: JsonObject | undefined;
  /** Whether `initialize` was answered. */
  greeted: boolean;
  /** What an older client chose with `logging/setLevel`. */
  logLevel: string;
}

export interface Arrival {
  id: RequestId;
  era: Era;
  method: string;
  params: JsonObject;
  controller: AbortController;
  send: Send;
}

export interface Origin extends CallOrigin {
  readonly signal: AbortSignal;
  readonly client: RequestChannel;
}

export interface McpRequest {
  readonly id: RequestId;
  readonly era: Era;
  readonly method: string;
  /** Without `_meta` and the fields of `retry`. */
  readonly params: JsonObject;
  /** What a 2026-07-28 client sends back after an `input_required` result. Not checked yet. */
  readonly retry: { inputResponses: unknown; requestState: unknown };
  readonly peer: Peer;
  readonly origin: Origin;
  /** Of the origin's signal. */
  readonly controller: AbortController;
}

export function openRequest(peer: Peer, arrival: Arrival): McpRequest {
  const { id, era, method, controller } = arrival;
  const { _meta, inputResponses, requestState, ...params } = arrival.params;
  const {
    progressToken,
    [CLIENT_CAPABILITIES_META_KEY]: declared,
    [CLIENT_INFO_META_KEY]: _info,
    [LOG_LEVEL_META_KEY]: level,
    [PROTOCOL_VERSION_META_KEY]: _revision,
    ...meta
  } = isJsonObject(_meta) ? _meta : {};
  const client =
    era === 'older'
      ? linkTo(peer, arrival, peer.capabilities, peer.logLevel)
      : linkTo(peer, arrival, declared, typeof level === 'string' ? level : undefined);
  const progress = (update: Progress) => client.notify('notifications/progress', { ...update, progressToken });
  const origin: Origin = {
    caller: peer.caller,
    signal: controller.signal,
    client,
    meta: Object.keys(meta).length > 0 ? meta : undefined,
    progress: progressToken === undefined ? undefined : progress,
  };
  return { id, era, method, params, retry: { inputResponses, requestState }, peer, origin, controller };
}

function linkTo(peer: Peer, arrival: Arrival, declared: unknown, logLevel: string | undefined): RequestChannel {
  const { era, send } = arrival;
  const { signal } = arrival.controller;
  const capabilities = isJsonObject(declared) ? declared : {};
  return {
    session: peer.session,
    capabilities,
    logLevel,
    round: undefined,
    isStateless: era === 'modern',
    async requestInput(method, params, until = signal) {
      assertDeclared(capabilities, method, params, era);
      if (era === 'older') return peer.questions.requestInput(method, params, send, until);
      throw new ToolError(`A client of MCP ${MODERN_VERSION} cannot be asked (${method}) during ${arrival.method}.`);
    },
    notify(method, params) {
      const lowest = era === 'older' ? peer.logLevel : logLevel;
      if (!signal.aborted && isWanted(method, params, lowest)) send(encode({ method, params }));
    },
  };
}
