import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { protectedServer } from './servers/protected.js';
import { CLIENT, hostedProvider } from './servers/providers.js';
import { lists, logIn, sendJson } from './support.js';

const configFor = (box, { url }, oauth) => box.config({ mcpServers: { up: { url, oauth: { ...CLIENT, ...oauth } } } });
const asProgram = (box, server, oauth) =>
  box.run(['call', 'up_run', ...configFor(box, server, { grant: 'client_credentials', ...oauth })]);

// The recipes of docs/sources/oauth.md.
const RECIPES = {
  entra: (issuer) => ({ issuer, resource: false, parameters: { prompt: 'select_account' } }),
  auth0: () => ({ parameters: { audience: 'https://notes.example' } }),
  google: () => ({ parameters: { access_type: 'offline', prompt: 'consent' } }),
  github: () => ({}),
};

test.for(Object.keys(RECIPES))('%s: a login is renewed, outlasts an outage, and ends', async (name, { box }) => {
  const provider = await hostedProvider(box, name);
  const { server } = provider;
  const args = configFor(box, server, RECIPES[name](provider.address));
  await logIn(box, args);
  const client = await overStdio(box, args);
  await lists(client, 'up_run');
  server.access.clear();
  expect(await client.ok('up_run')).toBe('run 1');

  server.access.clear();
  provider.failure = [503, 'temporarily_unavailable'];
  expect(await client.fails('up_run')).toContain('temporarily_unavailable');
  provider.failure = undefined;
  expect(await client.ok('up_run')).toBe('run 2');

  server.access.clear();
  provider.renewable.clear();
  expect(await client.fails('up_run')).toContain('toolpier login up');
});

test('an issuer that differs from its address is refused, with the setting that accepts it', async ({ box }) => {
  const { server, address, asked } = await hostedProvider(box, 'entra');
  expect((await asProgram(box, server)).stderr).toContain(`set "oauth.issuer" to "${address}"`);
  expect(asked).toEqual([]);
});

test('Entra ID gets the resource as written, and the one scope that it gives a program', async ({ box }) => {
  const { server, address, asked } = await hostedProvider(box, 'entra');
  const oauth = { issuer: address, scope: 'api://notes/.default' };
  expect((await asProgram(box, server, oauth)).stderr).toContain('"oauth.resource"');
  const resource = 'https://notes.example';
  expect(await asProgram(box, server, { ...oauth, resource })).toMatchObject({ status: 0 });
  expect(asked.at(-1)).toEqual({ grant_type: 'client_credentials', scope: oauth.scope, resource });
});

test('Auth0 gets the audience from a program too', async ({ box }) => {
  const { server } = await hostedProvider(box, 'auth0');
  expect(await asProgram(box, server, RECIPES.auth0())).toMatchObject({ status: 0 });
});

test('a provider may skip decoding the secret, and answer with nulls', async ({ box }) => {
  const { server, asked } = await hostedProvider(box, 'careless');
  expect(await asProgram(box, server)).toMatchObject({ status: 0 });
  expect(asked).toHaveLength(1);
});

test('scope adds to the metadata and to a 401, and exactScope replaces both', async ({ box }) => {
  const { server, asked } = await hostedProvider(box, 'github');
  await logIn(box, configFor(box, server));
  await logIn(box, configFor(box, server, { scope: 'extra' }));
  server.challenge = 'Bearer scope="needed"';
  await logIn(box, configFor(box, server, { scope: 'extra' }));
  await logIn(box, configFor(box, server, { scope: 'extra', exactScope: true }));
  expect(asked.flatMap(({ scope }) => scope ?? [])).toEqual(['read', 'extra read', 'extra read needed', 'extra']);
});

test('the secret goes to the configured issuer, and not to another that claims to be it', async ({ box }) => {
  const { server, address } = await hostedProvider(box, 'google');
  const posts = [];
  server.issuer = await box.mockServer(({ method }, response, body) => {
    if (method === 'POST') posts.push(body);
    const endpoints = { authorization_endpoint: server.issuer, token_endpoint: server.issuer };
    sendJson(response, { issuer: address, response_types_supported: ['code'], ...endpoints });
  });
  expect(await asProgram(box, server, { issuer: address })).toMatchObject({ status: 0 });
  expect(posts).toEqual([]);
});

test('parameters cannot replace those that protect a login', async ({ box }) => {
  const args = configFor(box, { url: 'http://127.0.0.1:1/mcp' }, { parameters: { state: 'x' } });
  expect(await box.run(['check', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining('state') });
});

test('oidc-provider takes a secret with signs in it', async ({ box }) => {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => listener.close().closeAllConnections());
  const server = await protectedServer(box);
  server.issuer = `http://127.0.0.1:${listener.address().port}`;
  const client = {
    client_id: CLIENT.clientId,
    client_secret: CLIENT.clientSecret,
    grant_types: ['client_credentials'],
  };
  const provider = new Provider(server.issuer, {
    clients: [{ ...client, redirect_uris: [], response_types: [] }],
    features: {
      clientCredentials: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: 'notes' }) },
    },
  });
  provider.on('grant.success', ({ body }) => server.access.add(body.access_token));
  listener.on('request', provider.callback());
  expect(await asProgram(box, server)).toMatchObject({ status: 0 });
});
