// JSON-RPC messages, and how ours are written.

import { messageOf, RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { log } from '../../system/log.js';
import { redact } from '../../system/redactor.js';
import { INTERNAL_ERROR, LEGACY_VERSIONS } from './protocol.js';

/** `older` is every revision that begins with `initialize`. */
export type Era = 'older' | 'modern';

export type RequestId = string | number;

/** A request, a notification (no `id`) or the answer to a question of ours (no `method`). */
export interface Message {
  id?: RequestId;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

/** One line or body, checked. Only the older era has batches. */
export interface Inbound {
  era: Era;
  body: Message | Message[];
  /** The trace context in its HTTP headers. */
  trace?: JsonObject | undefined;
}

/** How much a client may leave unread before it loses progress and log messages. */
export const MAX_UNREAD_BYTES = 1 << 20;

export interface Reply {
  json: string;
  errorCode?: number;
}

/** Sends one message towards the client, and says whether there was a way. */
export type Send = (json: string) => boolean;

/** The commonest message. It has no envelope to check, and the SDK's schemas would be a tenth of its whole cost. */
export function isPlainOlder(body: unknown, revision?: string): body is Message {
  if (!isJsonObject(body)) return false;
  const { jsonrpc, id = 0, method, params = {} } = body;
  return (
    jsonrpc === '2.0' &&
    typeof method === 'string' &&
    (typeof id === 'string' || Number.isSafeInteger(id)) &&
    isJsonObject(params) &&
    params._meta === undefined &&
    (revision === undefined || LEGACY_VERSIONS.includes(revision))
  );
}

export function encode(message: Message): string {
  return JSON.stringify({ jsonrpc: '2.0', ...message });
}

/** Of a message from `encode`: whether the client can do without it. */
export const isDispensable = (json: string): boolean =>
  /^\{"jsonrpc":"2\.0","method":"notifications\/(progress|message)"/.test(json);

/** What the message's own `_meta` says comes first. */
export function withMeta(message: Message, meta: JsonObject): Message {
  const own = message.params?._meta;
  return { ...message, params: { ...message.params, _meta: { ...meta, ...(isJsonObject(own) && own) } } };
}

export function errorReply(id: RequestId | null, error: unknown): Reply {
  const { code, message, data } = error instanceof RpcError ? error : unforeseen(error);
  return { json: JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } }), errorCode: code };
}

/** The id that a refusal of `body` should carry. */
export function requestIdOf(body: unknown): RequestId | null {
  if (!isJsonObject(body) || !('method' in body)) return null;
  return typeof body.id === 'string' || typeof body.id === 'number' ? body.id : null;
}

function unforeseen(error: unknown): RpcError {
  log.warn(`a request failed: ${messageOf(error)}`);
  return new RpcError(INTERNAL_ERROR, redact(messageOf(error)));
}
