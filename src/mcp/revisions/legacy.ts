import { ToolError } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { LEGACY_VERSIONS, MODERN_VERSION } from '../wire/protocol.js';
import type { Revision } from './revision.js';

/** The protocol versions that begin with `initialize`. */
export const legacy: Revision = {
  versions: LEGACY_VERSIONS,
  isStateless: false,
  adaptResult(result, { name }) {
    if (name === 'tools/list') return { tools: (result.tools as JsonObject[]).map(withObjectOutputOnly) };
    const { resultType, ttlMs: _ttlMs, cacheScope: _cacheScope, ...fields } = result;
    if (resultType === 'input_required') {
      throw new ToolError(`The server asked for input in a way that only a client of MCP ${MODERN_VERSION} supports.`);
    }
    return withObjectContentOnly(resultType === undefined ? result : fields);
  },
  adaptError: (error) => error,
  missingCapability: (message) => new ToolError(message),
};

/** Legacy clients refuse a result whose structured content is not an object. */
function withObjectContentOnly(result: JsonObject): JsonObject {
  if (result.structuredContent === undefined || isJsonObject(result.structuredContent)) return result;
  const { structuredContent, ...plain } = result;
  if (Array.isArray(plain.content) && plain.content.length > 0) return plain;
  return { ...plain, content: [{ type: 'text', text: stringifyExact(structuredContent) }] };
}

/** Legacy clients refuse the whole list if one output schema is not that of an object. */
function withObjectOutputOnly(tool: JsonObject): JsonObject {
  const { outputSchema, ...plain } = tool;
  return isJsonObject(outputSchema) && outputSchema.type !== 'object' ? plain : tool;
}
