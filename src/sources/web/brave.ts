import { foundBefore, type Hit, hitsIn, lineAt, type Provider, valueAt } from './provider.js';

const MAX_PAGE_SIZE = 20;
const MAX_PAGES = 10;

export const brave: Provider = {
  label: 'Brave Search',
  baseUrl: 'https://api.search.brave.com',
  path: '/res/v1/web/search',
  lastRank: MAX_PAGE_SIZE * MAX_PAGES,
  async search({ query, num, start }, ask, { apiKey = '' }) {
    const [from, to] = [start - 1, start - 1 + num];
    const count = pageSizeFor(from, to);
    const hits: Hit[] = [];
    try {
      // Brave's `offset` counts pages, not results.
      for (let offset = Math.floor(from / count); offset * count < to; offset++) {
        const reply = await ask({
          query: { q: query, count, offset, text_decorations: 'false' },
          headers: { 'x-subscription-token': apiKey },
        });
        const page = hitsIn(valueAt(reply, 'web', 'results'), 'url', 'description');
        hits.push(...page.slice(Math.max(0, from - offset * count), to - offset * count));
        if (!(valueAt(reply, 'query', 'more_results_available') ?? page.length >= count)) break;
      }
    } catch (error) {
      return foundBefore(error, hits);
    }
    return { hits };
  },
  explain: (status, reply) => ({
    said: lineAt(reply, 'error', 'detail'),
    fix: fixFor(status, lineAt(reply, 'error', 'code')),
  }),
};

function fixFor(status: number, code: string): string | undefined {
  // A month's quota is refused with the same status as a second's.
  if (status === 402 || /QUOTA|USAGE/.test(code)) return "The plan's quota is used up. Raise it in the Brave account.";
  return [401, 403, 422].includes(status) ? 'Check search.apiKey, and that the query is not too long.' : undefined;
}

/** Each request is billed and rate-limited, so prefer a size at which one page holds the whole range. */
function pageSizeFor(from: number, to: number): number {
  for (let size = to - from; size < MAX_PAGE_SIZE; size++) {
    const page = Math.floor(from / size);
    if (page < MAX_PAGES && to <= (page + 1) * size) return size;
  }
  return MAX_PAGE_SIZE;
}
