import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { auditLines, coder } from './support.js';

test('each call is decided, counted and audited under its script', async ({ box }) => {
  const profile = { deny: [{ tool: 'up_work', when: { tag: 'no' } }], rateLimit: { calls: 3, seconds: 600 } };
  const { run, ran } = await coder(box, profile);
  const code = `for (const tag of ['a', 'no', 'b']) console.log(await tools.up_work({ tag }).catch((error) => error.message))`;
  expect(await run(code)).toMatch(/^a\n.*not allowed.*\n.*rateLimit of 3/);
  expect(ran()).toEqual(['a']);
  const calls = () => auditLines(box).filter(({ tool }) => tool);
  await expect
    .poll(() => calls().map(({ tool, through, outcome }) => [tool, through, outcome]))
    .toEqual([
      ['up_work', 'run_code', 'ok'],
      ['up_work', 'run_code', 'denied'],
      ['up_work', 'run_code', 'denied'],
      ['run_code', undefined, 'ok'],
    ]);
  expect([...new Set(calls().map(({ script }) => script))]).toEqual([expect.stringMatching(/^\w{16}$/)]);
});

test('a script reaches neither run_code nor a tool that is only for a page', async ({ box }) => {
  const hidden = { name: 'hidden', inputSchema: { type: 'object' }, _meta: { ui: { visibility: ['app'] } } };
  const { fail, run } = await coder(box, { discovery: 'search' }, { mcpServers: { app: listing(hidden) } });
  expect(await fail('await tools.run_code({ code: "return 1" })')).toContain('cannot call run_code');
  expect(await fail('await tools.call_tool({ name: "run_code", arguments: { code: "1" } })')).toContain('cannot call');
  expect(await fail('await tools.app_hidden({})')).toContain('Unknown tool');
  expect(await run('return "app_hidden" in tools')).toBe('false');
});

test('run_code has the hints of the worst tool that it reaches', async ({ box }) => {
  for (const readOnly of [true, false]) {
    const { client } = await coder(box, { readOnly }, { roots: [box.dir] });
    const { annotations } = (await client.listTools()).tools.find(({ name }) => name === 'run_code');
    expect(annotations).toMatchObject({ readOnlyHint: readOnly, destructiveHint: !readOnly });
  }
});

test.for([
  [{ code: false }, { code: true }],
  [{ code: true }, { code: false }],
  [{ code: undefined }, {}],
])('the profile %o in a project with %o has no run_code', async ([own, inner], { box }) => {
  const more = { profiles: { inner, other: { code: true } }, projects: { [box.dir]: { profile: 'inner' } } };
  const { client } = await coder(box, own, more);
  expect(await client.names()).not.toContain('run_code');
  await expect(client.callTool({ name: 'run_code', arguments: { code: 'return 1' } })).rejects.toThrow('Unknown tool');
});

test("a project's code gives a script nothing that the caller's profile denies", async ({ box }) => {
  const more = { profiles: { inner: { code: true } }, projects: { [box.dir]: { profile: 'inner' } } };
  const { fail, ran } = await coder(box, { code: undefined, deny: ['up_*'] }, more);
  expect(await fail('await tools.up_work({ tag: "a" })')).toContain('not allowed');
  expect(ran()).toEqual([]);
});

test('an ask rule that names run_code asks for the script itself', async ({ box }) => {
  const { fail } = await coder(box, { ask: ['run_code'] });
  expect(await fail('return 1')).toContain('run_code needs an approval');
});

test("a server's own run_code keeps its name", async ({ box }) => {
  const config = { mcpServers: { up: { ...listing('run_code'), prefix: '' } }, profiles: { default: { code: true } } };
  const client = await overStdio(box, box.config(config));
  const named = (await client.listTools()).tools.filter(({ name }) => name.startsWith('run_code'));
  expect(named.map(({ inputSchema }) => inputSchema.properties?.resume)).toEqual([undefined]);
});
