import { messageOf } from '../../../core/errors.js';
import { type ToolResult, textResult } from '../../../core/result.js';
import { tokensOf } from '../../../gateway/list-cost.js';
import { toolCallOf } from '../../../mcp/wire/tool-call.js';
import { queryOf } from '../../http/exchange.js';
import { bodyOf, type ConsoleContext, type Endpoint } from '../endpoint.js';
import type { ToolView } from '../shapes/tools.js';

export function toolEndpoints({ app, caller }: ConsoleContext): Record<'tools' | 'call', Endpoint> {
  return {
    async tools(exchange): Promise<ToolView[]> {
      const query = queryOf(exchange).get('query')?.trim();
      const { view } = app.gateway;
      const all = view.reachable(caller);
      // A person also types part of a name, which the index does not find.
      const entries = query
        ? new Set([...all.filter(({ name }) => name.includes(query)), ...(await view.search(query, caller))])
        : all;
      return [...entries].map((entry) => ({
        name: entry.name,
        source: entry.source.name,
        description: entry.tool.description,
        effect: entry.tool.effect,
        needsApproval: view.profileOf(caller).decide(entry).verdict === 'ask',
        tokens: tokensOf([entry]),
        inputSchema: entry.definition.inputSchema,
      }));
    },

    async call(exchange): Promise<ToolResult> {
      const body = await bodyOf(exchange);
      const controller = new AbortController();
      exchange.onInterrupt((reason) => controller.abort(reason));
      return app.gateway
        .callTool(caller, toolCallOf(body), { signal: controller.signal })
        .catch((error: unknown) => textResult(messageOf(error), true));
    },
  };
}
