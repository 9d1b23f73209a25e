import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { McpRequest } from './request.js';

const LEVELS: readonly unknown[] = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

export function setLevel({ params: { level }, peer }: McpRequest): JsonObject {
  if (!LEVELS.includes(level)) throw new RpcError(INVALID_PARAMS, `"level" must be one of ${LEVELS.join(', ')}.`);
  peer.logLevel = String(level);
  return {};
}

/** False for a log message below `lowest`, and for every log message if there is no level. */
export function isWanted(method: string, params: JsonObject, lowest: string | undefined): boolean {
  if (method !== 'notifications/message') return true;
  return lowest !== undefined && LEVELS.indexOf(params.level) >= LEVELS.indexOf(lowest);
}
