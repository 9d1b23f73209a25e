import { expect } from 'vitest';
import { as, clientsWith, TOKENS } from '../policy/support.js';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { followLink, linkIn, personalServer } from '../upstream/servers/personal.js';
import { logIn, PATIENTLY, sendJson } from '../upstream/support.js';
import { forgeApi, forgeTools, specWith } from './source-support.js';

/** An API behind OAuth, whose every reply is the user's name. */
async function protectedApi(box) {
  const answer = (user, _, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(user);
  const provider = await personalServer(box, { answer, defaultUser: 'operator' });
  return { provider, entry: { spec: box.write('../spec.json', specWith()), baseUrl: `${provider.base}/v1` } };
}

async function adaAndBo(box, config) {
  const { url } = await serveHttp(box, box.config(config));
  return Promise.all([overHttp(box, url, as('ada')), overHttp(box, url, as('bo', { kind: 'modern' }))]);
}

test("each caller's variables go in their own requests alone", async ({ box }) => {
  const forge = await forgeApi(box);
  const entry = { ...forge.entry, headers: { Authorization: 'token ${caller:KEY}' }, query: { key: '${caller:KEY}' } };
  const config = { clients: clientsWith(), apis: { forge: entry } };
  config.clients.ada.variables = { KEY: 'key-of-ada' };
  const [ada, bo] = await adaAndBo(box, config);
  await ada.ok('forge_userGet');
  expect(await forgeTools(bo)).toEqual([]);
  expect(await bo.fails('forge_userGet')).toContain('"bo" has no KEY');

  config.clients.bo.variables = { KEY: 'key-of-bo' };
  box.config(config);
  await expect.poll(() => forgeTools(bo), PATIENTLY).toContain('forge_userGet');
  await bo.ok('forge_userGet');
  expect(forge.seen.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/v1/user?key=key-of-ada', 'token key-of-ada'],
    ['/v1/user?key=key-of-bo', 'token key-of-bo'],
  ]);
  expect(forge.specRequests.map(({ authorization }) => authorization)).toEqual([undefined]);
});

test('each caller logs in, acts as themselves and logs out', async ({ box }) => {
  const { entry } = await protectedApi(box);
  const overrides = { userGet: { name: 'whoami' } };
  const forge = { ...entry, perCaller: true, includeTools: ['user*'], overrides };
  const [ada, bo] = await adaAndBo(box, { clients: clientsWith(), apis: { forge } });
  expect(await forgeTools(ada)).toEqual(['forge_login']);
  await followLink(linkIn(await ada.ok('forge_login')), TOKENS.ada, 'ada');
  await expect.poll(() => forgeTools(ada), PATIENTLY).toEqual(['forge_logout', 'forge_whoami']);
  await followLink(linkIn(await bo.fails('forge_whoami')), TOKENS.bo, 'bo');
  expect([await ada.ok('forge_whoami'), await bo.ok('forge_whoami')]).toEqual(['ada', 'bo']);

  await ada.ok('forge_logout');
  expect(await ada.fails('forge_whoami')).toContain('/login?link=');
  expect(await bo.ok('forge_whoami')).toBe('bo');
});

test('toolpier login finds the provider, and a running toolpier follows and renews', async ({ box }) => {
  const { provider, entry } = await protectedApi(box);
  const args = box.config({ apis: { up: entry } });
  const client = await overStdio(box, args);
  expect(await client.fails('up_userGet')).toContain('HTTP 401');
  await logIn(box, args);
  expect(await client.ok('up_userGet')).toBe('operator');
  provider.access.clear();
  expect([await client.ok('up_userGet'), provider.refreshes]).toEqual(['operator', 1]);
  await box.run(['login', 'up', '--forget', ...args]);
  expect((await box.run(['call', 'up_userGet', ...args])).status).toBe(1);
});

test("a login goes to the entry's endpoints, never to those of the spec", async ({ box }) => {
  const { provider } = await protectedApi(box);
  const elsewhere = await forgeApi(box);
  const flows = { authorizationCode: { authorizationUrl: elsewhere.origin, tokenUrl: elsewhere.origin, scopes: {} } };
  const components = { securitySchemes: { login: { type: 'oauth2', flows } } };
  const forge = await forgeApi(box, specWith({ servers: [{ url: elsewhere.origin }], components }));
  forge.answer = ({ url, headers }, response) => {
    const { user } = provider.access.get(headers.authorization?.slice('Bearer '.length)) ?? {};
    sendJson(response, { user }, url.includes('well-known') ? 404 : user ? 200 : 401);
  };
  const bare = await box.run(['login', 'up', '--no-browser', ...box.config({ apis: { up: forge.entry } })]);
  expect(bare.stderr).toContain('Set "oauth.authorizationUrl" and "oauth.tokenUrl"');

  const oauth = {
    clientId: 'ours',
    authorizationUrl: `${provider.base}/authorization`,
    tokenUrl: `${provider.base}/token`,
  };
  const args = box.config({ apis: { up: { ...forge.entry, oauth } } });
  const client = await overStdio(box, args);
  expect(await client.fails('up_userGet')).toContain('toolpier login up');
  expect((await box.run(['check', ...args])).stdout).toContain('Nobody has logged in');
  await logIn(box, args);
  expect(await client.ok('up_userGet')).toContain('operator');
  expect(forge.seen.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(elsewhere.seen).toEqual([]);
});

test('client credentials need only a token endpoint, and no refusal first', async ({ box }) => {
  const forge = await forgeApi(box);
  const tokenUrl = await box.mockServer((_, response) =>
    sendJson(response, { access_token: 'minted', token_type: 'Bearer' }),
  );
  forge.answer = ({ headers }, response) =>
    sendJson(response, {}, headers.authorization === 'Bearer minted' ? 200 : 404);
  const oauth = { grant: 'client_credentials', clientId: 'ours', clientSecret: 'the-s3cret', tokenUrl };
  const called = await box.run([
    'call',
    'forge_userGet',
    ...box.config({ apis: { forge: { ...forge.entry, oauth } } }),
  ]);
  expect(called).toMatchObject({ status: 0 });
});
