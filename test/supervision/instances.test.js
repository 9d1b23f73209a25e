import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { isAlive } from '../support/processes.js';
import { test } from '../support/scratch.js';
import { processId } from '../support/servers.js';

/** The server, run after `prelude`. */
const withPrelude = (box, prelude) => ({
  ...processId,
  args: ['--import', box.write('prelude.mjs', prelude), ...processId.args],
});

test('a crash fails the call in flight, and the server comes back', async ({ box }) => {
  const client = await overStdio(box, box.config({ mcpServers: { up: processId } }));
  const pid = await client.ok('up_pid');
  const held = await client.callTool(
    { name: 'up_hold', arguments: { until: box.path('never') } },
    { onprogress: () => process.kill(Number(pid), 'SIGKILL') },
  );
  expect(held).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/"up" is unavailable.*SIGKILL/) }],
  });
  expect(await client.ok('up_pid')).not.toBe(pid);
});

test('a slow server does not hold up the first list, and is announced', async ({ box }) => {
  const wait = `import { existsSync } from 'node:fs'; while (!existsSync('go')) await new Promise((r) => setTimeout(r, 20));`;
  let changes = 0;
  const client = await overStdio(
    box,
    box.config({ echo: true, startupWaitMs: 50, mcpServers: { up: withPrelude(box, wait) } }),
    {
      prepare: (client) => client.setNotificationHandler('notifications/tools/list_changed', () => changes++),
    },
  );
  expect(await client.names()).not.toContain('up_pid');
  box.write('go', '');
  await expect.poll(() => changes).toBeGreaterThan(0);
  expect(await client.names()).toContain('up_pid');
});

test('isolate gives each client a process, up to a cap, until it leaves', async ({ box }) => {
  const { url } = await serveHttp(
    box,
    box.config({ mcpServers: { up: { ...processId, isolate: true, maxInstances: 2 } } }),
  );
  const [ada, bo, cy] = await Promise.all([0, 1, 2].map(() => overHttp(box, url)));
  const pids = [await ada.ok('up_pid'), await bo.ok('up_pid')];
  expect(pids[0]).not.toBe(pids[1]);
  expect(await ada.ok('up_pid')).toBe(pids[0]);
  expect(await cy.fails('up_pid')).toContain('"maxInstances"');
  await ada.transport.terminateSession();
  await expect.poll(() => pids.map(isAlive)).toEqual([false, true]);
  expect(pids).not.toContain(await cy.ok('up_pid'));
});

test('a lazy server is listed without running, starts on a call, and stops when idle', async ({ box }) => {
  const mark = `import { writeFileSync } from 'node:fs'; writeFileSync(process.pid + '.started', ''); writeFileSync('last', String(process.pid));`;
  const args = box.config({ mcpServers: { up: { ...withPrelude(box, mark), lazy: true, idleMs: 200 } } });
  expect((await box.run(['tools', ...args])).stdout).toContain('up_pid');
  const first = box.read('last');

  const client = await overStdio(box, args);
  expect(await client.names()).toContain('up_pid');
  expect(box.read('last')).toBe(first);
  const pid = await client.ok('up_pid');
  expect(existsSync(box.path(`${pid}.started`))).toBe(true);
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(await client.ok('up_pid')).not.toBe(pid);
});

test('a reload that changes only how a server is presented keeps its process', async ({ box }) => {
  const client = await overStdio(box, box.config({ mcpServers: { up: processId } }));
  const pid = await client.ok('up_pid');
  box.config({ mcpServers: { up: { ...processId, prefix: 'new_', excludeTools: ['hold'], trustHints: true } } });
  await expect.poll(() => client.names()).toContain('new_pid');
  expect(await client.names()).not.toContain('new_hold');
  expect(await client.ok('new_pid')).toBe(pid);
});

test('a server that was kept through a reload stops when its entry is removed', async ({ box }) => {
  const client = await overStdio(box, box.config({ mcpServers: { up: processId } }));
  const pid = await client.ok('up_pid');
  box.config({ mcpServers: { up: { ...processId, prefix: 'new_' } } });
  await expect.poll(() => client.names()).toContain('new_pid');
  box.config({ echo: true });
  await expect.poll(() => isAlive(pid)).toBe(false);
});
