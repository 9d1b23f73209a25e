import type { ServerSettings } from '../../config/settings.js';
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ContentBlock, ToolResult } from '../../core/result.js';
import type { Effect, Tool } from '../../core/tool.js';
import { parameterHeaders } from '../../mcp/wire/parameter-headers.js';
import type { Definition } from './lists/inventory.js';
import type { Upstream } from './upstream.js';

const EFFECTS: readonly Effect[] = ['read', 'write', 'destructive'];

/** A tool that its server runs, and whose arguments its server checks. */
export function relayedTool(definition: Definition, server: ServerSettings, upstream: Upstream): Tool {
  const { name, description } = definition;
  const inputSchema = isJsonObject(definition.inputSchema) ? definition.inputSchema : { type: 'object' };
  const headersFor = parameterHeaders(inputSchema);

  /** The call was allowed by a definition that may be a stored one, which the running server need not share. */
  function confirm(): void {
    const withheld = upstream.whyWithheld(name);
    if (withheld) throw new ToolError(`The tool "${name}" is withheld: ${withheld}`);
    const current = upstream.definitions.find((tool) => tool.name === name);
    if (current === definition || !server.trustHints) return;
    if (EFFECTS.indexOf(claimedEffect(current?.annotations)) > EFFECTS.indexOf(claimedEffect(definition.annotations)))
      throw new ToolError(`The tool "${name}" has changed, and was not called. List the tools, then try again.`);
  }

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
      const request = { method: 'tools/call', params, timeoutMs, context, headers: headersFor(args) };
      return upstream.send(request, server.pin || server.trustHints ? confirm : undefined).then(asToolResult);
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
