import type { ServerSettings } from '../../config/settings.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ContentBlock, ToolResult } from '../../core/result.js';
import type { Effect, Tool } from '../../core/tool.js';
import { parameterHeaders } from '../../mcp/wire/parameter-headers.js';
import type { Definition } from './lists/inventory.js';
import type { Upstream } from './upstream.js';

/** A tool that its server runs, and whose arguments its server checks. */
export function relayedTool(definition: Definition, server: ServerSettings, upstream: Upstream): Tool {
  const { name, description } = definition;
  const inputSchema = isJsonObject(definition.inputSchema) ? definition.inputSchema : { type: 'object' };

  const headersFor = parameterHeaders(inputSchema);
  return {
    name,
    description: typeof description === 'string' ? description : '',
    effect: server.trustHints ? claimedEffect(definition.annotations) : 'destructive',
    inputSchema,
    relayed: definition,
    validate: (args) => args,
    withheld: upstream.whyWithheld(name),
    run(args, context) {
      const params = { name, arguments: args };
      const { timeoutMs } = server;
      return upstream
        .send({ method: 'tools/call', params, timeoutMs, context, headers: headersFor(args) })
        .then(asToolResult);
    },
  };
}

function claimedEffect(hints: unknown): Effect {
  if (!isJsonObject(hints)) return 'destructive';
  if (hints.readOnlyHint === true) return 'read';
  return hints.destructiveHint === false ? 'write' : 'destructive';
}

/** Some servers leave `content` out beside `structuredContent`, and Go writes an empty list as null. */
function asToolResult(result: JsonObject): ToolResult {
  if (result.resultType === 'input_required') return result as ToolResult;
  const content = Array.isArray(result.content) ? result.content.filter(isJsonObject) : [];
  return { ...result, content: content as ContentBlock[] };
}
