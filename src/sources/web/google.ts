import { hitsIn, lineAt, type Provider } from './provider.js';

const FIXES: Record<number, string> = {
  400: 'Check search.apiKey and search.engineId.',
  403: 'This key has no access to the Custom Search JSON API.',
  429: 'The quota is used up. Wait, or raise it.',
};

const CLOSING =
  'Google has closed this API to new customers and announced its end for 2027-01-01: ' +
  'set search.provider to searxng, brave or tavily instead.';

export const google: Provider = {
  label: 'Google',
  baseUrl: 'https://customsearch.googleapis.com',
  path: '/customsearch/v1',
  lastRank: 100,
  async search({ query, num, start }, ask, { apiKey = '', engineId = '' }) {
    const reply = await ask({ query: { key: apiKey, cx: engineId, q: query, num, start } });
    const hits = hitsIn(reply.items, 'link', 'snippet').slice(0, num);
    return { hits, total: Number(lineAt(reply, 'searchInformation', 'totalResults')) || hits.length };
  },
  explain: (status, reply) => ({
    said: lineAt(reply, 'error', 'message'),
    fix: status < 400 ? undefined : `${FIXES[status] ?? ''} ${CLOSING}`.trim(),
  }),
};
