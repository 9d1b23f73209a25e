import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { CatalogEntry } from '../../../gateway/catalog.js';
import { GET_SIGNATURES, RUN_CODE } from '../../../gateway/code/name.js';
import { tokensOf } from '../../../gateway/list-cost.js';
import { type Exchange, HttpError, queryOf } from '../../http/exchange.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { ToolDetails, ToolList, ToolRow, ToolView } from '../shapes/tools.js';

const ROW_DESCRIPTION_CHARS = 200;

export function toolEndpoints({ app, caller }: ConsoleContext): Record<'tools' | 'tool-list' | 'tool', Endpoint> {
  const { view } = app.gateway;

  const offered = (): CatalogEntry[] => [
    ...view.reachable(caller),
    ...view.listed(caller).filter(({ name }) => name === RUN_CODE || name === GET_SIGNATURES),
  ];

  async function found(exchange: Exchange): Promise<readonly CatalogEntry[]> {
    const query = queryOf(exchange).get('query')?.trim();
    const all = offered();
    if (!query) return all;
    // A person also types part of a name, which the index does not find.
    const part = query.toLowerCase();
    const named = all.filter(({ name }) => name.toLowerCase().includes(part));
    const whole = named.filter(({ name }) => name.length === part.length);
    return [...new Set([...whole, ...named, ...(await view.search(query, caller))])];
  }

  function rowOf(entry: CatalogEntry): ToolRow {
    const profile = view.profileOf(caller);
    const alwaysAsks = profile.decide(entry).verdict === 'ask';
    const rules = alwaysAsks ? [] : profile.argumentRulesOn(entry).filter(({ verdict }) => verdict === 'ask');
    return {
      name: entry.name,
      source: entry.source.name,
      description: entry.tool.description,
      effect: entry.tool.effect,
      needsApproval: alwaysAsks || rules.length > 0,
      asksOnlyBy: rules.length > 0 ? rules.map(({ text }) => text) : undefined,
    };
  }

  const viewOf = (entry: CatalogEntry): ToolView => ({
    ...rowOf(entry),
    tokens: tokensOf([entry]),
    inputSchema: entry.definition.inputSchema,
  });

  return {
    tools: async (exchange): Promise<ToolView[]> => (await found(exchange)).map(viewOf),

    async 'tool-list'(exchange): Promise<ToolList> {
      const entries = await found(exchange);
      const rows = entries
        .slice(0, Number(queryOf(exchange).get('limit') ?? Infinity))
        .map(rowOf)
        .map((row) => ({ ...row, description: row.description.slice(0, ROW_DESCRIPTION_CHARS) }));
      return { total: entries.length, rows };
    },

    tool(exchange): ToolDetails {
      const name = queryOf(exchange).get('name');
      const entry = offered().find((candidate) => candidate.name === name);
      if (!entry)
        throw new HttpError(404, `This profile has no tool "${name}" now. Choose another, or look at Sources.`);
      return { ...viewOf(entry), unlisted: unlistedOf(entry) };
    },
  };
}

function unlistedOf({ tool, definition }: CatalogEntry): JsonObject {
  const { properties } = tool.fullSchema?.() ?? {};
  if (!isJsonObject(properties)) return {};
  const listedOrFixed = { ...(definition.inputSchema.properties as JsonObject), ...tool.override?.arguments };
  return Object.fromEntries(Object.entries(properties).filter(([name]) => !Object.hasOwn(listedOrFixed, name)));
}
