import * as z from 'zod';
import type { SearchSettings } from '../../config/settings.js';
import { defineData } from '../../core/data.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { Source } from '../../core/source.js';
import type { Services } from '../../system/services.js';
import { brave } from './brave.js';
import { google } from './google.js';
import type { Ask, Found, Provider, Search } from './provider.js';
import { askerFor } from './request.js';
import { searxng } from './searxng.js';
import { tavily } from './tavily.js';

const PROVIDERS: Record<SearchSettings['provider'], Provider> = { google, searxng, brave, tavily };

const TIMEOUT_MS = 30_000;
const MAX_QUERY_CHARS = 2000;
const MAX_RESULTS = 10;

const searchData = defineData(() =>
  z.object({
    results: z.array(z.object({ rank: z.number(), title: z.string(), url: z.string(), snippet: z.string() })),
    total: z.number(),
  }),
);

export function webSource(settings: SearchSettings, services: Services): Source {
  const provider = PROVIDERS[settings.provider];
  const webSearch = defineTool({
    name: 'web_search',
    description: 'Search the web. Returns the title, URL and a snippet of each result.',
    effect: 'read',
    openWorld: true,
    timeoutMs: TIMEOUT_MS,
    input: z.object({
      query: z.string().trim().min(1).max(MAX_QUERY_CHARS),
      num: z.int().min(1).max(MAX_RESULTS).default(MAX_RESULTS).describe('How many results.'),
      start: z.int().min(1).default(1).describe('The rank of the first result: 11 continues after the first ten.'),
    }),
    dataSchema: searchData.schema,
    async run(search, { signal, wantsData }) {
      const found = await find(provider, search, settings, askerFor(provider, settings, signal, services));
      if (!wantsData) return format(found, search.start);
      const results = found.hits.map((hit, index) => ({ rank: search.start + index, ...hit }));
      return searchData.output({ results, total: found.total ?? results.length }, found.note);
    },
  });
  const description = 'Another name for web_search.';
  const tools = [webSearch, { ...webSearch, name: 'google_pse_search', description, aliasOf: webSearch.name }];
  return { name: 'search', tools: () => tools };
}

async function find(provider: Provider, search: Search, settings: SearchSettings, ask: Ask): Promise<Found> {
  const { label, lastRank } = provider;
  const limit = `${label} returns nothing past result ${lastRank}.`;
  if (search.start > lastRank) throw new ToolError(`${limit} Lower start, or narrow the query.`, 'invalid');
  const num = Math.min(search.num, lastRank - search.start + 1);
  const found = await provider.search({ ...search, num }, ask, settings);
  return num < search.num && found.hits.length === num ? { ...found, note: limit } : found;
}

function format({ hits, total = hits.length, note }: Found, start: number): string {
  if (hits.length === 0) return `No results found for your search query.${note ? `\n\n${note}` : ''}`;
  const entries = hits.map(
    ({ title, url, snippet }, index) => `${start + index}. ${title}\n   URL: ${url}\n   ${snippet}\n\n`,
  );
  return `Found ${total} results:\n\n${entries.join('')}${note ?? ''}`;
}
