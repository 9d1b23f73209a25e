import { readdirSync, symlinkSync, truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { described, jsonBody, load, namesOf, openapi, ref } from './spec-support.js';

const YAML = `openapi: 3.1.0
x-shared: &shared
  summary: Café
paths:
  /a:
    get:
      <<: *shared
      operationId: first
      operationId: list
      parameters: [{name: since, in: query, schema: {type: string, enum: [2020-01-01, no]}}]
`;
const withId = (operationId) => openapi({ '/a': { get: { operationId } } });
const posting = ($ref) => ({ post: jsonBody({ $ref }) });
const reasons = ({ leftOut }) => leftOut.map(({ reason }) => reason);

test.for([
  ['as it is', YAML],
  ['with a BOM and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
  ['between markers', `---\n${YAML}---\n`],
])('YAML %s', async ([, content], { box }) => {
  expect((await described(box, content)).operations).toMatchObject([
    { name: 'list', description: 'Café', inputSchema: { properties: { since: { enum: ['2020-01-01', 'no'] } } } },
  ]);
});

const doubling = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
const manyPaths = (count, item) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`/p${at}`, item]));

test.for([
  ['a web page', '<!doctype html>', 'is a web page'],
  ['an empty file', '', 'is not an OpenAPI or Swagger document'],
  ['broken JSON', '{"openapi": "3.0.0",\n "paths": {]}', 'at line 2, column'],
  ['deep JSON', `{"openapi":"3.0.0","a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, '200 levels of nesting'],
  ['deep YAML', `openapi: 3.0.0\na: ${'['.repeat(100_000)}${']'.repeat(100_000)}`, '200 levels of nesting'],
  ['an alias inside itself', 'openapi: 3.0.0\na: &a [*a]', '200 levels of nesting'],
  ['aliases that double', `openapi: 3.0.0\na0: &a0 [1]\n${doubling}`, '5,000,000 values'],
  ['aliases of a long text', `openapi: 3.0.0\na0: &a0 ${'x'.repeat(9999)}\n${doubling}`, '128 MiB of text'],
  ['too many operations', openapi(manyPaths(20_001, { get: {} })), '20,000 operations'],
  [
    '$refs that multiply',
    openapi(manyPaths(9000, { $ref: '#/item' }), {
      item: {
        get: { parameters: Array.from({ length: 100 }, (_, at) => ({ name: `${at}`.repeat(200), in: 'path' })) },
      },
    }),
    '20,000,000 values',
  ],
])('%s is refused', async ([, content, message], { box }) => {
  await expect(described(box, content)).rejects.toThrow(message);
});

test('a file that is absent or too large is refused', async ({ box }) => {
  await expect(load(box, box.path('none.json'))).rejects.toThrow('none.json does not exist');
  truncateSync(box.write('large.json', ''), 65 << 20);
  await expect(load(box, box.path('large.json'))).rejects.toThrow('over the limit of 64 MiB');
});

test('a long chain of $refs leaves out only its operation', async ({ box }) => {
  const schemas = Object.fromEntries(Array.from({ length: 20_000 }, (_, at) => [`S${at}`, ref(`S${at + 1}`)]));
  const paths = { '/a': { post: jsonBody(ref('S0')), get: {} } };
  const description = await described(box, openapi(paths, { components: { schemas } }));
  expect([namesOf(description), reasons(description)]).toEqual([['get_a'], [expect.stringContaining('1,000 parts')]]);
});

test('files beside the spec are read, and read again when they change', async ({ box }) => {
  const paths = { '/a': posting('parts/my pet.yaml#/Pet') };
  const spec = box.write('api/spec.json', openapi(paths, { id: { type: 'integer' } }));
  const body = async () => (await load(box, spec)).operations[0]?.inputSchema.properties.body;
  expect(await body()).toBeUndefined();
  const pet = 'Pet: {properties: {id: {$ref: "../spec.json#/id"}, tag: {$ref: "#/Tag"}}}\nTag: {$ref: tag.json}';
  box.write('api/parts/my pet.yaml', pet);
  box.write('api/parts/tag.json', { type: 'string' });
  expect((await body()).properties).toEqual({ id: { type: 'integer' }, tag: { type: 'string' } });
  box.write('api/parts/tag.json', { type: 'number' });
  expect((await body()).properties.tag).toEqual({ type: 'number' });
});

test('a local spec reads nothing outside its folder, and fetches nothing', async ({ box }) => {
  const asked = [];
  const host = await box.mockServer((request, response) => {
    asked.push(request.url);
    response.end('{}');
  });
  const outside = box.write('private.json', { description: 'private' });
  const targets = ['../private.json', outside, `file://${outside}`, 'link.json', `${host}/a.json`];
  const spec = box.write(
    'api/spec.json',
    openapi(Object.fromEntries(targets.map((to, at) => [`/${at}`, posting(to)]))),
  );
  symlinkSync(outside, box.path('api/link.json'));
  expect(reasons(await load(box, spec))).toEqual(targets.map(() => expect.stringContaining("in the spec's folder")));
  expect(asked).toEqual([]);
});

test('a spec from a URL refers only to its own origin, also through a redirect', async ({ box }) => {
  const asked = [];
  const other = await box.mockServer((request, response) => {
    asked.push(request.url);
    response.end('{}');
  });
  const local = `file://${box.write('private.json', {})}`;
  const paths = { '/a': posting('pet.json'), '/b': posting(other), '/c': posting('away.json'), '/d': posting(local) };
  const host = await box.mockServer(({ url }, response) => {
    const location = { '/latest': '/v2/spec.json', '/v2/away.json': other }[url];
    if (location) response.writeHead(302, { location }).end();
    else response.end(JSON.stringify({ '/v2/spec.json': openapi(paths), '/v2/pet.json': { type: 'object' } }[url]));
  });
  const description = await load(box, `${host}/latest`);
  expect(namesOf(description)).toEqual(['post_a']);
  expect(reasons(description)).toEqual(Array(3).fill(expect.stringContaining("on the spec's own host")));
  expect(asked).toEqual([]);
});

test('a spec from a URL is stored, refreshed, and used while its host fails', async ({ box }) => {
  let answer = (response) => response.writeHead(500).end();
  const asked = [];
  const host = await box.mockServer(({ headers }, response) => {
    asked.push(headers['if-none-match']);
    answer(response);
  });
  const url = `${host}/spec?key=hunter2`;
  const serve = (id) => (response) => response.writeHead(200, { etag: id }).end(JSON.stringify(withId(id)));
  const [warnings, refreshed] = [[], []];
  const names = async () => namesOf(await load(box, url, { warnings, onRefreshed: (one) => refreshed.push(one) }));
  await expect(names()).rejects.toThrow(`The spec at ${host} was answered with HTTP 500`);

  answer = serve('one');
  expect(await names()).toEqual(['one']);
  answer = (response) => response.writeHead(304).end();
  expect([await names(), asked.at(-1), warnings]).toEqual([['one'], 'one', []]);
  for (answer of [(response) => response.destroy(), (response) => response.end('<html>')])
    expect(await names()).toEqual(['one']);
  await expect.poll(() => warnings).toEqual(Array(2).fill(expect.stringContaining('Using the stored copy')));

  const held = new Promise((resolve) => {
    answer = resolve;
  });
  expect(await names()).toEqual(['one']);
  serve('two')(await held);
  await expect.poll(() => refreshed.map(namesOf)).toEqual([['two']]);
  answer = (response) => response.writeHead(503).end();
  expect(await names()).toEqual(['two']);

  const [stored] = readdirSync(box.path('../state/api-specs'));
  expect(stored + box.read(`../state/api-specs/${stored}`) + warnings).not.toContain('hunter2');
  box.write(`../state/api-specs/${stored}`, '{"version": 1, "val');
  answer = serve('three');
  expect(await names()).toEqual(['three']);
});
