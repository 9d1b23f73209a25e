import type { ServerSettings } from '../../config/settings.js';
import { RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ContentBlock, ToolResult } from '../../core/result.js';
import type { Effect, Tool } from '../../core/tool.js';
import { parameterHeaders } from '../../mcp/wire/parameter-headers.js';
import { HEADER_MISMATCH } from '../../mcp/wire/protocol.js';
import type { Definition } from './lists/inventory.js';
import type { Upstream } from './upstream.js';

const EFFECTS: readonly Effect[] = ['read', 'write', 'destructive'];

/** A tool that its server runs, and whose arguments its server checks. */
export function relayedTool(definition: Definition, server: ServerSettings, upstream: Upstream): Tool {
  const { name, description } = definition;
  const inputSchema = isJsonObject(definition.inputSchema) ? definition.inputSchema : { type: 'object' };
  const taskSupport = isJsonObject(definition.execution) ? definition.execution.taskSupport : undefined;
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
    keepsSchemas: server.repairSchemas === false,
    validate: (args) => args,
    withheld: upstream.whyWithheld(name),
    run(args, context) {
      const params = { name, arguments: args };
      const { timeoutMs, totalTimeoutMs } = server;
      const send = (headers: ReturnType<typeof headersFor>): Promise<JsonObject> => {
        const request = { method: 'tools/call', params, timeoutMs, totalTimeoutMs, context, headers, taskSupport };
        return upstream.send(request, server.pin || server.trustHints ? confirm : undefined);
      };
      return send(headersFor(args)).then(asToolResult, async (error: unknown) => {
        if (!isHeaderMismatch(error)) throw error;
        // The call has not run, and the tool may have come to mark other arguments as headers.
        await upstream.refresh('tools', { evenIfFresh: true });
        const schema = upstream.definitions.find((tool) => tool.name === name)?.inputSchema;
        if (!isJsonObject(schema)) return refuseMismatch(error);
        return send(parameterHeaders(schema)(args)).then(asToolResult, refuseMismatch);
      });
    },
  };
}

function isHeaderMismatch(error: unknown): error is RpcError {
  return error instanceof RpcError && error.code === HEADER_MISMATCH;
}

/** With that code, the client would look for the fault in its own headers. */
function refuseMismatch(error: unknown): never {
  if (!isHeaderMismatch(error)) throw error;
  throw new ToolError(
    `The server refused the call's headers, also after its tools were listed again: ${error.message}`,
  );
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
