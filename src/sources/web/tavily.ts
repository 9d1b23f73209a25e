import { hitsIn, lineAt, type Provider } from './provider.js';

const FIXES: Record<number, string> = {
  401: 'Check search.apiKey.',
  432: "The plan's limit is reached. Raise it in the Tavily account.",
  433: 'The pay-as-you-go limit is reached. Raise it in the Tavily account.',
};

export const tavily: Provider = {
  label: 'Tavily',
  baseUrl: 'https://api.tavily.com',
  path: '/search',
  lastRank: 20,
  async search({ query, num, start }, ask, { apiKey }) {
    // There is no paging: ask for everything up to the last result that is wanted.
    const last = start - 1 + num;
    const reply = await ask({ body: { query, max_results: last }, headers: { authorization: `Bearer ${apiKey}` } });
    return { hits: hitsIn(reply.results, 'url', 'content').slice(start - 1, last) };
  },
  explain: (status, reply) => ({ said: lineAt(reply, 'detail', 'error'), fix: FIXES[status] }),
};
