import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { symlinkSync, truncateSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { Scratch } from '../support/box.js';
import { overStdio } from '../support/clients.js';
import { documentOf, parameter, recordingApi } from './recording-api.js';

const FILE = { type: 'string', format: 'binary' };
const sending = (route, type, schema, encoding) => [
  route,
  { requestBody: { content: { [type]: { schema, encoding } } } },
];
const fields = (properties) => ({ type: 'object', properties });
const listOf = (type) => ({ type: 'array', items: { type } });
const PARTS = fields({
  one: FILE,
  many: { type: 'array', items: FILE },
  title: { type: 'string' },
  tags: listOf('string'),
  meta: { type: 'object' },
  ids: listOf('integer'),
});
const document = documentOf({
  json: sending('PATCH /json', 'application/merge-patch+json', {}),
  form: sending('POST /form', 'application/x-www-form-urlencoded', fields({ a: {}, list: {}, deep: {}, meta: {} }), {
    deep: { style: 'deepObject', explode: true },
  }),
  text: sending('POST /text', 'text/csv; charset=iso-8859-1', { type: 'string' }),
  binary: sending('PUT /binary', 'application/octet-stream', FILE),
  image: sending('PUT /image', 'image/*', FILE),
  parts: sending('POST /parts', 'multipart/form-data', PARTS, { ids: { style: 'form', explode: false } }),
  ruled: sending('POST /ruled', 'multipart/form-data', PARTS),
  exact: [
    'POST /exact/{id}',
    {
      parameters: [parameter('id', 'path', { schema: { type: 'integer' } }), parameter('after', 'query')],
      requestBody: { content: { 'application/json': { schema: fields({ id: { type: 'integer' } }) } } },
    },
  ],
});

const box = new Scratch();
const bytes = randomBytes(1_500_000);
let api;
let config;
let client;

beforeAll(async () => {
  api = await recordingApi(box);
  box.write('data.bin', bytes);
  box.write('public/a "é".png', 'first');
  box.write('notes.txt', 'second');
  box.write('empty', '');
  box.write('.env', 'hidden');
  symlinkSync(box.write('../outside.txt', 'outside'), box.path('out'));
  symlinkSync(box.path('notes.txt'), box.path('public/link'));
  const headers = { 'X-Key': `\${file:${box.write('token', 'a-secret-token')}}` };
  const onlyPublic = { properties: { one: { properties: { path: { pattern: '^public/' } } } } };
  config = box.config({
    apis: { x: { spec: box.write('../api.json', document), baseUrl: api.url, headers } },
    roots: [box.dir],
    profiles: { default: { hidePaths: ['.env'], deny: [{ tool: 'x_ruled', unless: { body: onlyPublic } }] } },
  });
  client = await overStdio(box, config);
});
beforeEach(() => api.reset());
afterAll(() => box.clear());

async function sent(name, body) {
  await client.ok(name, { body });
  const { headers, body: content } = api.seen.at(-1);
  return { type: headers['content-type'], length: headers['content-length'], content };
}

test('sends JSON in the media type of the document, and nothing when the body is left out', async () => {
  const { type, content } = await sent('x_json', { a: null, b: 'é' });
  expect([type, String(content)]).toEqual(['application/merge-patch+json', '{"a":null,"b":"é"}']);
  expect(await sent('x_json', undefined)).toMatchObject({ type: undefined, length: '0' });
});

test('keeps the digits of a large integer, both ways', async () => {
  const id = '9007199254740993';
  api.reset((response) => response.end(`{"id":${id}}`));
  const { stdout } = await box.run(['call', 'x_exact', `{"id":${id},"after":${id},"body":{"id":${id}}}`, ...config]);
  expect([api.seen[0].url, String(api.seen[0].body)]).toEqual([`/exact/${id}?after=${id}`, `{"id":${id}}`]);
  expect(stdout).toContain(id);
});

test('sends a form', async () => {
  const { type, content } = await sent('x_form', { a: 'b&c=+', list: [1, 2], deep: { k: 'v' }, meta: { k: 1 } });
  expect(type).toBe('application/x-www-form-urlencoded');
  expect([...new URLSearchParams(String(content))].join(' ')).toBe('a,b&c=+ list,1 list,2 deep[k],v meta,{"k":1}');
});

test('sends text as UTF-8, and says so', async () => {
  const { type, content } = await sent('x_text', 'é,1\r\n');
  expect([type, String(content)]).toEqual(['text/csv; charset=utf-8', 'é,1\r\n']);
});

test('sends a file as the whole body', async () => {
  const { type, length, content } = await sent('x_binary', { path: 'data.bin' });
  expect([type, length, content.equals(bytes)]).toEqual(['application/octet-stream', '1500000', true]);
  expect((await sent('x_binary', { path: 'empty' })).length).toBe('0');
  expect((await sent('x_image', { path: 'public/a "é".png' })).type).toBe('image/png');
});

test('sends files and fields as parts', async () => {
  const many = [{ path: 'public/a "é".png' }, { path: 'notes.txt' }];
  const body = { one: { path: 'data.bin' }, many, title: 'é\r\n--', tags: ['a', 'b'], meta: { k: 1 }, ids: [1, 2] };
  const { type, content } = await sent('x_parts', body);
  const form = await new Response(content, { headers: { 'content-type': type } }).formData();
  expect(Buffer.from(await form.get('one').arrayBuffer()).equals(bytes)).toBe(true);
  expect(await Promise.all(form.getAll('many').map(async (file) => [file.name, file.type, await file.text()]))).toEqual(
    [
      ['a "é".png', 'image/png', 'first'],
      ['notes.txt', 'text/plain', 'second'],
    ],
  );
  const texts = ['title', 'tags', 'meta', 'ids'].map((name) => form.getAll(name));
  expect(texts).toEqual([['é\r\n--'], ['a', 'b'], ['{"k":1}'], ['1,2']]);
});

test('sends a file again from its start after a 307', async () => {
  api.reset((response, { url }) => response.writeHead(url === '/binary' ? 307 : 200, { location: '/moved' }).end());
  await client.ok('x_binary', { body: { path: 'data.bin' } });
  expect(api.seen.map(({ url, body }) => [url, body.equals(bytes)]).join(' ')).toBe('/binary,true /moved,true');
});

describe('an upload', () => {
  test.each([
    ['../outside.txt', 'outside allowed directories'],
    ['out', 'outside allowed directories'],
    ['.env', 'hidden from tools'],
    ['token', 'Access denied'],
    ['missing', 'does not exist'],
    ['public', 'is a folder'],
    ['pipe', 'named pipe'],
  ])('of %s is refused as read_file refuses it', async (path, message) => {
    if (path === 'pipe') execFileSync('mkfifo', [box.path('pipe')]);
    const refusal = await client.fails('read_file', { path });
    expect(refusal).toContain(message);
    expect(await client.fails('x_binary', { body: { path } })).toBe(refusal);
    expect(await client.fails('x_parts', { body: { many: [{ path: 'notes.txt' }, { path }] } })).toBe(refusal);
    expect(api.seen).toEqual([]);
  });

  test('is judged by a rule under its real path', async () => {
    for (const path of ['notes.txt', 'public/../notes.txt', 'public/link'])
      expect(await client.fails('x_ruled', { body: { one: { path } } })).toContain('deny rule');
    expect(await client.fails('x_ruled', { body: { one: [{ path: 'notes.txt' }] } })).toContain('must be object');
    expect(api.seen).toEqual([]);
    await client.ok('x_ruled', { body: { one: { path: box.path('public/a "é".png') } } });
  });

  test('has limits', async () => {
    truncateSync(box.write('huge', ''), 2 ** 31 + 1);
    expect(await client.fails('x_binary', { body: { path: 'huge' } })).toContain('over the limit of 2 GiB');
    const many = Array(101).fill({ path: 'notes.txt' });
    expect(await client.fails('x_parts', { body: { many } })).toContain('may upload 100 files');
    expect(api.seen).toEqual([]);
  });

  test('of a file that got shorter fails, and names the file', async () => {
    const path = box.write('shrinking', bytes);
    api.reset((response) => {
      truncateSync(path, 10);
      response.writeHead(307, { location: '/moved' }).end();
    });
    expect(await client.fails('x_binary', { body: { path: 'shrinking' } })).toContain('shrinking got shorter');
  });
});
