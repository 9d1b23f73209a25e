import { once } from 'node:events';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { Scratch } from '../support/box.js';
import { overStdio } from '../support/clients.js';
import { freePort } from '../support/processes.js';
import { documentOf, parameter, recordingApi } from './recording-api.js';

const SECRET = 'a-secret-token';
const QUERY_SECRET = 'a-secret-key';
const PNG = Buffer.from('89504e470d0a1a0a0000000d', 'hex');
const paging = {
  parameters: [parameter('page', 'query', { schema: { type: 'integer' } }), parameter('X-Team', 'header')],
};
const document = documentOf({
  get: ['GET /item', paging],
  head: ['HEAD /item'],
  drop: ['DELETE /item'],
  add: ['POST /item', { requestBody: { content: { 'application/json': { schema: {} } } } }],
  trimmed: ['GET /trimmed', paging],
});

const box = new Scratch();
let api;
let elsewhere;
let client;

beforeAll(async () => {
  [api, elsewhere] = [await recordingApi(box), await recordingApi(box)];
  const spec = box.write('../api.json', document);
  const headers = { 'X-Key': `\${TOKEN}`, Cookie: 'a=b' };
  const query = { key: `\${KEY}` };
  const apis = {
    x: { spec, baseUrl: api.url, query, headers, overrides: { trimmed: { fields: ['id'] } } },
    hasty: { spec, baseUrl: api.url, timeoutMs: 700 },
    down: { spec, baseUrl: `http://127.0.0.1:${await freePort()}`, query },
  };
  client = await overStdio(box, box.config({ apis, profiles: { default: { code: true } } }), {
    env: { TOKEN: SECRET, KEY: QUERY_SECRET },
  });
});
afterAll(() => box.clear());

const replyWith = (status, headers, body) => api.reset((response) => response.writeHead(status, headers).end(body));
const blocksOf = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content;
const textsOf = async (name, args) => (await blocksOf(name, args)).map(({ text }) => text);

describe('a reply', () => {
  const latin1 = (text) => Buffer.from(text, 'latin1');
  test.each([
    ['application/json', '\ufeff{ "a": "é" }', '{ "a": "é" }'],
    ['application/json; charset=iso-8859-1', '"é"', '"é"'],
    ['application/json', '{broken', '{broken'],
    ['application/octet-stream', 'plain é', 'plain é'],
    ['image/svg+xml', '<svg/>', '<svg/>'],
    ['text/plain; charset="ISO-8859-1"', latin1('é'), 'é'],
    ['text/csv; charset=shift_jis', Buffer.from('93fa967b', 'hex'), '日本'],
    ['text/plain', Buffer.from('\ufeffé', 'utf16le'), 'é'],
    ['text/plain; charset=utf-8', latin1('café'), 'caf\ufffd'],
  ])('of type %s is its text (%#)', async (type, body, text) => {
    replyWith(200, { 'content-type': type }, body);
    expect(await textsOf('x_get')).toEqual([text]);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('in %s is expanded', async (encoding, compress) => {
    replyWith(200, { 'content-encoding': encoding }, compress('[1]'));
    expect(await client.ok('x_get')).toBe('[1]');
  });

  test('is refused once it has expanded past the limit, and says that a change has run', async () => {
    replyWith(201, { 'content-encoding': 'gzip' }, Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(1 << 20)))));
    expect(await client.fails('x_add')).toMatch(/HTTP 201.*has run.*limit of 64 MiB/);
  });

  test('is an image, a sound or a resource if it is not text', async () => {
    replyWith(200, { 'content-type': 'application/octet-stream' }, PNG);
    expect(await blocksOf('x_get')).toEqual([{ type: 'image', mimeType: 'image/png', data: PNG.toString('base64') }]);
    replyWith(200, { 'content-type': 'audio/mpeg' }, Buffer.from([255, 0]));
    expect(await blocksOf('x_get')).toEqual([{ type: 'audio', mimeType: 'audio/mpeg', data: '/wA=' }]);
    replyWith(200, { 'content-type': 'application/zip' }, Buffer.from([255, 0]));
    expect(await blocksOf('x_get')).toMatchObject([
      { type: 'resource', resource: { mimeType: 'application/zip', blob: '/wA=' } },
      { text: expect.stringContaining('2 bytes of application/zip') },
    ]);
  });

  test('with no body gives its status', async () => {
    replyWith(204, {});
    expect(await client.ok('x_drop')).toBe('HTTP 204 No Content');
    replyWith(201, { location: '/item/7' });
    expect(await client.ok('x_add')).toBe('HTTP 201 Created\nLocation: /item/7');
    replyWith(200, { 'content-length': '12', 'content-encoding': 'gzip' });
    expect(await client.ok('x_head')).toBe('HTTP 200 OK\nContent-Length: 12');
  });

  test('that is large is cut and stored, while a script gets it whole', async () => {
    const items = Array.from({ length: 20_000 }, (_, id) => ({ id }));
    replyWith(200, { link: '<?page=2>; rel=next' }, JSON.stringify(items));
    const [page, note] = await textsOf('x_get');
    expect(note).toContain('next page');
    const [, id] = /\b([\da-f]{16})\b/.exec(page);
    expect(await client.ok('read_output', { id, offset: JSON.stringify(items).length - 13 })).toContain(
      '{"id":19999}]',
    );
    expect(await client.ok('run_code', { code: 'return (await tools.x_get()).at(-1).id' })).toContain('19999');
  });
});

describe('a next page', () => {
  test('is given as arguments, in a block of its own, also beside fields', async () => {
    const link = `</trimmed?page=9>; title="a, <b>"; rel="last", </trimmed?key=${QUERY_SECRET}&page=2>; rel="next"`;
    replyWith(200, { link, 'x-total-count': '41' }, '[{"id":1,"more":2}]');
    expect(await textsOf('x_trimmed', { page: 1 })).toEqual([
      '[{"id":1}]',
      '[There is a next page, of 41 items in all. Call again with {"page":2} and the other arguments unchanged.]',
    ]);
  });

  test('is given as a link, without the key, if no argument leads there', async () => {
    replyWith(200, { link: `</item?key=${QUERY_SECRET}&cursor=c>; rel=next` }, '[]');
    expect((await textsOf('x_get'))[1]).toBe(`[There is a next page. Its link is ${api.url}/item?cursor=c]`);
  });
});

describe('a failure', () => {
  test('gives the status, the wait and the body, and is not sent again', async () => {
    replyWith(429, { 'retry-after': '1' }, '{"message":"slow down"}');
    expect(await client.fails('x_add')).toBe('HTTP 429 Too Many Requests\nTry again in 1 s.\n{"message":"slow down"}');
    expect(api.seen).toHaveLength(1);
    replyWith(403, { 'retry-after': '60' });
    expect(await client.fails('x_get')).toBe('HTTP 403 Forbidden\nRetry-After: 60');
  });

  test('shows no secret', async () => {
    api.reset((response, { url, headers }) => response.writeHead(400).end(`${url} ${headers['x-key']}`));
    expect(await client.fails('x_get')).toBe('HTTP 400 Bad Request\n/item?key=[hidden] [hidden]');
    expect(await client.fails('down_add')).toMatch(
      /^Cannot reach http:[/\d.:]+ \(ECONNREFUSED\).*"baseUrl".*running\.$/,
    );
  });

  test('of the connection says that a change may have run, and it is not sent again', async () => {
    api.reset((response) => response.destroy());
    expect(await client.fails('x_drop')).toContain('may have run');
    expect(api.seen).toHaveLength(1);
    api.reset((response) => response.write('[1,', () => response.destroy()));
    expect(await client.fails('x_drop')).toMatch(/HTTP 200.*has run.*broke off/);
  });

  test('to answer in time ends the request', async () => {
    api.reset(() => {});
    expect(await client.fails('hasty_add')).toMatch(/Timed out after 700 ms.*may have run/);
    api.reset((response) => response.write('['));
    expect(await client.fails('hasty_get')).toContain('Timed out after 700 ms');
  });
});

test('a cancelled call closes its connection', async () => {
  let closed;
  api.reset((response) => {
    closed = once(response, 'close');
  });
  const stop = new AbortController();
  const call = client.callTool({ name: 'x_get', arguments: {} }, { signal: stop.signal });
  await vi.waitFor(() => expect(api.seen).toHaveLength(1), 5000);
  stop.abort();
  await expect(call).rejects.toThrow();
  await closed;
});

describe('a redirect', () => {
  const redirectOnce = (status, location) =>
    api.reset((response) => (api.seen.length === 1 ? response.writeHead(status, { location }) : response).end('[]'));
  const requests = () => api.seen.map(({ method, url, body }) => `${method} ${url.split('?')[0]} ${body}`.trim());

  test('within the origin keeps the credentials, and with 308 the body', async () => {
    redirectOnce(308, '/moved?a=b');
    expect(await client.ok('x_add', { body: [1] })).toBe('[]');
    expect(requests()).toEqual(['POST /item [1]', 'POST /moved [1]']);
    expect(api.seen[1]).toMatchObject({ url: `/moved?key=${QUERY_SECRET}&a=b`, headers: { 'x-key': SECRET } });
  });

  test.each([302, 303])('of a change with %i is followed with a GET, and the result says so', async (status) => {
    redirectOnce(status, '/done');
    expect((await textsOf('x_add', { body: [1] }))[1]).toContain(`the reply to a GET of ${api.url}/done`);
    expect(requests()).toEqual(['POST /item [1]', 'GET /done']);
  });

  test('of a change to a server that is down says that the change may have run', async () => {
    redirectOnce(303, `http://127.0.0.1:${await freePort()}`);
    expect(await client.fails('x_add')).toMatch(/redirects to .*ECONNREFUSED.*may have run/);
  });

  test('of a change with 301 is not followed', async () => {
    redirectOnce(301, '/moved');
    expect(await client.fails('x_drop')).toContain(`redirects to ${api.url}/moved`);
    expect(requests()).toEqual(['DELETE /item']);
  });

  test('to another origin carries nothing of the call, not even when it leads back', async () => {
    redirectOnce(302, `${elsewhere.url}/file?key=${QUERY_SECRET}&signature=a%2Fb`);
    elsewhere.reset((response) => response.writeHead(302, { location: `${api.url}/back` }).end());
    expect(await client.ok('x_get', { 'X-Team': 'blue' })).toBe('[]');
    expect(elsewhere.seen[0].url).toBe('/file?signature=a%2Fb');
    expect(api.seen[1].url).toBe('/back');
    for (const { headers } of [elsewhere.seen[0], api.seen[1]])
      expect(Object.keys(headers).sort()).toEqual(['accept', 'accept-encoding', 'connection', 'host', 'user-agent']);
  });

  test.each(['x_add', 'x_drop'])('takes no change to another origin (%s)', async (name) => {
    redirectOnce(307, elsewhere.url);
    elsewhere.reset();
    expect(await client.fails(name)).toContain('goes only to the origin');
    expect(elsewhere.seen).toEqual([]);
  });

  test('is followed ten times at most, and only to HTTP', async () => {
    replyWith(302, { location: '/again' });
    expect(await client.fails('x_get')).toContain('more than 10 times');
    expect(api.seen).toHaveLength(11);
    replyWith(302, { location: 'data:,a' });
    expect(await client.fails('x_get')).toContain('not an HTTP address');
  });
});
