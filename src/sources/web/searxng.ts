import { ToolError } from '../../core/errors.js';
import { type Hit, hitsIn, lineAt, type Provider } from './provider.js';

const MAX_PAGES = 10;
const FIXES: Record<number, string> = {
  401: 'It wants a login: put user:password@ in search.url.',
  403: 'JSON is off by default: add json to search.formats in its settings.yml.',
  429:
    'Its limiter turns programs away, so waiting may not help. ' +
    "Add toolpier's address to pass_ip in its limiter.toml, or set server.limiter to false in its settings.yml.",
};

export const searxng: Provider = {
  label: 'SearXNG',
  path: '/search',
  lastRank: 200,
  async search({ query, num, start }, ask) {
    if (/(^|\s)!!\S/.test(query)) {
      throw new ToolError('SearXNG reads "!!word" as a jump to another site. Remove the "!!".', 'invalid');
    }
    // Pages have no fixed size and may repeat a result, so a rank is only found by counting from the first.
    const byUrl = new Map<string, Hit>();
    const failed = new Set<string>();
    const last = start - 1 + num;
    let more = true;
    const wanted = (): Hit[] => [...byUrl.values()].slice(start - 1, last);
    try {
      for (let pageno = 1; more && byUrl.size < last && pageno <= MAX_PAGES; pageno++) {
        const reply = await ask({ query: { q: query, format: 'json', pageno } });
        const fresh = hitsIn(reply.results, 'url', 'content').filter(({ url }) => !byUrl.has(url));
        for (const hit of fresh) byUrl.set(hit.url, hit);
        for (const engine of failedEngines(reply.unresponsive_engines)) failed.add(engine);
        more = fresh.length > 0;
      }
    } catch (error) {
      if (wanted().length === 0 || !(error instanceof ToolError)) throw error;
      return { hits: wanted(), note: `There may be more results, but the next page failed. ${error.message}` };
    }
    const failures = failed.size > 0 ? `These engines of SearXNG failed: ${[...failed].join(', ')}.` : undefined;
    if (failures && byUrl.size === 0) throw new ToolError(`${failures} Try again later.`, 'unavailable');
    const cutShort = more && byUrl.size < last;
    return {
      hits: wanted(),
      note: cutShort ? `Only ${MAX_PAGES} pages of SearXNG are read, and they end at result ${byUrl.size}.` : failures,
    };
  },
  explain: (status, reply) => ({ said: lineAt(reply, 'error'), fix: FIXES[status] }),
};

/** The reply lists `[name, reason]` pairs. */
function failedEngines(list: unknown): string[] {
  return Array.isArray(list) ? list.map((entry) => (Array.isArray(entry) ? `${entry[0]} (${entry[1]})` : entry)) : [];
}
