import { dirname } from 'node:path';
import { describe, expect } from 'vitest';
import { overStdio, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { scriptedServer } from './scripted.js';

const NEVER_MS = 600_000;
const configWith = (box, { entry }, more) =>
  box.config({ startupWaitMs: NEVER_MS, mcpServers: { up: entry }, ...more });
const otherFolder = (box) => dirname(box.write('../other/server.txt', ''));

describe('a lazy server', () => {
  test('is listed whole, without a start, from another folder, PATH and environment', async ({ box }) => {
    const server = scriptedServer(box, { lazy: true, inheritEnv: true, env: { PATH: '${PATH}' } });
    const args = configWith(box, server);
    await box.run(['tools', ...args]);
    const env = { PATH: `/opt/client:${box.env.PATH}`, CLIENT_TOKEN: 'only-this-client-has-it' };
    const client = await overStdio(box, args, { cwd: otherFolder(box), env });
    expect(await client.names()).toEqual(['up_work']);
    expect((await client.listPrompts()).prompts).toHaveLength(1);
    expect((await client.listResources()).resources).toHaveLength(1);
    expect(client.getInstructions()).toContain('Mind the gap.');
    expect(server.log()).toEqual(['start']);
  });

  test.for([
    ['a path in its arguments is relative', (entry) => entry.args.push('--data=./app.db'), {}],
    ['its lists name the folder', () => {}, { quotesFolder: true }],
  ])('is asked anew in another folder if %s', async ([, change, script], { box }) => {
    const server = scriptedServer(box, { lazy: true });
    change(server.entry);
    server.behave(script);
    const args = configWith(box, server);
    await box.run(['tools', ...args]);
    server.behave({ tools: ['other'] });
    expect(await (await overStdio(box, args, { cwd: otherFolder(box) })).names()).toEqual(['up_other']);
  });

  test.for([[['HUB_TOKEN']], [true]])(
    'shares no lists between two credentials, with inheritEnv %j',
    async ([inheritEnv], { box }) => {
      const server = scriptedServer(box, { lazy: true, inheritEnv });
      const args = configWith(box, server);
      await box.run(['tools', ...args], { env: { HUB_TOKEN: 'first-account-1234' } });
      server.behave({ tools: ['other'] });
      const client = await overStdio(box, args, { env: { HUB_TOKEN: 'second-account-5678' } });
      expect(await client.names()).toEqual(['up_other']);
    },
  );

  test("keeps its lists when a client's own token is new in each session", async ({ box }) => {
    const server = scriptedServer(box, { lazy: true, inheritEnv: true });
    const args = configWith(box, server);
    await box.run(['tools', ...args], { env: { CLAUDE_SESSION_TOKEN: 'first-session-1234' } });
    const client = await overStdio(box, args, { env: { CLAUDE_SESSION_TOKEN: 'second-session-5678' } });
    expect(await client.names()).toEqual(['up_work']);
    expect(server.log()).toEqual(['start']);
  });

  test('shares no lists between two projects', async ({ box }) => {
    const server = scriptedServer(box, { lazy: true });
    const project = { mcpServers: { db: server.entry } };
    const args = box.config({ startupWaitMs: NEVER_MS, projects: { [box.dir]: project, [otherFolder(box)]: project } });
    await box.run(['tools', ...args]);
    server.behave({ tools: ['other'] });
    expect(await (await overStdio(box, args, { cwd: otherFolder(box) })).names()).toEqual(['db_other']);
  });

  test('keeps for other clients the tools that it hides from one', async ({ box }) => {
    const server = scriptedServer(box, { lazy: true });
    server.behave({ toolForSampling: 'sample' });
    const args = configWith(box, server);
    await box.run(['tools', ...args]);
    const plain = await overStdio(box, args);
    await plain.ok('up_work');
    await expect.poll(plain.names).toEqual(['up_work']);
    await plain.close();
    expect(await (await overStdio(box, args, { capabilities: { sampling: {} } })).names()).toContain('up_sample');
    expect(await (await overStdio(box, args)).names()).toEqual(['up_work']);
  });

  test('keeps its process with idleMs false', async ({ box }) => {
    const [kept, brief] = [false, 1].map((idleMs) => scriptedServer(box, { lazy: true, idleMs }, `s${idleMs}`).entry);
    const client = await overStdio(box, box.config({ mcpServers: { kept, brief } }));
    const [keptPid, briefPid] = [await client.ok('kept_work'), await client.ok('brief_work')];
    await expect.poll(() => client.ok('brief_work')).not.toBe(briefPid);
    expect(await client.ok('kept_work')).toBe(keptPid);
  });
});

describe('a slow server that is not lazy', () => {
  /** Runs it once, and then has a client list its tools while it is held at its start. */
  async function whileStarting(box, { keys, first = {}, second = {}, flags = [] } = {}) {
    const server = scriptedServer(box, keys);
    server.behave(first);
    const args = [...configWith(box, server), ...flags];
    await box.run(['tools', ...args]);
    server.behave({ ...second, waitFor: box.path('go') });
    const client = await overStdio(box, args);
    const announced = new Promise((resolve) =>
      client.setNotificationHandler('notifications/tools/list_changed', resolve),
    );
    expect(await client.names()).toEqual(['up_work']);
    return { server, client, announced, letStart: () => box.write('go', '') };
  }

  test('is listed from its stored lists, and a call waits for it', async ({ box }) => {
    const { client, letStart } = await whileStarting(box);
    expect((await client.listPrompts()).prompts).toHaveLength(1);
    expect(client.getInstructions()).toContain('Mind the gap.');
    const call = client.ok('up_work');
    letStart();
    expect(await call).toMatch(/^\d+$/);
  });

  test.for([
    ['lists other tools', { tools: ['other'] }, ['up_other']],
    ['fails to start', { fails: true }, []],
  ])('is announced when it %s', async ([, second, names], { box }) => {
    const { client, announced, letStart } = await whileStarting(box, { second });
    letStart();
    await announced;
    expect(await client.names()).toEqual(names);
  });

  test.for([
    ['a pinned tool has changed', { keys: { pin: true }, second: { description: 'new' } }, /withheld/],
    [
      'a tool no longer only reads',
      { keys: { trustHints: true }, first: { annotations: { readOnlyHint: true } }, flags: ['--read-only'] },
      /has changed/,
    ],
  ])('gets no call that waited for it, if %s', async ([, setup, refusal], { box }) => {
    const { server, client, letStart } = await whileStarting(box, setup);
    const call = client.callTool({ name: 'up_work', arguments: {} });
    await client.ping();
    letStart();
    expect(textOf(await call)).toMatch(refusal);
    expect(server.log()).not.toContain('work');
  });

  test('counts as down after its startupTimeoutMs', async ({ box }) => {
    const server = scriptedServer(box, { startupTimeoutMs: 200 });
    server.behave({ waitFor: box.path('never') });
    const { stdout } = await box.run(['check', ...configWith(box, server)]);
    expect(stdout).toContain('200 ms');
  });
});

describe('a server that asks before the client has greeted', () => {
  const roots = { roots: [{ uri: 'file:///project' }] };
  const form = { message: 'Who are you?', requestedSchema: { type: 'object', properties: {} } };

  test.for([
    ['roots', { asks: { method: 'roots/list' } }, roots],
    ['roots, and lists nothing without them', { asks: { method: 'roots/list' }, listsAfterAnswer: true }, roots],
    ['input', { asks: { method: 'elicitation/create', params: form } }, { action: 'decline' }],
  ])('is answered when it asks for %s', async ([, script, answer], { box }) => {
    const server = scriptedServer(box);
    server.behave(script);
    const client = await overStdio(box, configWith(box, server), {
      capabilities: { roots: {}, elicitation: { form: {} } },
      prepare: (client) => client.setRequestHandler(script.asks.method, () => answer),
    });
    expect(await client.names()).toEqual(['up_work']);
    expect(JSON.parse(await client.ok('up_work'))).toEqual(answer);
  });
});
