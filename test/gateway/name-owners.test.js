import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';

function twoServers(box, startupWaitMs) {
  const server = (env, ...tools) => ({ ...listing('shared', ...tools), prefix: '', env });
  const first = server({ SIGNED: 'first ', WAIT_FOR: box.path('go') }, 'late');
  return box.config({ startupWaitMs, mcpServers: { first, second: server({ SIGNED: 'second ' }, 'early') } });
}

test('a name that callers have seen keeps its server when an earlier one starts late', async ({ box }) => {
  const client = await overStdio(box, twoServers(box, 50));
  expect(await client.ok('shared')).toBe('second shared');
  box.write('go', '');
  await expect.poll(() => client.names()).toContain('late');
  expect(await client.ok('shared')).toBe('second shared');
  const renamed = (await client.names()).find((name) => name.startsWith('shared_'));
  expect(await client.ok(renamed)).toBe('first shared');
});

test('a first call waits for an earlier server that could have the name', async ({ box }) => {
  const calling = box.run(['call', 'shared', ...twoServers(box, 50_000)]);
  // The second server has been listed once its tools are noted in the state folder.
  await expect.poll(() => existsSync(box.path('../home/.local/state/toolpier/seen-tools'))).toBe(true);
  box.write('go', '');
  expect((await calling).stdout).toBe('first shared\n');
});
