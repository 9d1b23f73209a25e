import { symlinkSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing, processId } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const isRunning = (pid) => () => {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
};

describe('after a reload that adds one upstream and changes another', () => {
  const test = sharedSetup(async (box) => {
    const onListChanged = vi.fn();
    const prepare = (client) => client.setNotificationHandler('notifications/tools/list_changed', onListChanged);
    const client = await overStdio(box, box.config({ mcpServers: { kept: processId, changed: processId } }), {
      prepare,
    });
    const [keptPid, changedPid] = await Promise.all([client.ok('kept_pid'), client.ok('changed_pid')]);
    let runningCall;
    await new Promise((onprogress) => {
      runningCall = client.callTool({ name: 'changed_hold', arguments: { until: box.path('go') } }, { onprogress });
    });

    onListChanged.mockClear();
    box.config({
      mcpServers: { kept: processId, changed: { ...processId, env: { NEW: '1' } }, added: listing('hello') },
    });
    await vi.waitFor(async () => expect(await client.names()).toContain('added_hello'), 20_000);
    return { client, onListChanged, keptPid, changedPid, runningCall };
  });

  test('the client hears that the tool list changed', async ({ onListChanged }) => {
    expect(onListChanged).toHaveBeenCalled();
  });

  test('an unchanged upstream keeps its process', async ({ client, keptPid }) => {
    expect(await client.ok('kept_pid')).toBe(keptPid);
  });

  test('the changed upstream has a new process', async ({ client, changedPid }) => {
    expect(await client.ok('changed_pid')).not.toBe(changedPid);
  });

  test('a running call finishes on the old process, which then ends', async ({ box, changedPid, runningCall }) => {
    box.write('go', '');
    expect(textOf(await runningCall)).toBe(changedPid);
    await expect.poll(isRunning(changedPid)).toBe(false);
  });
});

test('a broken config leaves the old one serving, until it is fixed', async ({ box }) => {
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
