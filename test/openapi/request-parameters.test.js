import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { Scratch } from '../support/box.js';
import { overStdio } from '../support/clients.js';
import { documentOf, parameter, recordingApi } from './recording-api.js';

const VALUES = ['a b', ['a', 'b,c'], { R: 1, G: 2 }];
/** What each style makes of a text, a list and an object. */
const STYLES = [
  ['path', 'simple', false, 'a%20b', 'a,b%2Cc', 'R,1,G,2'],
  ['path', 'simple', true, 'a%20b', 'a,b%2Cc', 'R=1,G=2'],
  ['path', 'label', false, '.a%20b', '.a,b%2Cc', '.R,1,G,2'],
  ['path', 'label', true, '.a%20b', '.a.b%2Cc', '.R=1.G=2'],
  ['path', 'matrix', false, ';v=a%20b', ';v=a,b%2Cc', ';v=R,1,G,2'],
  ['path', 'matrix', true, ';v=a%20b', ';v=a;v=b%2Cc', ';R=1;G=2'],
  ['query', 'form', false, 'v=a%20b', 'v=a,b%2Cc', 'v=R,1,G,2'],
  ['query', 'form', true, 'v=a%20b', 'v=a&v=b%2Cc', 'R=1&G=2'],
  ['query', 'spaceDelimited', false, 'v=a%20b', 'v=a%20b%2Cc', 'v=R%201%20G%202'],
  ['query', 'pipeDelimited', false, 'v=a%20b', 'v=a%7Cb%2Cc', 'v=R%7C1%7CG%7C2'],
  ['query', 'deepObject', true, 'v=a%20b', 'v%5B%5D=a&v%5B%5D=b%2Cc', 'v%5BR%5D=1&v%5BG%5D=2'],
  ['header', 'simple', false, 'a b', 'a,b,c', 'R,1,G,2'],
  ['header', 'simple', true, 'a b', 'a,b,c', 'R=1,G=2'],
  ['cookie', 'form', false, 'v=a%20b', 'v=a,b%2Cc', 'v=R,1,G,2'],
  ['cookie', 'form', true, 'v=a%20b', 'v=a; v=b%2Cc', 'R=1; G=2'],
  ['cookie', 'cookie', true, 'v=a b', 'v=a; v=b,c', 'R=1; G=2'],
];
const taking = (route, ...parameters) => [route, { parameters }];
const asJson = { schema: undefined, content: { 'application/json': { schema: {} } } };
const asForm = { schema: undefined, content: { 'application/x-www-form-urlencoded': { schema: { type: 'object' } } } };
const document = documentOf({
  ...Object.fromEntries(
    STYLES.map(([place, style, explode]) => {
      const name = `${place}_${style}_${explode}`;
      return [name, taking(`GET /${name}${place === 'path' ? '/{v}' : ''}`, parameter('v', place, { style, explode }))];
    }),
  ),
  joined: taking('GET /joined/{a}{b}/end', parameter('a', 'path'), parameter('b', 'path')),
  reserved: taking(
    'GET /reserved/{p}',
    parameter('p', 'path', { allowReserved: true }),
    parameter('q', 'query', { allowReserved: true }),
  ),
  content: taking('GET /content', parameter('q', 'query', asJson), parameter('X-Filter', 'header', asJson)),
  whole: taking('GET /whole', parameter('all', 'querystring', asForm)),
  marked: taking('GET /marked?acl#second', parameter('q', 'query')),
  ruled: taking(
    'GET /ruled',
    parameter('force', 'query', { schema: { type: 'boolean', default: true } }),
    parameter('q', 'query', { schema: { type: 'string' } }),
  ),
  mixed: taking(
    'GET /mixed',
    ...['filter', 'state', 'key', 'constructor'].map((name) => parameter(name, 'query')),
    ...['X-KEY', 'Host'].map((name) => parameter(name, 'header')),
    ...['session', 'theme'].map((name) => parameter(name, 'cookie')),
  ),
});

const box = new Scratch();
let api;
let client;

beforeAll(async () => {
  api = await recordingApi(box);
  const spec = box.write('../api.json', document);
  const headers = { 'x-Key': 'configured', Cookie: 'session=configured' };
  const apis = {
    x: { spec, baseUrl: `${api.url}/v1/` },
    keyed: { spec, baseUrl: api.url, query: { key: 'k/1' }, headers },
  };
  client = await overStdio(
    box,
    box.config({ apis, profiles: { default: { deny: [{ tool: 'x_ruled', when: { force: true } }] } } }),
  );
});
beforeEach(() => api.reset());
afterAll(() => box.clear());

async function sent(name, args) {
  await client.ok(name, args);
  return api.seen.at(-1);
}

async function refusal(name, args) {
  const text = await client.fails(name, args);
  expect(api.seen).toEqual([]);
  return text;
}

test.each(STYLES)('writes a %s parameter in the style %s, explode %s', async (place, style, explode, ...expected) => {
  const name = `${place}_${style}_${explode}`;
  for (const v of VALUES) await client.ok(`x_${name}`, { v });
  const written = api.seen.map(
    ({ url, headers }) => ({ header: headers.v, cookie: headers.cookie })[place] ?? url.slice(`/v1/${name}/`.length),
  );
  expect(written).toEqual(expected);
});

describe('a path value', () => {
  test('is encoded, so that it stays in its segment', async () => {
    const { url } = await sent('x_path_simple_false', { v: 'a/b?c#d\\é%2e' });
    expect(url).toBe('/v1/path_simple_false/a%2Fb%3Fc%23d%5C%C3%A9%252e');
  });

  test.each(['.github/a..b', '...', 0, false])('may be %j', async (v) => {
    expect((await sent('x_path_simple_false', { v })).url).toBe(`/v1/path_simple_false/${encodeURIComponent(v)}`);
  });

  test.each([
    ...['.', '..', 'a/../b', '../b', 'a\\..', '..;x', ['..']].map((v) => ['path_simple_false', { v }]),
    ['path_label_false', { v: '.' }],
    ['path_matrix_false', { v: 'a/..' }],
    ['joined', { a: '.', b: '.' }],
    ['reserved', { p: '%2E%2e' }],
    ['reserved', { p: 'a%2f..' }],
  ])('of %s cannot be %j', async (name, args) => {
    expect(await refusal(`x_${name}`, args)).toContain('"." or ".."');
  });

  test.each(['simple', 'label', 'matrix'])('cannot be empty in the style %s', async (style) => {
    for (const v of ['', '/', [], [''], {}])
      expect(await refusal(`x_path_${style}_false`, { v })).toContain('cannot be empty');
  });
});

describe('a query', () => {
  test('keeps reserved characters only where they cannot end the value', async () => {
    const { url } = await sent('x_reserved', { p: 'a:b/c?', q: 'a/b:[c]%2F&d#e+f%😀' });
    expect(url).toBe('/v1/reserved/a:b%2Fc%3F?q=a/b:[c]%2F%26d%23e%2Bf%25%F0%9F%98%80');
  });

  test('writes a parameter with content in its media type', async () => {
    const { url, headers } = await sent('x_content', { q: { a: [1] }, 'X-Filter': { b: 'c' } });
    expect([decodeURIComponent(url), headers['x-filter']]).toEqual(['/v1/content?q={"a":[1]}', '{"b":"c"}']);
  });

  test('writes the deeper levels of a deepObject with brackets', async () => {
    const { url } = await sent('x_query_deepObject_true', { v: { a: { b: [1, 2] }, c: [{ d: true }], e: null } });
    expect(decodeURIComponent(url.split('?')[1])).toBe('v[a][b][]=1&v[a][b][]=2&v[c][0][d]=true');
  });

  test('can be one parameter as a whole', async () => {
    expect((await sent('x_whole', { all: { a: 'b c', d: [1, 2] } })).url).toBe('/v1/whole?a=b%20c&d=1&d=2');
  });

  test('leaves out null and an empty list, but not an empty text', async () => {
    expect((await sent('x_mixed', { filter: [], state: '', key: null })).url).toBe('/v1/mixed?state=');
  });

  test("adds to one that the document's path has", async () => {
    expect((await sent('x_marked', { q: 1 })).url).toBe('/v1/marked?acl&q=1');
  });

  test('does not let the key of an object stand for another parameter', async () => {
    expect(await refusal('x_mixed', { filter: { state: 'all' } })).toContain('filter cannot set state');
    expect(await refusal('x_ruled', { force: false, q: { other: 1 } })).toContain('q cannot be an object');
  });

  test.each([
    ['query_form_true', 'x'.repeat(70_000), 'the limit is 65536'],
    ['query_deepObject_true', { ['k'.repeat(2000)]: 1 }, 'over 1000 characters'],
    ['query_form_true', '\ud800', 'half of a Unicode character'],
  ])('refuses what cannot be sent (%#)', async (name, v, message) => {
    expect(await refusal(`x_${name}`, { v })).toContain(message);
  });
});

describe('a header or a cookie', () => {
  test.each([
    ['header_simple_false', 'a\r\nX-Other: b', 'line break'],
    ['header_simple_true', { 'a\nb': 1 }, 'line break'],
    ['header_simple_false', 'x'.repeat(70_000), 'may have 65536'],
    ['cookie_cookie_true', 'a; admin=1', 'no ";"'],
    ['cookie_cookie_true', 'a\r\nb', 'line break'],
    ['cookie_form_true', { 'a=1; admin': 1 }, 'plain name'],
  ])('cannot start another (%#)', async (name, v, message) => {
    expect(await refusal(`x_${name}`, { v })).toContain(message);
  });

  test('is sent as UTF-8', async () => {
    const { headers } = await sent('x_header_simple_false', { v: 'é日本' });
    expect(Buffer.from(headers.v, 'latin1').toString()).toBe('é日本');
  });

  test('cannot name another host', async () => {
    await client.callTool({ name: 'x_mixed', arguments: { Host: 'other.test' } });
    expect(api.seen.map(({ headers }) => headers.host)).not.toContain('other.test');
  });
});

test('what the config sets wins over a parameter', async () => {
  const args = { filter: { key: 'mine', other: 1 }, theme: 'a; b' };
  const { url, headers } = await sent('keyed_mixed', args);
  expect(url).toBe('/mixed?key=k%2F1&other=1');
  expect(headers).toMatchObject({ 'x-key': 'configured', cookie: 'session=configured; theme=a%3B%20b' });
});

test('a rule binds every spelling that would be sent as the same text, and the default', async () => {
  for (const force of [true, 'true', [true], undefined])
    expect(await refusal('x_ruled', { force })).toContain('deny rule');
  expect((await sent('x_ruled', { force: false })).url).toBe('/v1/ruled?force=false');
});
