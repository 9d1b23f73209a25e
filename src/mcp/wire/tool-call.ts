import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';

/** Reads `{name, arguments}`, which MCP and the REST dialect share. */
export function toolCallOf(params: unknown): { name: string; arguments: JsonObject } {
  if (!isJsonObject(params) || typeof params.name !== 'string') {
    throw new RpcError(INVALID_PARAMS, 'A call needs the name of a tool: {"name": "...", "arguments": {...}}.');
  }
  const args = params.arguments ?? {};
  if (!isJsonObject(args)) {
    throw new RpcError(INVALID_PARAMS, '"arguments" must be a JSON object, with one key for each argument.');
  }
  return { name: params.name, arguments: args };
}
