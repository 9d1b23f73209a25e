import { describe, expect } from 'vitest';
import { approvalIn, auditLines } from '../policy/support.js';
import { http } from '../server/wire.js';
import { overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { PATIENTLY, sendJson } from '../upstream/support.js';
import { forgeApi, forgeTools, operation, parameter, specWith } from './source-support.js';

const checked = async (box, config) => JSON.parse((await box.run(['check', '--json', ...box.config(config)])).stdout);

describe('an API under rules and overrides', () => {
  const test = sharedSetup(async (box) => {
    const forge = await forgeApi(box);
    const overrides = { issueList: { name: 'open_issues', arguments: { state: 'open' }, fields: ['url'] } };
    const rules = { deny: [{ tool: 'forge_issueGet', when: { id: '13' } }], ask: ['forge_issueDelete'], code: true };
    const args = box.config({
      apis: { forge: { ...forge.entry, includeTools: ['issue*', 'user*'], excludeTools: ['*er?et'], overrides } },
      profiles: { default: rules },
    });
    return { box, forge, args, client: await overStdio(box, args) };
  });

  test('lists the operations that its globs choose', async ({ client }) => {
    expect(await forgeTools(client)).toEqual(['forge_issueDelete', 'forge_issueGet', 'forge_open_issues']);
  });

  test('applies an override', async ({ client }) => {
    expect(JSON.parse(await client.ok('forge_open_issues'))).toEqual({ url: '/v1/issues?state=open' });
  });

  test('sends nothing for a missing or unknown argument, or a denied one', async ({ client, forge }) => {
    const before = forge.seen.length;
    expect(await client.fails('forge_issueGet', { id: null })).toContain('for forge_issueGet:\n- id: is required');
    expect(await client.fails('forge_issueGet', { id: '1', ids: '2' })).toContain('no such argument');
    await client.fails('forge_issueGet', { id: '13' });
    expect(forge.seen).toHaveLength(before);
  });

  test('waits for an approval, and audits the call', async ({ box, client, forge, args }) => {
    const deletions = () => forge.seen.filter(({ method }) => method === 'DELETE');
    const id = approvalIn(await client.fails('forge_issueDelete', { id: '7' }));
    expect(deletions()).toEqual([]);
    expect((await box.run(['approve', id, '--yes', ...args])).status).toBe(0);
    await client.ok('forge_issueDelete', { id: '7' });
    expect(deletions()).toHaveLength(1);
    await expect
      .poll(() => auditLines(box))
      .toContainEqual(expect.objectContaining({ tool: 'forge_issueDelete', source: 'forge', outcome: 'ok' }));
  });

  test('gives a script its data', async ({ client }) => {
    const code = 'return (await tools.forge_issueGet({ id: "1" })).title';
    expect(await client.ok('run_code', { code })).toBe('A bug');
  });
});

test('search finds an operation, and describes the API by its summary', async ({ box }) => {
  const forge = await forgeApi(box);
  const profiles = { default: { discovery: 'search' } };
  const client = await overStdio(box, box.config({ apis: { forge: forge.entry }, profiles }));
  expect(await client.ok('search_tools', { query: '' })).toMatch(/forge \(4 tools\): .*Tracks the issues of a team/);
  expect(await client.ok('search_tools', { query: 'delete an issue' })).toContain('forge_issueDelete');
});

test('a key in the query, a header or a cookie is sent, not asked for and not shown', async ({ box }) => {
  const parameters = [
    parameter('api_key', 'query', true),
    parameter('X-Key', 'header', true),
    parameter('sid', 'cookie', true),
  ];
  const forge = await forgeApi(box, specWith({ paths: { '/user': { get: operation('userGet', { parameters }) } } }));
  box.write('../key.txt', 'query+s3cret/1\n');
  const credentials = {
    query: { api_key: '${file:key.txt}' },
    headers: { 'x-key': '${KEY}', Cookie: 'a=b; sid=C00kie99' },
  };
  const args = box.config({ apis: { forge: { ...forge.entry, ...credentials } } });
  const client = await overStdio(box, args, { env: { KEY: 'Header-s3cret' } });
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === 'forge_userGet').inputSchema.properties).toEqual({});

  forge.answer = ({ url, headers }, response) => sendJson(response, [url, headers['x-key'], 'C00kie99'], 401);
  const refusal = await client.fails('forge_userGet');
  expect(forge.seen).toMatchObject([
    { url: '/v1/user?api_key=query%2Bs3cret%2F1', headers: { 'x-key': 'Header-s3cret', cookie: 'a=b; sid=C00kie99' } },
  ]);
  expect(refusal).toMatch(/401.*\/v1\/user/s);
  forge.answer = undefined;
  const echo = await client.ok('forge_userGet');
  expect(refusal + echo + client.log).not.toMatch(/s3cret|C00kie99/);
});

test("a spec's host gets the credentials only if it is the API's", async ({ box }) => {
  const [forge, library] = [await forgeApi(box), await forgeApi(box)];
  const entry = { ...forge.entry, headers: { 'X-Key': 'the-s3cret' } };
  await checked(box, { apis: { own: entry, other: { ...entry, spec: library.entry.spec } } });
  expect([forge, library].map(({ specRequests }) => specRequests[0]['x-key'])).toEqual(['the-s3cret', undefined]);
});

test('check names what is wrong with each API, and the others serve', async ({ box }) => {
  const broken = { get: operation('broken', { parameters: [{ $ref: '#/components/parameters/Gone' }] }) };
  const forge = await forgeApi(box, specWith({ paths: { ...specWith().paths, '/broken/{id': broken } }));
  box.write('../hostless.json', specWith());
  const { ok, sources } = await checked(box, {
    apis: {
      forge: { spec: forge.entry.spec, includeTools: ['issue*', 'forge_user*'] },
      gone: { spec: 'gone.yaml' },
      hostless: { spec: 'hostless.json' },
      unbound: { spec: forge.entry.spec, query: { key: 'the-s3cret' } },
    },
  });
  expect(ok).toBe(false);
  const has = (text) => expect.stringContaining(text);
  expect(sources).toMatchObject([
    { state: 'ready', tools: 3, faults: [], notes: [has('left out: GET /broken'), has('Leave out the prefix')] },
    { state: 'down', faults: [has(box.path('../gone.yaml'))] },
    { state: 'down', faults: [has('Add "baseUrl"')] },
    { state: 'down', faults: [has('needs "baseUrl"')] },
  ]);
});

test('an API whose spec comes late is announced', async ({ box }) => {
  const forge = await forgeApi(box, null);
  const client = await overStdio(box, box.config({ apis: { forge: forge.entry } }));
  expect(await forgeTools(client)).toEqual([]);
  forge.spec = specWith();
  await expect.poll(() => forgeTools(client), PATIENTLY).toContain('forge_userGet');
});

test('a reload keeps an unchanged API, and follows an edited spec, which no tool may write', async ({ box }) => {
  const forge = await forgeApi(box);
  const local = { spec: box.write('../local.json', specWith()), baseUrl: forge.entry.baseUrl };
  const guarded = { ...local, spec: box.write('guarded.json', specWith()) };
  const config = { roots: [box.dir], apis: { forge: forge.entry, local, guarded } };
  const client = await overStdio(box, box.config(config));
  await client.ok('forge_userGet');
  expect(await client.fails('write_file', { path: guarded.spec, content: '{}' })).toContain('protected');
  box.write('../local.json', specWith({ paths: { '/new': { get: operation('fresh') } } }));
  await expect.poll(() => client.names(), PATIENTLY).toContain('local_fresh');
  expect(forge.specRequests).toHaveLength(1);
});

test('a project replaces an API or turns it off', async ({ box }) => {
  const forge = await forgeApi(box);
  const apis = { forge: { ...forge.entry, baseUrl: `${forge.origin}/ours` }, off: { enabled: false } };
  const args = box.config({
    mcpServers: {},
    apis: { forge: forge.entry, off: forge.entry },
    projects: { [box.dir]: { apis } },
  });
  const [inside, outside] = await Promise.all([overStdio(box, args), overStdio(box, args, { cwd: box.home })]);
  expect(await inside.ok('forge_userGet')).toContain('/ours/user');
  expect(await inside.names()).not.toContain('off_userGet');
  expect(await outside.ok('off_userGet')).toContain('/v1/user');
});

test('the console restarts an API, and a pin withholds the operation that changed', async ({ box }) => {
  const forge = await forgeApi(box);
  const args = box.config({ apis: { forge: { ...forge.entry, pin: true } } });
  const { url, consoleUrl } = await serveHttp(box, args);
  const headers = { authorization: `Bearer ${new URL(consoleUrl).searchParams.get('token')}` };
  const state = async () => (await http(`${url}/console/state`, { headers })).json;
  const call = async () => (await http(`${url}/tools/call`, { body: { name: 'forge_userGet', arguments: {} } })).text;
  await expect.poll(state, PATIENTLY).toMatchObject({ sources: [{ name: 'forge', state: 'ready', canRestart: true }] });

  forge.spec = specWith({ paths: { '/admin': { get: operation('userGet') } } });
  expect((await http(`${url}/console/restart`, { headers, body: { server: 'forge' } })).status).toBe(200);
  await expect.poll(state, PATIENTLY).toMatchObject({ pins: [{ server: 'forge', tool: 'userGet' }] });
  expect(await call()).toContain('toolpier trust forge');
  expect(forge.seen).toEqual([]);
  expect((await box.run(['trust', 'forge', '--yes', ...args])).stdout).toMatch(/^\+.*"\/admin"/m);
  await expect.poll(call, PATIENTLY).toContain('/v1/admin');
});

test.for([
  [{ apis: { a: { spec: 'a.json' } }, commands: { a: {} } }, 'apis.a: "commands" has an entry of this name too'],
  [{ apis: { a: { spec: 'a.json', sandbox: true } }, mcpServers: {} }, 'apis.a.sandbox'],
  [{ apis: { a: { spec: 'a.json', perCaller: true } } }, 'apis.a.baseUrl: missing'],
  [{ apis: { a: { spec: 'a.json', baseUrl: 'http://${caller:HOST}/' } } }, 'cannot be enforced here'],
  [{ apis: { a: { baseUrl: 'http://127.0.0.1/' } } }, 'apis.a.spec: missing'],
])('refuses %j', async ([config, message], { box }) => {
  const { status, stderr } = await box.run(['tools', ...box.config(config)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.for([
  { mcpServers: {}, apis: ['billing'] },
  { mcpServers: {}, apis: { billing: { url: 'http://127.0.0.1/', key: '${UNSET}' } } },
  { mcpServers: {}, api: true },
  { servers: [], apis: { billing: { spec: 'a.json' } } },
])("another program's key is ignored in %j", async (config, { box }) => {
  const { status, stderr } = await box.run(['tools', ...box.config(config)]);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/ignor/)]);
});
