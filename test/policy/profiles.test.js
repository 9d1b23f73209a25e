import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { createToolpier } from '../../dist/index.js';
import { fullEntry } from '../relay/support.js';
import { overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { stdioServer } from '../upstream/support.js';
import { as, clientsWith, restCall } from './support.js';

test('a denied tool is refused by every way in, under every name', async ({ box }) => {
  const rules = { deny: ['write_file', 'read_file'] };
  const config = { roots: [box.dir], profiles: { default: rules, lean: { ...rules, discovery: 'search' } } };
  const args = box.config(config);
  const { url } = await serveHttp(box, args);
  const [stdio, lean, legacy, modern] = await Promise.all([
    overStdio(box, args),
    overStdio(box, [...args, '--profile', 'lean']),
    overHttp(box, url),
    overHttp(box, url, { kind: 'modern' }),
  ]);
  const library = await createToolpier({ config });
  box.afterwards(() => library.close());
  const ways = {
    stdio: stdio.fails,
    'HTTP, legacy': legacy.fails,
    'HTTP, 2026-07-28': modern.fails,
    call_tool: (name, input) => lean.fails('call_tool', { name, arguments: input }),
    REST: async (name, input) => (await restCall(url, name, input)).text(),
    terminal: async (name, input) => (await box.run(['call', name, JSON.stringify(input), ...args])).stderr,
    library: async (name, input) => textOf(await library.call(name, input)),
  };
  for (const [way, call] of Object.entries(ways)) {
    for (const name of ['write_file', 'filesystem:write_file', 'filesystem_write_file', 'read_text_file'])
      expect(await call(name, { path: 'x', content: '' }), `${name} by ${way}`).toMatch(
        /the deny rule "\w+_file" of the profile "\w+"/,
      );
  }
  expect(existsSync(box.path('x'))).toBe(false);
  expect(await stdio.names()).not.toContain('write_file');
  expect(await (await fetch(`${url}/tools/list`)).text()).not.toContain('write_file');
});

test('deny beats ask beats allow, and readOnly believes only trusted hints', async ({ box }) => {
  const reading = (name) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } });
  const mcpServers = {
    a: listing('one', 'two', 'three', 'four', reading('look')),
    b: { ...listing(reading('look'), 'touch'), trustHints: true },
  };
  const profiles = {
    mixed: { allow: ['a_{one,two,three}'], ask: ['a_t*', 'b_look'], deny: ['*three'] },
    reader: { readOnly: true },
  };
  const args = box.config({ mcpServers, profiles, startupWaitMs: 30_000 });
  const mixed = await overStdio(box, [...args, '--profile', 'mixed']);
  expect(await mixed.names()).toEqual(['a_one', 'a_two', 'b_look']);
  expect(await mixed.fails('a_two')).toContain('the ask rule "a_t*"');
  expect(await mixed.fails('a_four')).toContain('matches no allow rule');
  expect(await (await overStdio(box, [...args, '--profile', 'reader'])).names()).toEqual(['b_look']);
});

test('a profile limits resources and prompts, however a URI is spelt', async ({ box }) => {
  const profiles = {
    some: { resources: { deny: ['up+note://made/*'] }, prompts: { allow: [] } },
    none: { allow: ['git_*'] },
  };
  const args = box.config({
    mcpServers: { up: await fullEntry(box, 'legacy', 'stdio') },
    profiles,
    startupWaitMs: 30_000,
  });
  const some = await overStdio(box, [...args, '--profile', 'some']);
  expect((await some.readResource({ uri: 'up+note://fixed' })).contents).toHaveLength(1);
  for (const uri of ['up+note://made/7', 'note://made/7', 'up+note://m%61de/7', 'up+note://fixed/%2e%2e/made/7']) {
    await expect(some.readResource({ uri })).rejects.toThrow(/is not allowed/);
    await expect(some.subscribeResource({ uri })).rejects.toThrow(/is not allowed/);
  }
  expect([(await some.listResourceTemplates()).resourceTemplates, (await some.listPrompts()).prompts]).toEqual([
    [],
    [],
  ]);
  await expect(some.getPrompt({ name: 'up_greet', arguments: { who: 'x' } })).rejects.toThrow(/prompts.allow/);

  const none = await overStdio(box, [...args, '--profile', 'none']);
  expect([(await none.listResources()).resources, none.getInstructions()]).toEqual([[], undefined]);
});

test('a profile narrows the roots, and never widens them', async ({ box }) => {
  for (const name of ['docs/a', 'src/b', 'c', '../outside/d']) box.write(name, 'text');
  const roots = [box.path('src'), { path: box.path('docs'), readOnly: true }, box.path('../outside')];
  const client = await overStdio(box, box.config({ roots: [box.dir], profiles: { default: { roots } } }));
  await client.ok('write_file', { path: 'b', content: 'new' });
  await client.ok('read_text_file', { path: box.path('docs/a') });
  expect(await client.fails('write_file', { path: box.path('docs/a'), content: '' })).toContain('read-only');
  for (const name of ['c', '../outside/d'])
    expect(await client.fails('read_text_file', { path: box.path(name) })).toMatch(/^Access denied/);
});

test('a rate limit is for each caller, on every way in', async ({ box }) => {
  const profiles = { default: { rateLimit: { calls: 2, seconds: 600 } } };
  const { url } = await serveHttp(box, box.config({ echo: true, clients: clientsWith(), profiles }));
  const ada = await overHttp(box, url, as('ada'));
  const hello = { message: 'hi' };
  await Promise.all([ada.ok('echo', hello), ada.ok('echo', hello)]);
  expect(await ada.fails('echo', hello)).toMatch(/rateLimit of 2 in 600 s/);
  const refused = await restCall(url, 'echo', hello, as('ada'));
  expect([refused.status, Number(refused.headers.get('retry-after')) > 0]).toEqual([429, true]);
  expect((await restCall(url, 'echo', hello, as('bo'))).status).toBe(200);
});

test("outputChars cuts an upstream's text and its structured content", async ({ box }) => {
  const up = stdioServer('unruly');
  const client = await overStdio(box, box.config({ mcpServers: { up }, profiles: { default: { outputChars: 100 } } }));
  const reply = { result: { content: [], structuredContent: { long: `${'x'.repeat(500)}end` } } };
  const result = await client.callTool({ name: 'up_mirror', arguments: { reply } });
  expect([result.structuredContent, textOf(result).length < 300]).toEqual([undefined, true]);
  const [, id] = /"id": "(\w+)"/.exec(textOf(result));
  expect(await client.ok('read_output', { id, offset: 480 })).toMatch(/xend"}$/);
});
