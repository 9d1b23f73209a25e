import { overStdio } from '../support/clients.js';

export const KEY = 'key/with+signs-123';

/**
 * Serves toolpier over a provider that is mocked on loopback. `answer({pathname, query, headers, body}, response)` returns
 * a reply, or `[status, reply, headers]`, or nothing if it answers by itself. `web.requests` is what the mock got.
 */
export async function searchWith(box, provider, answer, spell = (url) => url) {
  const requests = [];
  const base = await box.mockServer(({ url, method, headers }, response, text) => {
    const { pathname, searchParams } = new URL(url, base);
    const request = {
      method,
      pathname,
      headers,
      query: Object.fromEntries(searchParams),
      body: text && JSON.parse(text),
    };
    requests.push(request);
    const answered = answer(request, response);
    if (answered === undefined) return;
    const [status, reply, replyHeaders] = Array.isArray(answered) ? answered : [200, answered];
    response.writeHead(status, replyHeaders).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  });
  const search = { provider, url: spell(base) };
  if (provider !== 'searxng') search.apiKey = KEY;
  if (provider === 'google') search.engineId = 'engine1';
  return Object.assign(await overStdio(box, ['serve', ...box.config({ search })]), { requests });
}

export const range = (first, count) => Array.from({ length: Math.max(0, count) }, (_, index) => first + index);

/** Results whose titles give their ranks, under a provider's own keys. */
export const results = (first, count, urlKey, snippetKey) =>
  range(first, count).map((n) => ({ title: `Page ${n}`, [urlKey]: `https://example.test/${n}`, [snippetKey]: 'Text' }));

/** The ranks of the results that are numbered as their titles say. */
export const ranksIn = (text) => [...text.matchAll(/^(\d+)\. Page \1$/gm)].map((match) => Number(match[1]));
