import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { KEY, range, ranksIn, results, searchWith } from './mock.js';

// Each mock refuses what its service's documentation rules out.
const SERVICES = {
  google: {
    lastRank: 100,
    request: { method: 'GET', pathname: '/customsearch/v1', query: { key: KEY, cx: 'engine1', q: 'a&b é' } },
    answer: ({ query: { start, num } }) =>
      num > 10 || +start + +num > 101 ? [400, {}] : { items: results(+start, +num, 'link', 'snippet') },
  },
  brave: {
    lastRank: 200,
    request: {
      method: 'GET',
      pathname: '/res/v1/web/search',
      query: { q: 'a&b é', text_decorations: 'false' },
      headers: { 'x-subscription-token': KEY },
    },
    answer: ({ query: { offset, count } }) =>
      count > 20 || offset > 9
        ? [422, {}]
        : { web: { results: results(offset * count + 1, +count, 'url', 'description') } },
  },
  tavily: {
    lastRank: 20,
    request: {
      method: 'POST',
      pathname: '/search',
      body: { query: 'a&b é' },
      headers: { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' },
    },
    answer: ({ body }) =>
      body.max_results > 20 ? [400, {}] : { results: results(1, body.max_results, 'url', 'content') },
  },
  searxng: {
    lastRank: 200,
    request: { method: 'GET', pathname: '/search', query: { q: 'a&b é', format: 'json' } },
    // Each page repeats the last three results of the one before.
    answer: ({ query }) => ({ results: results((query.pageno - 1) * 23 + 1, 26, 'url', 'content') }),
  },
};

test.for(Object.keys(SERVICES))('%s returns the ranks that were asked for', async (provider, { box }) => {
  const { lastRank, request, answer } = SERVICES[provider];
  const web = await searchWith(box, provider, answer);
  expect(ranksIn(await web.ok('web_search', { query: 'a&b é' }))).toEqual(range(1, 10));
  expect(web.requests).toMatchObject([request]);

  const givesRanks = async (start, num) => {
    const text = await web.ok('web_search', { query: 'q', start, num });
    expect(ranksIn(text)).toEqual(range(start, Math.min(num, lastRank - start + 1)));
    expect(text.includes(`nothing past result ${lastRank}.`)).toBe(start + num - 1 > lastRank);
  };
  const [start, num] = [fc.integer({ min: 1, max: lastRank }), fc.integer({ min: 1, max: 10 })];
  const examples = [9, 8, 0, 22 % lastRank].map((before) => [lastRank - before, 10]);
  await fc.assert(fc.asyncProperty(start, num, givesRanks), { seed: 1, numRuns: 30, examples });
  expect(await web.fails('web_search', { query: 'q', start: lastRank + 1 })).toMatch(/nothing past result \d+\. Lower/);
});

test('Brave is asked once where one page can hold the range', async ({ box }) => {
  const web = await searchWith(box, 'brave', SERVICES.brave.answer);
  for (const start of [11, 15]) await web.ok('web_search', { query: 'q', start });
  expect(web.requests.map(({ query }) => [query.count, query.offset])).toEqual([
    ['10', '1'],
    ['12', '1'],
  ]);
});

test('SearXNG is read until its pages end or repeat, and for ten pages at most', async ({ box }) => {
  const web = await searchWith(box, 'searxng', ({ query }) => ({
    results: results(query.q === 'repeats' ? 1 : query.pageno * 2 - 1, 2, 'url', 'content'),
  }));
  expect(ranksIn(await web.ok('web_search', { query: 'repeats' }))).toEqual([1, 2]);
  expect(web.requests.splice(0)).toHaveLength(2);
  const text = await web.ok('web_search', { query: 'endless', start: 19 });
  expect(ranksIn(text)).toEqual([19, 20]);
  expect(text).toMatch(/Only 10 pages .* end at result 20/);
  expect(web.requests).toHaveLength(10);
});

test('SearXNG keeps the results that came before a page failed', async ({ box }) => {
  const web = await searchWith(box, 'searxng', ({ query }) =>
    query.pageno === '1' ? { results: results(1, 7, 'url', 'content') } : [429, {}],
  );
  const text = await web.ok('web_search', { query: 'q' });
  expect(ranksIn(text)).toEqual(range(1, 7));
  expect(text).toMatch(/the next page failed.*HTTP 429/);
  expect(await web.fails('web_search', { query: 'q', start: 8 })).toContain('HTTP 429');
});
