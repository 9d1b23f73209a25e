import { randomUUID } from 'node:crypto';
import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { INPUT_REQUEST_METHODS } from './client-capabilities.js';

/** Puts one of a 2026-07-28 server's `inputRequests` to the client of a call. */
export function askClient(
  inputRequest: unknown,
  context: CallContext | undefined,
  signal = context?.signal,
): Promise<JsonObject> {
  const { method, params } = isJsonObject(inputRequest) ? inputRequest : ({} as JsonObject);
  if (typeof method !== 'string' || !INPUT_REQUEST_METHODS.has(method)) {
    throw new ToolError('The server asked for a kind of input that MCP does not have.');
  }
  if (!context?.client)
    throw new ToolError(`The server needs an answer (${method}), which only an MCP client can give.`);
  const given = isJsonObject(params) ? params : {};
  // The legacy versions require an id that 2026-07-28 dropped.
  const asked = given.mode === 'url' ? { elicitationId: randomUUID(), ...given } : given;
  return context.client.requestInput(method, asked, signal);
}
