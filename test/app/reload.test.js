import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing, processId } from '../support/servers.js';

const isRunning = (pid) => () => {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
};

test('a changed config keeps unchanged upstreams, lets calls finish, and tells the client', async ({ box }) => {
  let notices = 0;
  const prepare = (client) => client.setNotificationHandler('notifications/tools/list_changed', () => notices++);
  const client = await overStdio(box, box.config({ mcpServers: { kept: processId, changed: processId } }), { prepare });
  const [kept, changed] = await Promise.all([client.ok('kept_pid'), client.ok('changed_pid')]);
  let held;
  await new Promise((onprogress) => {
    held = client.callTool({ name: 'changed_hold', arguments: { until: box.path('go') } }, { onprogress });
  });

  notices = 0;
  box.config({
    mcpServers: { kept: processId, changed: { ...processId, env: { NEW: '1' } }, added: listing('hello') },
  });
  await expect.poll(() => client.names()).toContain('added_hello');
  expect(notices).toBeGreaterThan(0);
  expect(await client.ok('kept_pid')).toBe(kept);
  expect(await client.ok('changed_pid')).not.toBe(changed);

  box.write('go', '');
  expect(textOf(await held)).toBe(changed);
  await expect.poll(isRunning(changed)).toBe(false);
});

test('a broken config leaves the old one serving, until it is mended', async ({ box }) => {
  const client = await overStdio(box, box.config({ echo: true }));
  box.config('{"echo": tru');
  await expect.poll(() => client.log).toMatch(/not reloaded, and the old one still serves.\n.*config\.json/);
  expect(await client.ok('echo', { message: 'still' })).toBe('still');
  box.config({ roots: [box.dir] });
  await expect.poll(() => client.names()).toContain('git_status');
  expect(await client.names()).not.toContain('echo');
});

test('a tools file inside a writable root is reloaded only on SIGHUP, whatever else changes', async ({ box }) => {
  const tools = box.write('tools.json', { tools: [{ name: 'first' }] });
  const config = { roots: [box.dir], commands: { node: { tools } } };
  const { child, url } = await serveHttp(box, box.config(config));
  const client = await overHttp(box, url);
  const warnings = () => child.log.match(/tools\.json changed inside a writable root.*kill -HUP \d+/g)?.length;
  box.write('tools.json', { tools: [{ name: 'second' }] });
  await expect.poll(warnings).toBe(1);
  box.config({ ...config, echo: true });
  await expect.poll(warnings).toBe(2);
  expect(await client.names()).toContain('first');
  child.kill('SIGHUP');
  await expect.poll(() => client.names()).toEqual(expect.arrayContaining(['second', 'echo']));
});

test('a config that links into a writable root counts as inside it', async ({ box }) => {
  symlinkSync(box.write('mine.json', { roots: [box.dir] }), box.path('../link.json'));
  const client = await overStdio(box, ['--config', box.path('../link.json')]);
  box.write('mine.json', { roots: [box.dir], echo: true });
  await expect.poll(() => client.log).toContain('inside a writable root');
  expect(await client.names()).not.toContain('echo');
});

test('an mcp-config.json that was found, not named, starts no program after a reload either', async ({ box }) => {
  box.write('mcp-config.json', { servers: [] });
  const { child, url } = await serveHttp(box, []);
  box.write('mcp-config.json', { mcpServers: { up: listing('hello') } });
  await expect.poll(() => child.log).toContain('reloaded');
  expect(await (await overHttp(box, url)).names()).not.toContain('up_hello');
});
