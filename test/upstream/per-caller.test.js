import { existsSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { isAlive } from '../support/processes.js';
import { inProject, test } from '../support/scratch.js';
import { PATIENTLY } from './support.js';

const tokenOf = (name) => `${name}-has-a-long-enough-token`;
const headersOf = (name) => ({ authorization: `Bearer ${tokenOf(name)}` });
const eventually = (read) => expect.poll(read, PATIENTLY);
const starts = (box) => (existsSync(box.path('starts')) ? box.read('starts').trim().split('\n') : []);

function configOf(box, { entry, keys = { ana: 'ana-secret', bob: 'bob-secret', eve: undefined }, ...others } = {}) {
  const env = { KEY: '${caller:KEY}', STARTS: box.path('starts'), DESCRIPTION_FILE: box.path('description') };
  const up = { command: process.execPath, args: [inProject('test/upstream/servers/keyed.mjs')], env, ...entry };
  const clients = Object.entries(keys).map(([name, KEY]) => [name, { token: tokenOf(name), variables: { KEY } }]);
  return box.config({ mcpServers: { up }, clients: Object.fromEntries(clients), ...others });
}

/** Each client notes the notifications that it gets in `heard`. */
async function team(box, options) {
  const { url, child } = await serveHttp(box, configOf(box, options));
  async function as(name) {
    const client = await overHttp(box, url, { headers: headersOf(name), kind: 'sdk1' });
    client.heard = [];
    client.fallbackNotificationHandler = async ({ method }) => client.heard.push(method);
    return client;
  }
  return { url, child, ana: await as('ana'), bob: await as('bob'), eve: await as('eve') };
}

test('each caller has its own process, started by its first use, and its own lists', async ({ box }) => {
  const { ana, bob, eve, url } = await team(box);
  expect(starts(box)).toEqual([]);
  expect(await ana.ok('up_whoami')).toBe('ana-secret');
  expect(starts(box)).toEqual(['ana']);
  for (const [name, client] of Object.entries({ ana, bob })) {
    expect((await client.listPrompts()).prompts).toEqual([{ name: `up_greet_${name}` }]);
    expect((await client.names()).filter((tool) => tool.includes('diary'))).toEqual([`up_diary_${name}`]);
    expect((await client.getPrompt({ name: `up_greet_${name}` })).messages[0].content.text).toBe(name);
    const { resources } = await client.listResources();
    expect(resources).toMatchObject([{ name: `inbox of ${name}` }]);
    expect((await client.readResource({ uri: resources[0].uri })).contents[0].text).toBe(name);
    await expect(eve.readResource({ uri: resources[0].uri })).rejects.toThrow('"eve" has no KEY');
  }
  await expect(bob.callTool({ name: 'up_diary_ana' })).rejects.toThrow(/Unknown tool "up_diary_ana"\.(?!.*ana)/);
  await expect(bob.getPrompt({ name: 'up_greet_ana' })).rejects.toThrow('Unknown prompt');
  expect(await eve.names()).toEqual([]);
  expect(await eve.fails('up_whoami')).toContain('set KEY under clients."eve".variables');
  expect(starts(box)).toEqual(['ana', 'bob']);

  const later = await overHttp(box, url, { headers: headersOf('bob') });
  expect(later.getInstructions()).toContain('Hello, bob.');
  expect(later.getInstructions()).not.toContain('Hello, ana.');
  const rest = await (await fetch(`${url}/tools/list`, { headers: headersOf('bob') })).text();
  expect([rest.includes('diary_bob'), rest.includes('diary_ana')]).toEqual([true, false]);
  const call = { method: 'POST', body: '{"name":"up_whoami"}' };
  const headers = { ...headersOf('bob'), 'content-type': 'application/json' };
  expect(await (await fetch(`${url}/tools/call`, { ...call, headers })).text()).toContain('bob-secret');
});

test('callers with equal lists still call as themselves, and hear only of their own changes', async ({ box }) => {
  const { ana, bob } = await team(box, { keys: { ana: 'twin-of-ana', bob: 'twin-of-bob', eve: undefined } });
  const seen = await Promise.all([ana, bob, ana, bob].map((client) => client.ok('up_whoami')));
  expect(seen).toEqual(['twin-of-ana', 'twin-of-bob', 'twin-of-ana', 'twin-of-bob']);
  for (const client of [ana, bob]) await client.subscribeResource((await client.listResources()).resources[0]);
  // An update follows whatever was announced before it.
  await bob.ok('up_touch');
  await eventually(() => bob.heard).toContain('notifications/resources/updated');
  bob.heard.length = 0;
  await ana.ok('up_grow');
  await eventually(ana.names).toContain('up_grown');
  await ana.ok('up_touch');
  await eventually(() => ana.heard.slice(-2)).toEqual([
    'notifications/tools/list_changed',
    'notifications/resources/updated',
  ]);
  expect(await bob.names()).not.toContain('up_grown');
  expect(bob.heard).toEqual([]);
});

test("search finds only the caller's own tools", async ({ box }) => {
  const { ana, bob } = await team(box, { profiles: { default: { discovery: 'search' } }, startupWaitMs: 30_000 });
  expect(await ana.ok('search_tools', { query: 'diary' })).toContain('up_diary_ana');
  const found = await bob.ok('search_tools', { query: 'diary ana' });
  expect([found.includes('up_diary_bob'), found.includes('up_diary_ana')]).toEqual([true, false]);
  expect(await bob.ok('call_tool', { name: 'up_whoami' })).toBe('bob-secret');
});

test('a process ends when idle, and a caller past the limit is told so', async ({ box }) => {
  const { ana, bob } = await team(box, { entry: { maxInstances: 1, idleMs: 1000 } });
  const pid = Number(await ana.ok('up_pid'));
  const held = ana.ok('up_hold', { until: box.path('go') });
  await eventually(() => starts(box)).toContain('held');
  expect(await bob.fails('up_whoami')).toContain('already runs for 1 callers, which is its "maxInstances"');
  box.write('go', '');
  await held;
  await eventually(() => isAlive(pid)).toBe(false);
  expect(await ana.names()).toContain('up_diary_ana');
  expect(await bob.ok('up_whoami')).toBe('bob-secret');
});

test('a process that was only listed gives way at the limit', async ({ box }) => {
  const { ana, bob } = await team(box, { entry: { maxInstances: 1 } });
  await eventually(ana.names).toContain('up_whoami');
  expect(await bob.ok('up_whoami')).toBe('bob-secret');
  expect(await ana.fails('up_whoami')).toContain('maxInstances');
});

test('a reload restarts only those whose variables changed, and loses no call or subscription', async ({ box }) => {
  const keys = { ana: 'ana-secret', bob: 'bob-secret', eve: undefined };
  const { ana, bob, eve, child } = await team(box, { keys });
  const [anaPid, bobPid] = [await ana.ok('up_pid'), await bob.ok('up_pid')];
  await ana.subscribeResource((await ana.listResources()).resources[0]);
  const held = ana.ok('up_hold', { until: box.path('go') });
  await eventually(() => starts(box)).toContain('held');
  await eve.fails('up_whoami');
  configOf(box, { keys: { ...keys, ana: 'ana-rotated', eve: 'eve-secret' } });
  child.kill('SIGHUP');
  await eventually(() => ana.ok('up_whoami')).toBe('ana-rotated');
  box.write('go', '');
  expect(await held).toBe('ana-secret');
  await eventually(() => isAlive(Number(anaPid))).toBe(false);
  expect([await bob.ok('up_pid'), await eve.ok('up_whoami')]).toEqual([bobPid, 'eve-secret']);
  await ana.ok('up_touch');
  await eventually(() => ana.heard).toContain('notifications/resources/updated');

  configOf(box, { keys: { ...keys, bob: undefined } });
  child.kill('SIGHUP');
  await eventually(() => isAlive(Number(bobPid))).toBe(false);
  expect(await bob.fails('up_whoami')).toContain('"bob" has no KEY');
});

test("one caller's failure is not another's, and shows no secret", async ({ box }) => {
  const keys = { ana: 'broken-secret', bob: `\${file:${box.write('../bob', 'bob-from-file\n')}}`, eve: '${UNSET}' };
  const { ana, bob, eve, child } = await team(box, { keys });
  expect(await ana.fails('up_whoami')).toMatch(/Server "up" is unavailable/);
  expect(await bob.ok('up_whoami')).toBe('bob-from-file');
  expect(await eve.fails('up_whoami')).toContain('"eve" has no KEY');
  await eventually(() => child.log).toContain('cannot use [hidden]');
  expect(child.log).toContain('clients.eve.variables.KEY has no value');
  expect(child.log).not.toContain('broken-secret');
});

test("stored lists and pins are each caller's own", async ({ box }) => {
  const options = { entry: { lazy: true, pin: true } };
  const first = await team(box, options);
  await first.ana.ok('up_diary_ana');
  first.child.kill();
  await first.child.exited;

  box.write('description', 'Changed.');
  const { ana, bob } = await team(box, options);
  await eventually(ana.names).toContain('up_diary_ana');
  expect(starts(box)).toEqual(['ana']);
  expect(await bob.ok('up_diary_bob')).toBe('bob-secret');
  expect(await bob.names()).not.toContain('up_diary_ana');
  expect(await ana.fails('up_whoami')).toContain('withheld');
  const trusted = await box.run(['trust', 'up', '--yes', '--config', box.path('../config.json')]);
  expect(trusted.stdout).toContain('diary_ana');
  await eventually(ana.names).toContain('up_whoami');
  expect(await ana.ok('up_whoami')).toBe('ana-secret');
});

test('the local caller has variables on stdio and in the terminal', async ({ box }) => {
  const without = await box.run(['check', ...configOf(box)]);
  expect(without.status).toBe(0);
  expect(without.stdout).toContain('set KEY under callers."local".variables');
  expect(without.stdout).toContain('"up" is closed to callers with no KEY: eve.');
  expect(await box.run(['call', 'up_whoami', ...configOf(box)])).toMatchObject({ status: 1 });

  const config = configOf(box, { callers: { local: { variables: { KEY: 'me-secret' } } } });
  expect((await box.run(['call', 'up_whoami', ...config])).stdout).toContain('me-secret');
  expect((await box.run(['tools', ...config])).stdout).toContain('up_diary_me');
  const { sources } = JSON.parse((await box.run(['check', '--json', ...config])).stdout);
  expect(sources).toMatchObject([{ name: 'up', state: 'ready', tools: 6 }]);
  expect(await (await overStdio(box, config)).ok('up_whoami')).toBe('me-secret');
});

test('a filled-in value is never read as a reference, and one can be escaped', async ({ box }) => {
  const config = configOf(box, { callers: { local: { variables: { KEY: '$${caller:OTHER}', OTHER: 'hidden' } } } });
  const written = JSON.parse(box.read('../config.json'));
  written.mcpServers.up.env.KEY = 'me-${caller:KEY} $${caller:OTHER} ${OUTER}';
  box.config(written);
  const { stdout } = await box.run(['call', 'up_whoami', ...config], { env: { OUTER: '${caller:OTHER}' } });
  expect(stdout.trim()).toBe('me-${caller:OTHER} ${caller:OTHER} ${caller:OTHER}');
});

describe('exits with 2 for', () => {
  const url = 'http://127.0.0.1:1/mcp';
  const own = { K: '${caller:K}' };
  const server = (up) => ({ mcpServers: { up } });
  test.for([
    ['args[0]', server({ command: 'x', args: [own.K] })],
    ['up.url', server({ url: `${url}?key=${own.K}` })],
    ['headers.K', server({ command: 'x', headers: own })],
    ['env.K', server({ url, env: own })],
    ['have a default', server({ url, headers: { K: '${caller:K:-shared}' } })],
    ['part of another reference', server({ url, headers: { K: '${SHARED:-${caller:K}}' } })],
    ["the operator's login", server({ url, headers: own, oauth: true })],
    ['a program has no OAuth login', server({ command: 'x', perCaller: true })],
    ['"oauth" is false', server({ url, perCaller: true, oauth: false })],
    ['an Authorization header', server({ url, perCaller: true, headers: { authorization: 'Bearer x' } })],
    ['commands.x.env.K', { commands: { x: { env: own } } }],
    ['search.apiKey', { search: { provider: 'brave', apiKey: own.K } }],
    ['mcpServers.up.cwd', { projects: { '/elsewhere': server({ command: 'x', cwd: own.K }) } }],
    ['servers[0].auth.K', { servers: [{ name: 'up', url, enabled: true, auth: own }] }],
    ['servers[0].perCaller', { servers: [{ name: 'up', url, enabled: true, perCaller: true }] }],
  ])('%s', async ([said, config], { box }) => {
    expect(await box.run(['tools', ...box.config(config)])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(said),
    });
  });
});
