import * as z from 'zod';
import type { Caller } from '../../core/caller.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { Tool } from '../../core/tool.js';
import type { CatalogEntry } from '../catalog.js';
import { hitOf, wholeHitOf } from './hits.js';

export const CALL_TOOL = 'call_tool';
export const SEARCH_TOOLS = 'search_tools';

export function searchTool(search: (query: string, caller: Caller) => Promise<CatalogEntry[]>): Tool {
  return defineTool({
    name: SEARCH_TOOLS,
    description: 'Find tools for a task, to run with call_tool. Search for an exact name to get its whole schema.',
    effect: 'read',
    openWorld: false,
    input: z.object({
      query: z.string().max(10_000).describe('What you want to do'),
      limit: z.int().min(1).max(50).default(5),
    }),
    async run({ query, limit }, { caller }) {
      const hits = (await search(query, caller)).slice(0, limit);
      return (
        hits.map((hit) => (hit.names.includes(query.trim()) ? wholeHitOf(hit) : hitOf(hit))).join('\n') ||
        'No tool matches. Try other words.'
      );
    },
  });
}

/** It only checks its arguments: the gateway makes the call that they name. */
export const callTool = defineTool({
  name: CALL_TOOL,
  description: 'Run a tool that search_tools found.',
  effect: 'read',
  input: z.object({ name: z.string(), arguments: z.looseObject({}).default({}) }),
  run() {
    throw new ToolError('call_tool cannot call itself. Name another tool.', 'invalid');
  },
});

/** A client decides by hints whether to ask its user, so `call_tool` has the worst of what it can reach. */
export function worstHints(reachable: readonly CatalogEntry[]): Record<string, boolean> {
  const tools = reachable.map(({ tool }) => tool);
  return {
    readOnlyHint: tools.every(({ effect }) => effect === 'read'),
    destructiveHint: tools.some(({ effect }) => effect === 'destructive'),
    idempotentHint: tools.every(({ effect, idempotent }) => idempotent ?? effect === 'read'),
    openWorldHint: tools.some(({ openWorld }) => openWorld !== false),
  };
}
