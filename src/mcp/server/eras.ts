// Gives what a source of either era returned or threw the form that the client's era has.

import type { ToolDefinition } from '../../core/endpoint.js';
import { INVALID_PARAMS, RpcError, ToolError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { INTERNAL_ERROR, SERVER_INFO_META_KEY } from '../wire/protocol.js';
import type { McpRequest } from './request.js';

const RESOURCE_NOT_FOUND = -32002;
const URL_ELICITATION_REQUIRED = -32042;

const SERVER_INFO = { [SERVER_INFO_META_KEY]: identity };

const RETIRED_CODES = new Map([
  [RESOURCE_NOT_FOUND, INVALID_PARAMS],
  [URL_ELICITATION_REQUIRED, INTERNAL_ERROR],
]);

export function modernResult(result: JsonObject, cacheable: boolean): JsonObject {
  return {
    resultType: 'complete',
    ...(cacheable && result.resultType !== 'input_required' && { ttlMs: 0, cacheScope: 'private' }),
    ...result,
    _meta: isJsonObject(result._meta) ? { ...result._meta, ...SERVER_INFO } : SERVER_INFO,
  };
}

export function modernError(error: unknown): unknown {
  if (!(error instanceof RpcError)) return error;
  const code = RETIRED_CODES.get(error.code);
  return code === undefined ? error : new RpcError(code, error.message, error.data);
}

/** An older server fails a request that it wants again once the user has visited some pages. Here those are questions. */
export async function withPagesVisited(
  request: McpRequest,
  handle: (request: McpRequest) => JsonObject | Promise<JsonObject>,
): Promise<JsonObject> {
  try {
    return await handle(request);
  } catch (error) {
    const pages = pagesToVisit(error);
    if (pages.length === 0) throw error;
    const answers = await Promise.all(
      pages.map((page) => request.origin.client.requestInput('elicitation/create', page)),
    );
    if (answers.every(({ action }) => action === 'accept')) return withPagesVisited(request, handle);
    throw new ToolError('The server needs the user to visit a web page first, and the user did not agree to.');
  }
}

export function olderResult(result: JsonObject): JsonObject {
  const { resultType, ttlMs: _ttl, cacheScope: _scope, ...older } = result;
  if (resultType === 'input_required') {
    throw new ToolError('The server asked for input in a way that only a client of MCP 2026-07-28 can answer.');
  }
  const { structuredContent: value, content } = older;
  if (value === undefined || isJsonObject(value)) return resultType === undefined ? result : older;
  // Older clients refuse a result whose structured content is not an object.
  const { structuredContent: _value, ...plain } = older;
  const hasContent = Array.isArray(content) && content.length > 0;
  return hasContent ? plain : { ...plain, content: [{ type: 'text', text: JSON.stringify(value) }] };
}

/** Older clients refuse the whole list if one output schema is not that of an object. */
export function olderListing(tool: ToolDefinition): ToolDefinition {
  if (!isJsonObject(tool.outputSchema) || tool.outputSchema.type === 'object') return tool;
  const { outputSchema: _schema, ...older } = tool;
  return older;
}

function pagesToVisit(error: unknown): JsonObject[] {
  if (!(error instanceof RpcError) || error.code !== URL_ELICITATION_REQUIRED || !isJsonObject(error.data)) return [];
  return Array.isArray(error.data.elicitations) ? error.data.elicitations.filter(isJsonObject) : [];
}
