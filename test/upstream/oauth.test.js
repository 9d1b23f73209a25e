import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { protectedServer } from './servers/protected.js';
import { lists, logIn } from './support.js';

test('a running toolpier says how to log in, and follows the login', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  const { url } = await serveHttp(box, args);
  const client = await overHttp(box, url, { headers: { authorization: 'Bearer from-the-client' } });
  expect(await client.fails('up_run')).toContain(`toolpier login up --config ${args[1]}`);

  await logIn(box, args);
  await lists(client, 'up_run');
});

test('many refused calls share one refresh, and no token is logged or passed on', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  await logIn(box, args);
  const { url, child } = await serveHttp(box, args);
  const client = await overHttp(box, url, { headers: { authorization: 'Bearer from-the-client' } });
  await lists(client, 'up_run');
  const tokens = [...server.access, ...server.refresh];
  server.access.clear();
  await Promise.all([1, 2, 3, 4].map(() => client.ok('up_run')));
  expect([server.runs, server.grants]).toEqual([4, ['authorization_code', 'refresh_token']]);
  expect(server.sent).not.toContain('from-the-client');
  for (const token of tokens) expect(child.log).not.toContain(token);
});

test('a revoked grant asks for a new login', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  await logIn(box, args);
  const client = await overStdio(box, args);
  await lists(client, 'up_run');
  server.access.clear();
  server.refresh.clear();
  expect(await client.fails('up_run')).toContain('toolpier login up');
});

test('only the user can read stored tokens', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  await logIn(box, args);

  const folder = join(box.home, '.local/state/toolpier/oauth');
  expect(readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777)).toEqual([0o600]);
});

test('a pasted address logs in to a server that asks only at call time', async ({ box }) => {
  const server = await protectedServer(box, { open: (method) => method !== 'tools/call' });
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  const client = await overStdio(box, args);
  expect(await client.fails('up_run')).toContain('toolpier login up');
  await logIn(box, args, { paste: true });
  expect(await client.ok('up_run')).toBe('run 1');
});

test('--forget ends a login', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  await logIn(box, args);

  await box.run(['login', 'up', '--forget', ...args]);
  expect((await box.run(['call', 'up_run', ...args])).stderr).toContain('toolpier login up');
});

test('a token that has run out is renewed before it is sent', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  server.lifeSeconds = 0;
  await logIn(box, args);
  const [expired] = server.access;
  server.lifeSeconds = 3600;
  const calls = await Promise.all([1, 2].map(() => box.run(['call', 'up_run', ...args])));
  expect(calls.map(({ status }) => status)).toEqual([0, 0]);
  expect(server.grants).toEqual(['authorization_code', 'refresh_token']);
  expect(server.sent).not.toContain(expired);
});

test('client credentials need no person, and never go to a new issuer', async ({ box }) => {
  const [server, other] = [await protectedServer(box), await protectedServer(box)];
  const oauth = { grant: 'client_credentials', clientId: 'robot', clientSecret: '${SECRET}' };
  const args = box.config({ mcpServers: { up: { url: server.url, oauth } } });
  const client = await overStdio(box, args, { env: { SECRET: 'robot-secret' } });
  expect(await client.ok('up_run')).toBe('run 1');
  server.access.clear();
  expect(await client.ok('up_run')).toBe('run 2');
  server.access.clear();
  server.issuer = other.base;
  expect(await client.fails('up_run')).toContain('"oauth.issuer"');
  expect(other.grants).toEqual([]);
});

test('login explains a server that has none', async ({ box }) => {
  const args = box.config({ mcpServers: { local: { command: 'x' } } });
  expect(await box.run(['login', 'local', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"env"'),
  });
});

test('login suggests the server that was meant', async ({ box }) => {
  const args = box.config({ mcpServers: { local: { command: 'x' } } });
  expect((await box.run(['login', 'locl', ...args])).stderr).toContain('Did you mean "local"?');
});

test('a token that cannot be stored is renewed once, and kept in memory', async ({ box }) => {
  const server = await protectedServer(box);
  const args = box.config({ mcpServers: { up: { url: server.url } } });
  await logIn(box, args);
  // A file in the place of the lock stops every write, even root's.
  const folder = join(box.home, '.local/state/toolpier/oauth');
  box.write(`../home/.local/state/toolpier/oauth/${readdirSync(folder)[0]}.lock`, '');
  server.access.clear();
  const client = await overStdio(box, args);
  await client.ok('up_run');
  await client.ok('up_run');
  expect(server.grants).toEqual(['authorization_code', 'refresh_token']);
});
