import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { described, jsonBody, namesOf, openapi, ref } from './spec-support.js';

const text = { type: 'string' };
const file = { type: 'object', required: ['path'] };
const parameter = (name, place, more) => ({ name, in: place, schema: text, ...more });
const swagger = (paths, more) => ({ swagger: '2.0', paths, ...more });
const only = async (box, document) => (await described(box, document)).operations[0];

test('parameters come from the path, the operation and $refs', async ({ box }) => {
  const item = {
    parameters: [parameter('id', 'path'), parameter('limit', 'query'), parameter('gone', 'path')],
    get: {
      parameters: [
        { $ref: '#/components/parameters/a~1limit' },
        parameter('filter', 'query', { content: { 'application/json': { schema: { type: 'object' } } } }),
        ...['Accept', 'content-type', 'Authorization', 'Host'].map((name) => parameter(name, 'header')),
      ],
    },
  };
  const limit = parameter('limit', 'query', { required: true, explode: false, description: 'How many.' });
  const components = { pathItems: { item }, parameters: { 'a/limit': limit } };
  const { parameters, inputSchema } = await only(
    box,
    openapi({ '/{shop}/items/{id}': { $ref: '#/components/pathItems/item' } }, { components }),
  );
  expect(parameters).toMatchObject([
    { name: 'shop', in: 'path', style: 'simple' },
    { name: 'id', in: 'path' },
    { name: 'limit', style: 'form', explode: false },
    { name: 'filter', mediaType: 'application/json' },
  ]);
  expect(inputSchema).toMatchObject({ required: ['shop', 'id', 'limit'], properties: { filter: { type: 'object' } } });
  expect(inputSchema.properties.limit.description).toBe('How many.');
});

test('flags written as text, stray spaces and control characters do no harm', async ({ box }) => {
  const parameters = [parameter('a', 'query', { required: 'true', explode: 'false' })];
  const get = { operationId: ' list ', summary: 'One\u001b\u0000two', parameters };
  expect(await only(box, openapi({ '/a': { get } }))).toMatchObject({
    name: 'list',
    description: 'One two',
    parameters: [{ explode: false }],
    inputSchema: { required: ['a'] },
  });
});

test('an argument is renamed only where its name is taken or refused', async ({ box }) => {
  const query = ['id', 'body', 'page[size]', 'page_size', '$top', '__proto__', '名前', 'a.b'];
  const parameters = [...query.map((name) => parameter(name, 'query')), parameter('id', 'header')];
  const operation = await only(box, openapi({ '/{id}': { post: { parameters, ...jsonBody(text) } } }));
  const names = ['id', 'query_id', 'query_body', 'query_page_size', 'page_size', 'top', 'proto', 'query', 'a.b'];
  expect(operation.parameters.map(({ argument }) => argument)).toEqual([...names, 'header_id']);
  expect(Object.keys(operation.inputSchema.properties)).toEqual([...names, 'header_id', 'body']);
});

test('tool names are unique, whatever the order of the spec', async ({ box }) => {
  const paths = [
    ['/a', { delete: { operationId: 'same' } }],
    ['/b', { get: { operationId: 'same' } }],
    ['/c/{id}', { get: {}, put: { operationId: 'issues/edit' }, post: { operationId: '作成' } }],
    ['/c/id', { get: {} }],
  ];
  const routes = async (entries) => {
    const { operations } = await described(box, openapi(Object.fromEntries(entries)));
    return Object.fromEntries(operations.map(({ name, method, path }) => [name, `${method} ${path}`]));
  };
  const named = await routes(paths);
  expect(Object.keys(named)).toHaveLength(6);
  expect(named).toMatchObject({ same: 'GET /b', issues_edit: 'PUT /c/{id}', post_c_id: 'POST /c/{id}' });
  expect(await routes(paths.toReversed())).toEqual(named);
});

test('OpenAPI 3.2 has more methods, and a whole query string', async ({ box }) => {
  const whole = { name: 'q', in: 'querystring', content: { 'application/json': { schema: { type: 'object' } } } };
  const item = { query: { parameters: [whole] }, additionalOperations: { PURGE: {} } };
  const { operations } = await described(box, openapi({ '/a': item }, { openapi: '3.2.0' }));
  expect(operations).toMatchObject([
    { method: 'QUERY', parameters: [{ in: 'querystring', mediaType: 'application/json' }] },
    { method: 'PURGE', name: 'purge_a' },
  ]);
});

test.for([
  [{ 'application/xml': {}, 'application/json': {} }, { kind: 'json', mediaType: 'application/json' }, {}],
  [{ '*/*': { schema: { type: 'object' } } }, { kind: 'json', mediaType: 'application/json' }, { type: 'object' }],
  [{ 'application/xml': { schema: { type: 'object' } } }, { kind: 'text' }, text],
  [{ 'image/png': {} }, { kind: 'binary', mediaType: 'image/png' }, file],
  [{ 'text/csv': { schema: { ...text, format: 'binary' } } }, { kind: 'binary' }, file],
  [
    { 'application/x-www-form-urlencoded': { encoding: { card: { style: 'deepObject' } } } },
    { kind: 'form', fields: { card: { style: 'deepObject' } } },
    { type: 'object' },
  ],
  [
    {
      'application/json': {},
      'multipart/form-data': {
        schema: { properties: { note: text, scans: { type: 'array', items: { format: 'binary' } }, logo: text } },
        encoding: { logo: { contentType: 'image/png' } },
      },
    },
    { kind: 'multipart', fields: { scans: { isFile: true }, logo: { isFile: true, mediaType: 'image/png' } } },
    { properties: { note: text, scans: { type: 'array', items: file }, logo: file } },
  ],
])('a body of %j', async ([content, body, schema], { box }) => {
  const post = { requestBody: { $ref: '#/components/requestBodies/one' } };
  const components = { requestBodies: { one: { required: true, content } } };
  expect(await only(box, openapi({ '/a': { post } }, { components }))).toMatchObject({
    body,
    inputSchema: { required: ['body'], properties: { body: schema } },
  });
});

test("Swagger's lists, forms and bodies", async ({ box }) => {
  const list = (name, collectionFormat, place = 'query') => ({ name, in: place, type: 'array', collectionFormat });
  const form = { name: 'note', in: 'formData', type: 'string', required: true };
  const item = {
    get: { parameters: [list('a'), list('b', 'multi'), list('c', 'tsv'), list('d', 'ssv', 'header')] },
    post: { parameters: [form, { name: 'scan', in: 'formData', type: 'file' }], produces: ['image/png'] },
    put: { parameters: [form, list('tags', 'pipes', 'formData')] },
    patch: { parameters: [{ name: 'pet', in: 'body', schema: { $ref: '#/definitions/Pet' } }] },
  };
  const shared = { definitions: { Pet: { type: 'object' } }, produces: ['application/xml', 'application/json'] };
  const [get, post, put, patch] = (await described(box, swagger({ '/a': item }, shared))).operations;
  expect(get.parameters.map(({ style, explode }) => `${style} ${explode}`)).toEqual([
    'form false',
    'form true',
    'tabDelimited false',
    'spaceDelimited false',
  ]);
  expect([get.accept, post.accept]).toEqual(['application/json', 'image/png']);
  expect(post.body).toMatchObject({ kind: 'multipart', fields: { scan: { isFile: true } } });
  expect(post.inputSchema.properties.body).toMatchObject({ properties: { scan: file }, required: ['note'] });
  expect(put.body).toMatchObject({ kind: 'form', fields: { tags: { style: 'pipeDelimited', explode: false } } });
  expect(patch).toMatchObject({ body: { kind: 'json' }, inputSchema: { properties: { body: { type: 'object' } } } });
});

test.for([
  [swagger({}, { host: 'shop.example', basePath: '/v2', schemes: ['http', 'https'] }), 'https://shop.example/v2'],
  [swagger({}, { host: 'shop.example:81', schemes: ['http'] }), 'http://shop.example:81/'],
  [
    openapi({}, { servers: [{ url: 'https://{zone}.example/v1', variables: { zone: { default: 'eu' } } }] }),
    'https://eu.example/v1',
  ],
  [openapi({ '/a': { get: { servers: [{ url: 'https://other.example' }] } } }), undefined],
])('the server of %j', async ([document, serverUrl], { box }) => {
  expect((await described(box, document)).serverUrl).toBe(serverUrl);
});

test('an operation of another server is served only at that base URL', async ({ box }) => {
  const post = { operationId: 'upload', servers: [{ url: 'https://uploads.example' }] };
  const document = openapi({ '/a': { post } }, { servers: [{ url: 'https://shop.example' }] });
  expect((await described(box, document)).leftOut[0].reason).toContain('"baseUrl" set to https://uploads.example');
  expect(namesOf(await described(box, document, { baseUrl: 'https://uploads.example/' }))).toEqual(['upload']);
});

test('the most used credential comes first', async ({ box }) => {
  const securitySchemes = { login: { type: 'http', scheme: 'Basic' }, key: { type: 'apiKey', in: 'query', name: 'k' } };
  const document = openapi({ '/a': { get: {} } }, { components: { securitySchemes }, security: [{ key: [] }] });
  expect((await described(box, document)).credentials).toEqual([
    { kind: 'apiKey', in: 'query', name: 'k' },
    { kind: 'http', scheme: 'basic' },
  ]);
});

test('what cannot be used is named, and the rest is served', async ({ box }) => {
  const { operations, leftOut } = await described(
    box,
    openapi({
      '/good': { get: { responses: { 200: { $ref: '#/nowhere' } }, parameters: 'none', summary: 7 } },
      '/lost': { post: jsonBody(ref('Lost')), get: null, trace: {} },
      '/loop': { $ref: '#/paths/~1loop' },
      '/../admin': { get: {} },
      '/odd': { get: { parameters: [{ in: 'query' }] }, put: { parameters: [parameter('a\nb', 'header')] } },
      'x-note': 'not a path',
    }),
  );
  expect(operations.map(({ path }) => path)).toEqual(['/good']);
  expect(Object.fromEntries(leftOut.map(({ operation, reason }) => [operation, reason]))).toEqual({
    'POST /lost': 'Its $ref "#/components/schemas/Lost" leads nowhere.',
    'GET /lost': 'It is not an object.',
    'TRACE /lost': expect.stringContaining('credentials'),
    '* /loop': expect.stringContaining('leads to no end'),
    'GET /../admin': expect.stringContaining('leave the base URL'),
    'GET /odd': expect.stringContaining('lacks its "name"'),
    'PUT /odd': expect.stringContaining('not a valid name for a header'),
  });
});
