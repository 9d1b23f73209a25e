// JSON-RPC messages, and how toolpier writes its own.

import type { RpcError } from '../../core/errors.js';
import { type ExactNumber, isJsonNumber, stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LEGACY_VERSIONS } from './protocol.js';

export type RequestId = string | number | ExactNumber;

/** A request, a notification (no `id`) or a response (no `method`). */
export interface Message {
  id?: RequestId;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

/** One line or body that has been checked. Only legacy versions have batches. */
export type Batch = Message | Message[];

/** How much a client may leave unread before it loses progress and log messages. */
export const MAX_UNREAD_BYTES = 1 << 20;

export interface Reply {
  json: string;
  errorCode?: number;
}

/** Sends one message towards the client, and says whether there was a way. A slow reader may lose a dispensable one. */
export type Send = (json: string, isDispensable?: boolean) => boolean;

/** The commonest message has no envelope to check, and the SDK's schemas would be a tenth of its whole cost. */
export function isPlainLegacyMessage(body: unknown, version?: string): body is Message {
  if (!isJsonObject(body)) return false;
  const { jsonrpc, id = 0, method, params = {} } = body;
  return (
    jsonrpc === '2.0' &&
    typeof method === 'string' &&
    (typeof id === 'string' || Number.isSafeInteger(id)) &&
    isJsonObject(params) &&
    params._meta === undefined &&
    (version === undefined || LEGACY_VERSIONS.includes(version))
  );
}

export function encode(message: Message): string {
  return stringifyExact({ jsonrpc: '2.0', ...message });
}

/** Adds to a message's `_meta`, whose own keys come first. */
export function withMeta(message: Message, meta: JsonObject): Message {
  const own = isJsonObject(message.params?._meta) ? message.params._meta : {};
  return { ...message, params: { ...message.params, _meta: { ...meta, ...own } } };
}

export function errorReply(id: RequestId | null, { code, message, data }: RpcError): Reply {
  return { json: stringifyExact({ jsonrpc: '2.0', id, error: { code, message, data } }), errorCode: code };
}

/** The id that a refusal of `body` should carry. */
export function requestIdOf(body: unknown): RequestId | null {
  if (!isJsonObject(body) || !('method' in body)) return null;
  return typeof body.id === 'string' || isJsonNumber(body.id) ? body.id : null;
}
