import * as z from 'zod';
import type { Caller } from '../../core/caller.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import { didYouMean } from '../../core/nearest.js';
import type { Tool } from '../../core/tool.js';
import { listWithRest } from '../../core/wording.js';
import type { CatalogEntry } from '../catalog.js';
import { hitOf, wholeHitOf } from './hits.js';
import { describeSources, fewSourceNames, sourceNames } from './sources.js';

export const CALL_TOOL = 'call_tool';
export const SEARCH_TOOLS = 'search_tools';
const NAMES_SHOWN = 50;

export interface SearchOptions {
  readonly limit?: number;
  /** The name of the only source to search. */
  readonly source?: string | undefined;
}

export interface Searchable {
  search(query: string, caller: Caller, options: SearchOptions): Promise<CatalogEntry[]>;
  reachable(caller: Caller): CatalogEntry[];
}

export function searchTool(viewOf: () => Searchable): Tool {
  return defineTool({
    name: SEARCH_TOOLS,
    description:
      'Find tools for a task, to run with call_tool. If none fits, try other words or one source. An exact name gives its whole schema, and no query lists the sources.',
    effect: 'read',
    openWorld: false,
    input: z.object({
      query: z.string().max(10_000).default('').describe('What you want to do'),
      source: z.string().max(200).optional(),
      limit: z.int().min(1).max(50).default(5),
    }),
    async run({ query, source, limit }, { caller }) {
      const view = viewOf();
      const hits = await view.search(query, caller, { limit, source });
      if (hits.length === 0) return withoutHits(query, source, view.reachable(caller));
      return hits.map((hit) => (hit.names.includes(query.trim()) ? wholeHitOf(hit) : hitOf(hit))).join('\n');
    },
  });
}

/** Says how to go on. A source that the caller may not use is answered like one that does not exist. */
function withoutHits(query: string, source: string | undefined, reachable: readonly CatalogEntry[]): string {
  if (reachable.length === 0) return 'No tool matches, as there are none that you may use.';
  const sources = `The sources are:\n${describeSources(reachable)}`;
  if (!source) {
    const advice =
      'No tool matches. Try an action and its object, such as "list issues", or give a source and no query.';
    return query.trim() ? `${advice} ${sources}` : sources;
  }
  const own = reachable.filter((entry) => entry.source.name === source);
  if (own.length === 0) {
    const hint = didYouMean(source, sourceNames(reachable));
    throw new ToolError(`There is no source ${JSON.stringify(source)}.${hint} ${sources}`, 'invalid');
  }
  const names = own.map(({ name }) => name);
  const tools = `The tools of ${source} are: ${listWithRest(names, NAMES_SHOWN)}`;
  return query.trim() ? `No tool of ${source} matches. Try other words, or leave out the source. ${tools}` : tools;
}

/** Some clients show a model no instructions, so the tool itself names the sources. */
export function withSources(entry: CatalogEntry, reachable: readonly CatalogEntry[]): CatalogEntry {
  return { ...entry, definition: { ...entry.definition, description: describedWithSources(entry.tool, reachable) } };
}

export function describedWithSources({ description }: Tool, reachable: readonly CatalogEntry[]): string {
  return reachable.length === 0 ? description : `${description} Sources: ${fewSourceNames(reachable)}.`;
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
