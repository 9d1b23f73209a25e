import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { inProject } from '../support/box.js';
import { overHttp, overStdio, SHOWS_PAGES, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';

const PAGE = 'ui://chart/view.html';
const app = (label, forPage = [], version = '2025-11-25') => ({
  command: process.execPath,
  args: [inProject('test/fixtures/app-server.mjs'), label, version, ...forPage],
});
const SERVERS = { a: app('a', ['poll']), b: app('b', ['zoom'], '2026-07-28'), plain: listing('erase') };

const configOf = (box, profile = {}, mcpServers = SERVERS) =>
  box.config({ startupWaitMs: 30_000, mcpServers, profiles: { default: profile } });
const host = (box, ...config) => overStdio(box, configOf(box, ...config), { capabilities: SHOWS_PAGES });
const metaByName = async (client) =>
  Object.fromEntries((await client.listTools()).tools.map(({ name, _meta }) => [name, _meta]));
const read = async (client, uri) => (await client.readResource({ uri })).contents[0];
const call = (client, name, args = {}) => client.callTool({ name, arguments: args });

describe.for(['legacy', 'modern'])('a %s client', (kind) => {
  test.for(['stdio', 'HTTP'])('on %s shows the pages of two servers, which call their tools', async (way, { box }) => {
    const args = configOf(box);
    const url = way === 'HTTP' && (await serveHttp(box, args)).url;
    const connect = (capabilities) =>
      url ? overHttp(box, url, { kind, capabilities }) : overStdio(box, args, { kind, capabilities });
    const client = await connect(SHOWS_PAGES);
    expect(client.getServerCapabilities().extensions).toMatchObject(SHOWS_PAGES.extensions);

    const tools = await metaByName(client);
    for (const label of ['a', 'b']) {
      const uri = `ui://${label}+chart/view.html`;
      expect(tools[`${label}_show`]).toEqual({ ui: { resourceUri: uri }, 'ui/resourceUri': uri });
      const text = `<p>${label} at ${PAGE}</p>`;
      expect(await read(client, uri)).toEqual({ uri, text, _meta: { ui: { prefersBorder: true } } });
    }
    expect(await read(client, PAGE)).toMatchObject({ uri: PAGE, text: `<p>a at ${PAGE}</p>` });
    expect((await call(client, 'a_show')).structuredContent.page).toBe(PAGE);

    expect(tools.poll.ui.visibility).toEqual(['app']);
    expect(await client.ok('poll')).toBe('a ran poll');
    expect(await client.ok('zoom')).toBe('b ran zoom');
    expect(tools).not.toHaveProperty('export');
    await expect(call(client, 'export')).rejects.toThrow('"a" and "b" each have pages');
    expect(tools.plain_erase.ui.visibility).toEqual(['model']);

    const others = await metaByName(await connect({}));
    expect(Object.keys(others).filter((name) => /poll|zoom|^show/.test(name))).toEqual([]);
    expect(others).toHaveProperty('plain_erase', undefined);
  });
});

test('an own name is only for what a page may call', async ({ box }) => {
  const client = await host(box, {}, { a: SERVERS.a, plain: SERVERS.plain });
  const tools = await metaByName(client);
  expect(tools.show).toEqual({ ui: { visibility: ['app'] } });
  expect(await client.ok('export')).toBe('a ran export');
  for (const name of ['reset', 'erase']) {
    expect(tools).not.toHaveProperty(name);
    await expect(call(client, name)).rejects.toThrow('Unknown tool');
  }
});

test('a public name wins over an own one, and is kept from pages', async ({ box }) => {
  const client = await host(box, {}, { a: app('a', ['plain_erase']), plain: SERVERS.plain });
  const { tools } = await client.listTools();
  expect(tools.filter(({ name }) => name === 'plain_erase')).toMatchObject([
    { _meta: { ui: { visibility: ['model'] } } },
  ]);
  expect(await client.ok('plain_erase')).not.toContain('a ran');
});

test('nothing is marked while no server has pages', async ({ box }) => {
  expect(await metaByName(await host(box, {}, { plain: SERVERS.plain }))).toHaveProperty('plain_erase', undefined);
});

test('a call by an own name is under the rules of the public one', async ({ box }) => {
  const client = await host(box, { deny: ['a_poll', 'a_export', { tool: 'b_zoom', when: { size: 2 } }] });
  expect(await client.fails('poll')).toContain('a_poll is not allowed');
  expect(await client.fails('zoom', { size: 2 })).toContain('b_zoom is not allowed');
  expect(await client.ok('zoom', { size: 1 })).toBe('b ran zoom.');
  expect(await client.names()).not.toContain('poll');
  await expect(call(client, 'export')).rejects.toThrow('cannot tell');
});

test('a server that the profile closes is neither a rival nor named', async ({ box }) => {
  const client = await host(box, { deny: ['a_*'] });
  expect(await client.ok('export')).toBe('b ran export');
  await expect(call(client, 'poll')).rejects.toThrow(/Unknown tool "poll"\.(?!.*a_)/);
  await expect(read(client, 'ui://a+chart/view.html')).rejects.toThrow('not allowed');
  expect((await read(client, PAGE)).text).toContain('b at');
});

test.for([PAGE, 'ui://a+*'])('the rule %s binds both URIs of a page', async (glob, { box }) => {
  const uris = [PAGE, 'ui://a+chart/view.html'];
  const denying = await host(box, { resources: { deny: [glob] } }, { a: SERVERS.a });
  for (const uri of uris) await expect(read(denying, uri)).rejects.toThrow('not allowed');
  const allowing = await host(box, { resources: { allow: [glob] } }, { a: SERVERS.a });
  for (const uri of uris) expect((await read(allowing, uri)).uri).toBe(uri);
});

test('under search, pages work and their tools stay from the model', async ({ box }) => {
  const client = await host(box, { discovery: 'search' }, { a: SERVERS.a, b: { ...SERVERS.b, prefix: '' } });
  const tools = await metaByName(client);
  const forModel = Object.keys(tools).filter((name) => tools[name].ui.visibility?.includes('model') ?? true);
  expect(forModel.sort()).toEqual(['a_show', 'call_tool', 'read_output', 'search_tools', 'show']);
  expect(tools.call_tool.ui.visibility).toEqual(['model']);
  for (const name of ['poll', 'zoom', 'export']) expect(tools[name].ui.visibility).toEqual(['app']);
  expect(await client.ok('poll')).toBe('a ran poll');
  expect(await client.ok('call_tool', { name: 'export' })).toBe('b ran export');
  for (const name of ['a_poll', 'poll', 'zoom']) {
    expect(await client.ok('search_tools', { query: name })).not.toMatch(/poll|zoom/);
    expect(await client.fails('call_tool', { name })).toContain('Unknown tool');
  }
});

test('two servers with no prefix keep their pages apart', async ({ box }) => {
  const client = await host(box, {}, { a: { ...SERVERS.a, prefix: '' }, b: { ...SERVERS.b, prefix: '' } });
  const uris = Object.values(await metaByName(client)).flatMap((meta) => meta?.ui?.resourceUri ?? []);
  expect(uris).toEqual([PAGE, 'ui://b+chart/view.html']);
  expect(await read(client, uris[1])).toMatchObject({ uri: uris[1], text: `<p>b at ${PAGE}</p>` });
  expect((await read(client, PAGE)).text).toContain('a at');
});

test('outputChars cuts what the model reads, and not what a page does', async ({ box }) => {
  const client = await host(box, { outputChars: 1000 });
  const size = 5000;
  const shown = await call(client, 'a_show', { size });
  expect(shown.structuredContent.points).toHaveLength(size);
  expect(textOf(shown).length).toBeLessThan(2000);
  expect(await client.ok('poll', { size })).toBe(`a ran poll${'.'.repeat(size)}`);
  expect((await call(client, 'a_export', { size })).structuredContent).toBeUndefined();
  const withoutPages = await overStdio(box, configOf(box, { outputChars: 1000 }));
  expect((await call(withoutPages, 'a_show', { size })).structuredContent).toBeUndefined();
});

test('the lists that a lazy server gave to a client without pages serve one with them', async ({ box }) => {
  const servers = { a: { ...SERVERS.a, lazy: true } };
  const first = await overStdio(box, configOf(box, {}, servers));
  await first.ok('a_show');
  await first.close();
  const reader = await host(box, {}, servers);
  expect((await read(reader, (await metaByName(reader)).a_show.ui.resourceUri)).text).toContain('a at');
  expect(await (await host(box, {}, servers)).ok('poll')).toBe('a ran poll');
});

test('a pinned tool that gains a page waits for trust, and the others go on', async ({ box }) => {
  const { command, args } = app('a');
  const source = readFileSync(args[0], 'utf8');
  const script = box.write('../server.mjs', source.replace('showsPages ?', 'false ?'));
  const config = box.config({ mcpServers: { a: { command, args: args.with(0, script), pin: true } } });
  const run = (...words) => box.run([...words, ...config]);
  expect((await run('call', 'a_show')).status).toBe(0);
  box.write('../server.mjs', source);
  expect((await run('call', 'a_show')).stderr).toContain('toolpier trust a');
  expect((await run('call', 'a_export')).status).toBe(0);
  expect((await run('trust', 'a', '--yes')).stdout).toContain(PAGE);
  expect((await run('call', 'a_show')).status).toBe(0);
});
