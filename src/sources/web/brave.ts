import { hitsIn, lineAt, type Provider, valueAt } from './provider.js';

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
    // Brave's `offset` counts pages, not results.
    const offset = Math.floor(from / count);
    const reply = await ask({
      query: { q: query, count, offset, text_decorations: 'false' },
      headers: { 'x-subscription-token': apiKey },
    });
    const page = hitsIn(valueAt(reply, 'web', 'results'), 'url', 'description');
    return { hits: page.slice(from - offset * count, to - offset * count) };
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

/** Each request is billed and rate-limited, so one page must hold the whole range. Some size does, for any ten results. */
function pageSizeFor(from: number, to: number): number {
  for (let size = to - from; size < MAX_PAGE_SIZE; size++) {
    const page = Math.floor(from / size);
    if (page < MAX_PAGES && to <= (page + 1) * size) return size;
  }
  return MAX_PAGE_SIZE;
}
