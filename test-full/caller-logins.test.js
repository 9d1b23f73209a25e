// Needs Debian's redis-server, nginx and chromium.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { as, clientsWith, TOKENS } from '../test/policy/support.js';
import { overHttp, serveHttp } from '../test/support/clients.js';
import { freePort } from '../test/support/processes.js';
import { test } from '../test/support/scratch.js';
import { followLink, linkIn, personalServer } from '../test/upstream/servers/personal.js';
import { protectedServer } from '../test/upstream/servers/protected.js';
import { logIn } from '../test/upstream/support.js';
import { cluster, redisServer } from './cluster.js';
import { identityProvider, Person, upstreamBehind } from './people.js';

const KEY = 'a-key-that-every-replica-has';

/** Every text in Redis, by its key. */
function contentsOf(redis) {
  const ask = (...words) => execFileSync('redis-cli', ['-u', redis.url, ...words], { encoding: 'utf8' }).trim();
  return Object.fromEntries(
    ask('keys', '*')
      .split('\n')
      .map((key) => [key, ask('get', key)]),
  );
}

test('two people log in through oidc-provider and two replicas, and each is themselves upstream', async ({ box }) => {
  const provider = await identityProvider(box);
  const upstream = await upstreamBehind(box, provider);
  const port = await freePort();
  const publicUrl = `http://127.0.0.1:${port}`;
  const config = {
    clients: undefined,
    oauth: { issuer: provider.issuer, audience: `${publicUrl}/mcp`, scopes: ['use'] },
    http: { allowedHosts: ['127.0.0.1'], publicUrl },
    redisKey: KEY,
    mcpServers: { tickets: { url: upstream.url, perCaller: true } },
  };
  const { url, replicas, redis } = await cluster(box, config, port);
  const [ana, ben] = [new Person('ana'), new Person('ben')];
  for (const person of [ana, ben]) {
    const headers = await person.agentHeaders(provider.issuer, `${url}/mcp`);
    person.agent = await overHttp(box, url, { headers, kind: person === ana ? 'legacy' : 'modern' });
    person.direct = await Promise.all(replicas.map((replica) => overHttp(box, replica.url, { headers })));
    for (const client of [person.agent, ...person.direct]) expect(await client.names()).toContain('tickets_login');
  }

  const link = linkIn(await ana.agent.ok('tickets_login'));
  expect(await ben.visit(link)).toMatchObject({ status: 403, text: expect.stringContaining('somebody else') });
  expect(await ana.visit(link)).toMatchObject({ status: 200, text: expect.stringContaining('You are logged in') });
  expect((await ana.visit(link)).status).toBe(410);
  // Each step of this one goes to another replica than the step before.
  let steps = 0;
  const inTurn = (address) => (address.startsWith(url) ? address.replace(url, replicas[steps++ % 2].url) : address);
  expect((await ben.visit(linkIn(await ben.agent.fails('tickets_whoami')), inTurn)).status).toBe(200);
  expect(steps).toBe(3);

  const clients = [ana, ben].flatMap(({ agent, direct }) => [agent, ...direct]);
  const everyone = () => Promise.all(clients.map((client) => client.ok('tickets_whoami')));
  for (const client of clients) await expect.poll(() => client.names()).toContain('tickets_whoami');
  expect(await everyone()).toEqual(['ana', 'ana', 'ana', 'ben', 'ben', 'ben']);
  upstream.expireTokens();
  expect(await everyone()).toEqual(['ana', 'ana', 'ana', 'ben', 'ben', 'ben']);
  expect(provider.seen).toMatchObject({ refreshes: 2, errors: [] });
  const stored = JSON.stringify(contentsOf(redis));
  for (const secret of [...upstream.seen, 'refresh_token']) expect(stored).not.toContain(secret);

  expect((await replicas[0].run(['logins'])).stdout).toMatch(/oauth:ana.*\n.*oauth:ben/);
  expect((await replicas[1].run(['logins', '--caller', 'oauth:ana', '--revoke'])).status).toBe(0);
  for (const client of ana.direct) expect(await client.fails('tickets_whoami')).toContain(`${url}/login?link=`);
  expect(await ben.direct[0].ok('tickets_whoami')).toBe('ben');
  await ben.direct[0].ok('tickets_logout');
  await expect.poll(() => ben.direct[1].names()).toContain('tickets_login');
});

test('a replica with the wrong key says so, and changes nothing', async ({ box }) => {
  const [redis, upstream] = await Promise.all([redisServer(box), personalServer(box)]);
  const config = {
    redis: redis.url,
    clients: clientsWith(),
    mcpServers: { docs: { url: upstream.url, perCaller: true } },
  };
  const argsWith = (redisKey) => ['--config', box.write(`../${redisKey}.json`, { ...config, redisKey })];
  const [right, wrong] = await Promise.all([KEY, `not-${KEY}`].map((key) => serveHttp(box, argsWith(key))));
  const ada = await overHttp(box, right.url, as('ada'));
  await followLink(linkIn(await ada.ok('docs_login')), TOKENS.ada, 'ada');
  const logins = () =>
    Object.entries(contentsOf(redis))
      .filter(([key]) => /login|key-check/.test(key) && !key.endsWith(':lock'))
      .sort();
  const before = logins();

  for (const name of ['ada', 'bo'])
    expect(await (await overHttp(box, wrong.url, as(name))).fails('docs_whoami')).toContain('"redisKey"');
  const revoking = await box.run(['logins', 'docs', '--revoke', ...argsWith(`not-${KEY}`)]);
  expect(revoking).toMatchObject({ status: 1, stderr: expect.stringContaining('"redisKey"') });
  expect(logins()).toEqual(before);
  expect(await ada.ok('docs_whoami')).toBe('ada');
});

test('a login that was stored without a key still opens, and is then encrypted', async ({ box }) => {
  const [redis, upstream] = await Promise.all([redisServer(box), protectedServer(box)]);
  const config = { redis: redis.url, mcpServers: { up: { url: upstream.url } } };
  await logIn(box, box.config(config));
  const [token] = upstream.access;
  const [[key, plain]] = Object.entries(contentsOf(redis)).filter(([name]) => name.startsWith('toolpier:oauth:'));
  expect(JSON.parse(plain)).toMatchObject({ version: 1, value: { grant: { tokens: { access_token: token } } } });

  const call = (more) => box.run(['call', 'up_run', ...box.config({ ...config, ...more })]);
  expect((await call({ redisKey: KEY })).stdout).toContain('run 1');
  expect(contentsOf(redis)[key]).not.toContain(token);
  const keyless = await call();
  expect(keyless.stdout + keyless.stderr).toContain('Set "redisKey"');
  expect((await call({ redisKey: KEY })).stdout).toContain('run 2');
});

test('a person logs in with their token in a real browser', async ({ box }) => {
  const upstream = await personalServer(box, { defaultUser: 'ada' });
  // The provider is on another site, as a real one is, so the cookie has to survive the way back.
  const port = await freePort();
  const mcpServers = { '<docs>': { url: upstream.url, perCaller: true, prefix: 'docs_' } };
  const config = { clients: clientsWith(), http: { publicUrl: `http://localhost:${port}` }, mcpServers };
  const ada = await overHttp(box, (await serveHttp(box, box.config(config), { port })).url, as('ada'));
  const browser = await chromium.launch({
    executablePath: '/usr/bin/chromium',
    args: ['--disable-gpu', '--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  box.afterwards(() => browser.close());
  const page = await browser.newPage();
  await page.goto(linkIn(await ada.ok('docs_login')));
  expect(await page.textContent('h1')).toBe('Log in to <docs>');
  await page.getByLabel('Your token').fill(TOKENS.ada);
  await page.getByRole('button').click();
  await page.getByText('You are logged in').waitFor();
  expect(await ada.ok('docs_whoami')).toBe('ada');
});

test('http.signIn names the client that signs people in', async ({ box }) => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const client = { client_id: 'pier', client_secret: 'a+secret', redirect_uris: [`${url}/login/callback`] };
  const provider = await identityProvider(box, [client]);
  const upstream = await upstreamBehind(box, provider);
  const config = {
    oauth: { issuer: provider.issuer, audience: `${url}/mcp`, scopes: ['use'] },
    http: { signIn: { clientId: 'pier', clientSecret: 'a+secret' } },
    mcpServers: {
      tickets: { url: upstream.url, perCaller: true, oauth: { clientId: 'pier', clientSecret: 'a+secret' } },
    },
  };
  await serveHttp(box, box.config(config), { port });
  const ana = new Person('ana');
  const agent = await overHttp(box, url, { headers: await ana.agentHeaders(provider.issuer, `${url}/mcp`) });
  expect(await ana.visit(linkIn(await agent.ok('tickets_login')))).toMatchObject({ status: 200 });
  expect(await agent.ok('tickets_whoami')).toBe('ana');
  expect(provider.seen.registrations).toBe(0);
});
