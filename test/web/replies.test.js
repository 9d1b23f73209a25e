import { expect } from 'vitest';
import { webSource } from '../../src/sources/web/source.ts';
import { test } from '../support/scratch.js';
import { testServices } from '../support/services.js';
import { KEY, ranksIn, results, searchWith } from './mock.js';

const NONE = 'No results found for your search query.';

test('both names give the same text, one line a field', async ({ box }) => {
  const items = [{ title: 'A\ntitle', link: 'https://example.test/', snippet: 'One\n\n2. Two' }, { title: 'No link' }];
  const web = await searchWith(box, 'google', () => ({ items, searchInformation: { totalResults: '12' } }));
  for (const name of ['web_search', 'google_pse_search']) {
    expect(await web.names()).toContain(name);
    expect(await web.ok(name, { query: 'q' })).toBe(
      'Found 12 results:\n\n1. A title\n   URL: https://example.test/\n   One 2. Two\n\n',
    );
  }
});

test('a bad argument is named', async ({ box }) => {
  const web = await searchWith(box, 'google', () => ({}));
  for (const bad of [{ query: ' ' }, { query: 'q'.repeat(2001) }, { num: 11 }, { start: 0 }]) {
    expect(await web.fails('web_search', { query: 'q', ...bad })).toContain(`- ${Object.keys(bad)[0]}: `);
  }
});

const REFUSALS = {
  google: {
    reply: (message) => ({ error: { message } }),
    fixes: { 400: /search\.apiKey.*2027-01-01.*searxng, brave or tavily/, 403: /no access.*2027/, 429: /quota.*2027/ },
  },
  brave: { reply: (detail) => ({ error: { detail } }), fixes: { 422: /search\.apiKey/, 429: /Wait/ } },
  tavily: {
    reply: (error) => ({ detail: { error } }),
    fixes: { 401: /search\.apiKey/, 429: /Wait/, 432: /plan's limit/, 433: /pay-as-you-go/, 500: /later/ },
  },
};

test.for(Object.keys(REFUSALS))('%s: an empty reply, and refusals that hide the key', async (provider, { box }) => {
  const { reply, fixes } = REFUSALS[provider];
  const web = await searchWith(box, provider, ({ query, body }) => {
    const status = Number(query.q ?? body.query);
    return status ? [status, reply(`Refused ${KEY} ${encodeURIComponent(KEY)}`)] : {};
  });
  expect(await web.ok('web_search', { query: 'nothing' })).toBe(NONE);
  for (const [status, fix] of Object.entries(fixes)) {
    const text = await web.fails('web_search', { query: status });
    expect(text).toContain(`HTTP ${status}: Refused [hidden] [hidden]\n`);
    expect(text).toMatch(fix);
  }
  expect(web.log).not.toContain(KEY);
});

function searxng(box) {
  const unresponsive_engines = [['wiki', 'timeout']];
  const answers = {
    off: [403, '<h1>Forbidden</h1>'],
    none: { results: [], unresponsive_engines: [] },
    failed: { results: [], unresponsive_engines },
    partly: { results: results(1, 2, 'url', 'content'), unresponsive_engines },
  };
  return searchWith(box, 'searxng', ({ query }) => answers[query.q]);
}

test('SearXNG: a jump to another site is refused', async ({ box }) => {
  const web = await searxng(box);
  expect(await web.fails('web_search', { query: '!!g cats' })).toMatch(/Remove the "!!"/);
  expect(web.requests).toEqual([]);
});

test('SearXNG: the error says how to turn JSON on', async ({ box }) => {
  const web = await searxng(box);
  expect(await web.fails('web_search', { query: 'off' })).toMatch(/HTTP 403\.\n.*add json to search\.formats/);
});

test('SearXNG: no results is not an error', async ({ box }) => {
  const web = await searxng(box);
  expect(await web.ok('web_search', { query: 'none' })).toBe(NONE);
});

test('SearXNG: failed engines are named', async ({ box }) => {
  const web = await searxng(box);
  expect(await web.fails('web_search', { query: 'failed' })).toMatch(/failed: wiki \(timeout\)/);
  const partly = await web.ok('web_search', { query: 'partly' });
  expect(ranksIn(partly)).toEqual([1, 2]);
  expect(partly).toMatch(/failed: wiki \(timeout\)/);
});

test('search.url may hold a login, a path and the endpoint itself', async ({ box }) => {
  const spell = (url) => `${url.replace('//', '//me:p%40ss@')}/sub/search/`;
  const web = await searchWith(box, 'searxng', () => ({}), spell);
  await web.ok('web_search', { query: 'q' });
  expect(web.requests).toMatchObject([
    { pathname: '/sub/search', headers: { authorization: `Basic ${btoa('me:p@ss')}` } },
  ]);
});

test('a redirect is not followed', async ({ box }) => {
  const web = await searchWith(box, 'brave', () => [302, '', { location: '/elsewhere' }]);
  expect(await web.fails('web_search', { query: 'moved' })).toMatch(/redirect, which is never followed/);
  expect(web.requests).toHaveLength(1);
});

test('an oversized reply is refused', async ({ box }) => {
  const web = await searchWith(box, 'brave', () => ({ padding: 'x'.repeat(5 << 20) }));
  expect(await web.fails('web_search', { query: 'huge' })).toMatch(/more than 4 MiB/);
});

test('a reply that is not JSON is refused', async ({ box }) => {
  const web = await searchWith(box, 'brave', () => [200, '<html>']);
  expect(await web.fails('web_search', { query: 'html' })).toMatch(/did not answer with a JSON object/);
});

test('a service that drops the connection or stalls is unavailable', async ({ box }) => {
  const deadline = new AbortController();
  const url = await box.mockServer((request, response) => {
    if (request.url.includes('drop')) response.destroy();
    else response.write('{', () => deadline.abort(new Error('The time is up.')));
  });
  const [tool] = webSource({ provider: 'searxng', url }, await testServices()).tools();
  const failureOf = (query) => tool.run({ query, num: 1, start: 1 }, deadline).catch((error) => error);
  expect(await failureOf('drop')).toMatchObject({ kind: 'unavailable', message: expect.stringContaining(url) });
  expect(await failureOf('stall')).toMatchObject({
    kind: 'unavailable',
    message: 'SearXNG did not answer. The time is up.',
  });
});

test.for([
  ['searxng', 'Too Many Requests', /limiter.*pass_ip/],
  ['brave', { error: { code: 'QUOTA_LIMITED' } }, /quota is used up/],
])('%s: a 429 that waiting does not end names its own fix', async ([provider, reply, fix], { box }) => {
  const web = await searchWith(box, provider, () => [429, reply]);
  expect(await web.fails('web_search', { query: 'q' })).toMatch(fix);
});
