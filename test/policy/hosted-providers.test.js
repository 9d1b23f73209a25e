// Callers who come with tokens as Entra ID, Auth0, Google and GitHub make them. The providers are mocks.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import { expect } from 'vitest';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sendJson } from '../upstream/support.js';
import { auditLines, restCall } from './support.js';

const METADATA = '/.well-known/oauth-protected-resource';

async function signer(box, spell = (base) => base) {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const keys = [await exportJWK(publicKey)];
  const base = await box.mockServer(({ url }, response) =>
    sendJson(response, url === '/keys' ? { keys } : { issuer: spell(base), jwks_uri: `${base}/keys` }),
  );
  const sign = (claims) =>
    new SignJWT({ iss: spell(base), aud: 'app', sub: 'ana', ...claims })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('10m')
      .sign(privateKey);
  return { base, sign };
}

async function serving(box, oauth) {
  const { url, child } = await serveHttp(box, box.config({ echo: true, oauth: { audience: 'app', ...oauth } }));
  const statusWith = async (token) =>
    (await restCall(url, 'echo', { message: 'hi' }, { headers: { authorization: `Bearer ${await token}` } })).status;
  return {
    child,
    statuses: (...tokens) => Promise.all(tokens.map(statusWith)),
    metadata: async (path = '/mcp') => (await fetch(url + METADATA + path)).json(),
    challenge: async () => (await fetch(`${url}/mcp`, { method: 'POST' })).headers.get('www-authenticate'),
  };
}

test('Entra ID: one scope is advertised and another checked, and an application has only roles', async ({ box }) => {
  const { base, sign } = await signer(box);
  const [resource, v1] = ['https://gateway.example/tools/mcp', 'https://sts.example/tenant/'];
  const scopes = { scopes: ['use'], advertisedScopes: ['api://app/use'], roles: ['Tools.Call'] };
  const { statuses, metadata, challenge } = await serving(box, {
    issuer: base,
    resource,
    tokenIssuers: [v1],
    ...scopes,
  });
  expect(await metadata('/tools/mcp')).toMatchObject({ resource, scopes_supported: ['api://app/use'] });
  expect(await challenge()).toContain(`"https://gateway.example${METADATA}/tools/mcp", scope="api://app/use"`);
  const good = [{ scp: 'other use' }, { roles: ['Tools.Call'] }, { scp: 'use', iss: v1 }];
  expect(await statuses(...good.map(sign))).toEqual([200, 200, 200]);
  const bad = [{ scp: 'other' }, { roles: ['use'] }, { scp: 'use', iss: 'https://sts.example/other/' }];
  expect(await statuses(...bad.map(sign))).toEqual([403, 403, 401]);
});

test('roles without scopes keep out whoever has none of them', async ({ box }) => {
  const { base, sign } = await signer(box);
  const { statuses } = await serving(box, { issuer: base, roles: ['Tools.Call'] });
  expect(await statuses(sign({ roles: ['Tools.Call'] }), sign({}))).toEqual([200, 403]);
});

test('Auth0: the issuer is published with its slash, and the audience is one of several', async ({ box }) => {
  const { base, sign } = await signer(box, (url) => `${url}/`);
  const { statuses, metadata } = await serving(box, { issuer: base });
  expect((await metadata()).authorization_servers).toEqual([`${base}/`]);
  expect(await statuses(sign({ aud: ['app', `${base}/userinfo`] }), 'eyJhbGciOiJkaXIifQ..a.b.c')).toEqual([200, 401]);
});

test('Google: an ID token and an access token are held to the same claims', async ({ box }) => {
  const { base, sign } = await signer(box);
  const ana = { aud: 'app', sub: '1', exp: '9999999999', email: 'ana@acme.example', email_verified: 'true' };
  const known = {
    'ya29.a.ana': ana,
    'ya29.stranger': { ...ana, email: 'eve@other.example' },
    'ya29.unverified': { ...ana, email_verified: 'false' },
    'ya29.other-app': { ...ana, aud: 'other' },
    'ya29.expired': { ...ana, exp: '1' },
  };
  const url = await box.mockServer((_, response, body) => {
    const info = known[new URLSearchParams(body).get('access_token')];
    sendJson(response, info ?? { error: 'invalid_token' }, info ? 200 : 400);
  });
  const claims = { email: [ana.email], email_verified: true };
  const { statuses } = await serving(box, { issuer: base, claims, introspection: { style: 'google', url } });
  expect(await statuses(...Object.keys(known), 'ya29.unknown')).toEqual([200, 403, 403, 401, 401, 401]);
  expect(await statuses(sign({ email: ana.email, email_verified: true }), sign({}))).toEqual([200, 403]);
});

test('GitHub: the app asks once about a token, and an outage is no refusal', async ({ box }) => {
  const users = { gho_ana: { id: 7, login: 'ana' }, gho_eve: { id: 8, login: 'eve' } };
  const asked = [];
  const url = await box.mockServer(({ headers }, response, body) => {
    const token = JSON.parse(body).access_token;
    asked.push(token);
    if (token === 'gho_outage') return response.writeHead(502).end();
    if (!users[token] || headers.authorization !== `Basic ${btoa('app:app-secret')}`)
      return sendJson(response, {}, 404);
    sendJson(response, { user: users[token], app: { client_id: 'app' }, scopes: [], expires_at: null });
  });
  const introspection = { style: 'github', url, clientId: 'app', clientSecret: 'app-secret' };
  const { statuses, child } = await serving(box, { issuer: url, claims: { login: ['ana'] }, introspection });
  expect(await statuses('gho_ana', 'gho_ana', 'gho_eve', 'gho_gone', 'gho_outage')).toEqual([200, 200, 403, 401, 503]);
  expect(await statuses('gho_ana')).toEqual([200]);
  expect(asked.filter((token) => token === 'gho_ana')).toHaveLength(1);
  await expect.poll(() => auditLines(box)[0]).toMatchObject({ caller: 'oauth:7' });
  expect(child.log).not.toContain('gho_');
});

test('a provider that anybody can join needs claims', async ({ box }) => {
  const url = 'http://127.0.0.1:1';
  const args = box.config({ oauth: { issuer: url, audience: 'app', introspection: { style: 'google', url } } });
  expect(await box.run(['check', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining('"claims"') });
});

test("oidc-provider's opaque tokens are checked by introspection", async ({ box }) => {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => listener.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const client = { client_id: 'robot', client_secret: 'a+b/c=', grant_types: ['client_credentials'] };
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [], response_types: [] }],
    features: {
      clientCredentials: { enabled: true },
      introspection: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: '' }) },
    },
  });
  listener.on('request', provider.callback());
  async function tokenFor(resource) {
    const headers = { authorization: `Basic ${btoa(`robot:${encodeURIComponent(client.client_secret)}`)}` };
    const body = new URLSearchParams({ grant_type: 'client_credentials', resource });
    return (await (await fetch(`${issuer}/token`, { method: 'POST', headers, body })).json()).access_token;
  }
  const introspection = { url: `${issuer}/token/introspection`, clientId: 'robot', clientSecret: client.client_secret };
  const { statuses } = await serving(box, { issuer, audience: 'urn:app', introspection });
  expect(await statuses(tokenFor('urn:app'), tokenFor('urn:other'), 'made-up')).toEqual([200, 401, 401]);
});
