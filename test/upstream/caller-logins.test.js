import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { as, auditLines, clientsWith, TOKENS } from '../policy/support.js';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { consentAs, followLink, linkIn, personalServer, submitToken } from './servers/personal.js';
import { CLIENT, hostedProvider } from './servers/providers.js';
import { PATIENTLY } from './support.js';

async function team(box, more) {
  const upstream = await personalServer(box);
  const args = box.config({
    clients: clientsWith(),
    mcpServers: { docs: { url: upstream.url, perCaller: true } },
    ...more,
  });
  const { url } = await serveHttp(box, args);
  const [ada, bo] = await Promise.all([
    overHttp(box, url, as('ada')),
    overHttp(box, url, as('bo', { kind: 'modern' })),
  ]);
  const linkOf = async (client) => linkIn(await client.ok('docs_login'));
  const logIn = async (client, name) => followLink(await linkOf(client), TOKENS[name], name);
  return { upstream, args, url, ada, bo, linkOf, logIn };
}

const docsTools = async (client) => (await client.names()).filter((name) => name.startsWith('docs_')).sort();

test('each caller logs in, is told of their tools, acts as themselves and logs out', async ({ box }) => {
  const { ada, bo, logIn, url } = await team(box);
  let changes = 0;
  ada.setNotificationHandler('notifications/tools/list_changed', () => changes++);
  expect(await docsTools(ada)).toEqual(['docs_login']);
  changes = 0;
  expect(await logIn(ada, 'ada')).toContain('You are logged in');
  await expect.poll(() => changes).toBeGreaterThan(0);
  await expect.poll(() => docsTools(ada)).toEqual(['docs_logout', 'docs_whoami']);
  expect(await docsTools(bo)).toEqual(['docs_login']);

  const link = linkIn(await bo.fails('docs_whoami'));
  expect(link.startsWith(`${url}/login?`)).toBe(true);
  await followLink(link, TOKENS.bo, 'bo');
  expect([await ada.ok('docs_whoami'), await bo.ok('docs_whoami')]).toEqual(['ada', 'bo']);

  await ada.ok('docs_logout');
  expect(await ada.fails('docs_whoami')).toContain('/login?link=');
  expect(await docsTools(ada)).toEqual(['docs_login']);
  expect(await bo.ok('docs_whoami')).toBe('bo');
});

test('a link works only for its caller, only in the browser that proved it, and only once', async ({ box }) => {
  const { ada, linkOf } = await team(box);
  const link = await linkOf(ada);
  const page = await fetch(link, { redirect: 'manual' });
  expect([page.status, await page.text()]).toEqual([200, expect.stringContaining('<form')]);
  expect((await submitToken(link, TOKENS.bo)).status).toBe(403);
  expect((await fetch(link, { ...as('bo'), redirect: 'manual' })).status).toBe(403);
  for (const token of ['', 'nobody', 'two\nlines']) expect((await submitToken(link, token)).status).toBe(401);
  expect((await submitToken(link, 'x'.repeat(20_000))).status).toBe(413);
  const fromElsewhere = { method: 'POST', body: `token=${TOKENS.ada}`, headers: { origin: 'https://other.example' } };
  expect((await fetch(link, fromElsewhere)).status).toBe(403);
  expect((await submitToken(link.replace(/.{4}$/, 'AAAA'), TOKENS.ada)).status).toBe(410);

  const racing = await Promise.all([1, 2, 3].map(() => submitToken(link, TOKENS.ada)));
  expect(racing.map(({ status }) => status).sort()).toEqual([303, 410, 410]);
  const [back, browser] = await consentAs(
    'ada',
    racing.find(({ status }) => status === 303),
  );
  // The model calls again while its user is at the provider.
  await ada.fails('docs_whoami');
  expect((await fetch(back)).status).toBe(403);
  expect((await fetch(back, as('bo'))).status).toBe(403);
  expect((await fetch(back, browser)).status).toBe(200);
  expect((await fetch(back, browser)).status).toBe(410);
  expect(await ada.ok('docs_whoami')).toBe('ada');
  await expect
    .poll(() => auditLines(box))
    .toContainEqual(expect.objectContaining({ event: 'login_refused', openedBy: 'bo' }));
});

test('a link that was made before the login is void after it', async ({ box }) => {
  const { ada, linkOf } = await team(box);
  const comingBack = await consentAs('ada', await submitToken(await linkOf(ada), TOKENS.ada));
  const spare = await linkOf(ada);
  await fetch(...comingBack);
  expect((await submitToken(spare, TOKENS.ada)).status).toBe(410);
});

test('a link expires, and the next call gives a new one', async ({ box }) => {
  const { ada, linkOf } = await team(box);
  const link = await linkOf(ada);
  expect(await linkOf(ada)).toBe(link);
  const folder = '../home/.local/state/toolpier/login-links';
  const file = `${folder}/${readdirSync(box.path(folder)).find((name) => name.endsWith('.json'))}`;
  box.write(
    file,
    box.read(file).replace(/(?<="expiresAt":)\d+/, (time) => time - 600_000),
  );
  expect((await submitToken(link, TOKENS.ada)).status).toBe(410);
  await followLink(await linkOf(ada), TOKENS.ada, 'ada');
});

for (const kind of ['legacy', 'modern']) {
  test(`a ${kind} client that opens URLs is asked to, and its call goes on after the login`, async ({ box }) => {
    const { url } = await team(box);
    const answers = ['decline', 'accept'];
    const prepare = (client) =>
      client.setRequestHandler('elicitation/create', ({ params }) => {
        const action = answers.shift();
        if (action === 'accept') void followLink(params.url, TOKENS.ada, 'ada');
        return { action };
      });
    const ada = await overHttp(box, url, as('ada', { kind, capabilities: { elicitation: { url: {} } }, prepare }));
    expect(await ada.fails('docs_whoami')).toContain('chose not to log in');
    expect(await ada.ok('docs_whoami')).toBe('ada');
  });
}

test('a token is renewed once, and a login that cannot be renewed leads to a new link', async ({ box }) => {
  const { upstream, ada, logIn } = await team(box);
  await logIn(ada, 'ada');
  await ada.ok('docs_whoami');
  upstream.access.clear();
  expect(await Promise.all([1, 2, 3].map(() => ada.ok('docs_whoami')))).toEqual(['ada', 'ada', 'ada']);
  expect(upstream).toMatchObject({ refreshes: 1, reuses: 0 });

  upstream.access.clear();
  upstream.refresh.clear();
  const link = linkIn(await ada.fails('docs_whoami'));
  await expect.poll(() => docsTools(ada)).toEqual(['docs_login']);
  await followLink(link, TOKENS.ada, 'ada');
  expect(await ada.ok('docs_whoami')).toBe('ada');
});

test('the operator sees who is logged in, and revokes one login', async ({ box }) => {
  const { ada, bo, logIn, args } = await team(box);
  await Promise.all([logIn(ada, 'ada'), logIn(bo, 'bo')]);
  await ada.ok('docs_whoami');
  expect((await box.run(['logins', ...args])).stdout).toMatch(/^docs {2}ada {2}since \S+\ndocs {2}bo {2}since \S+\n$/);
  expect((await box.run(['logins', '--revoke', ...args])).status).toBe(2);
  expect((await box.run(['logins', 'docs', '--caller', 'ada', '--revoke', ...args])).status).toBe(0);
  expect(await ada.fails('docs_whoami')).toContain('/login?link=');
  expect(await bo.ok('docs_whoami')).toBe('bo');
  expect(JSON.parse((await box.run(['logins', '--json', ...args])).stdout)).toEqual([
    { server: 'docs', caller: 'bo', since: expect.any(String) },
  ]);
  expect(auditLines(box)).toContainEqual(expect.objectContaining({ event: 'login_revoked', caller: 'ada' }));
});

test('the local caller logs in on stdio, and the terminal shares that login', async ({ box }) => {
  const upstream = await personalServer(box);
  const args = box.config({ mcpServers: { docs: { url: upstream.url, perCaller: true } } });
  const refused = await box.run(['call', 'docs_whoami', ...args]);
  expect(refused.stdout + refused.stderr).toContain('toolpier login docs');
  const client = await overStdio(box, args);
  await fetch(`${linkIn(await client.ok('docs_login'))}&user=me`);
  await expect.poll(() => docsTools(client), PATIENTLY).toContain('docs_whoami');
  expect(await client.ok('docs_whoami')).toBe('me');
  expect((await box.run(['call', 'docs_whoami', ...args])).stdout).toContain('me');
  await box.run(['login', 'docs', '--forget', ...args]);
  await expect.poll(() => docsTools(client), PATIENTLY).toEqual(['docs_login']);
});

test('the local caller on HTTP has no token to show', async ({ box }) => {
  const { ada, linkOf } = await team(box, { clients: undefined });
  await fetch(...(await consentAs('me', await fetch(await linkOf(ada), { redirect: 'manual' }))));
  expect(await ada.ok('docs_whoami')).toBe('me');
});

test('links start at http.publicUrl', async ({ box }) => {
  const { ada } = await team(box, { http: { publicUrl: 'https://tools.example/pier/' } });
  expect(await ada.ok('docs_login')).toContain('\nhttps://tools.example/pier/login?link=');
});

test('a config that cannot keep logins apart or secret is refused', async ({ box }) => {
  const mcpServers = { docs: { url: 'http://127.0.0.1:1/mcp', perCaller: true } };
  const redis = 'redis://127.0.0.1:1';
  for (const [config, message] of [
    [{ redis }, 'needs "redisKey"'],
    [{ redis, redisKey: 'short' }, '16 characters'],
    [{ clients: { local: { token: TOKENS.ada } } }, 'another name'],
    [{ http: { publicUrl: 'https://tools.example/mcp' } }, 'before /mcp'],
    [{ http: { publicUrl: 'https://tools.example' } }, '"http.publicUrl" needs "clients"'],
  ]) {
    const result = await box.run([...box.config({ mcpServers, ...config }), '--http', '0']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});

test('a read-only caller logs in and out', async ({ box }) => {
  const { ada, logIn } = await team(box, { profiles: { default: { readOnly: true } } });
  await logIn(ada, 'ada');
  await expect.poll(() => docsTools(ada)).toEqual(['docs_logout']);
  expect(await ada.fails('docs_whoami')).toContain('readOnly');
  await ada.ok('docs_logout');
  await expect.poll(() => docsTools(ada)).toEqual(['docs_login']);
});

test("a caller's login and its renewal follow the entry's issuer, resource, parameters and scope", async ({ box }) => {
  const { server, address, asked } = await hostedProvider(box, 'entra');
  server.challenge = 'Bearer scope="everything"';
  const [resource, parameters] = ['https://notes.example', { prompt: 'select_account' }];
  const oauth = { ...CLIENT, issuer: address, resource, parameters, scope: 'narrow', exactScope: true };
  const { ada, logIn } = await team(box, { mcpServers: { docs: { url: server.url, perCaller: true, oauth } } });
  await logIn(ada, 'ada');
  expect(await ada.ok('docs_run')).toBe('run 1');
  server.access.clear();
  expect(await ada.ok('docs_run')).toBe('run 2');
  expect(asked).toMatchObject([
    { resource, ...parameters, scope: 'narrow offline_access' },
    { resource, grant_type: 'authorization_code' },
    { resource, grant_type: 'refresh_token' },
  ]);
});

test("the entry that is suggested for a team's client has the public address and a token", async ({ box }) => {
  const http = { publicUrl: 'https://tools.example/pier/' };
  const { child } = await serveHttp(box, box.config({ echo: true, clients: clientsWith(), http }));
  const entry = () => JSON.parse(/client's config: (.*)\n/.exec(child.log)[1]).mcpServers.toolpier;
  const headers = { Authorization: 'Bearer TOKEN' };
  await expect.poll(entry).toEqual({ type: 'http', url: 'https://tools.example/pier/mcp', headers });
});
