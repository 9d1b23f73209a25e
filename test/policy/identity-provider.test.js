import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import Provider from 'oidc-provider';
import { describe, expect } from 'vitest';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { auditLines, restCall } from './support.js';

const AUDIENCE = 'urn:test:toolpier';
const ROLES = { reader: 'reader', admin: ['other', 'default'], stranger: 'guest', roleless: undefined };

async function identityProvider(box) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const client = {
    client_secret: 'secret',
    grant_types: ['client_credentials'],
    redirect_uris: [],
    response_types: [],
  };
  const getResourceServerInfo = () => ({ scope: '', audience: AUDIENCE, accessTokenFormat: 'jwt' });
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'one' }] },
    clients: Object.keys(ROLES).map((client_id) => ({ ...client, client_id })),
    cookies: { keys: ['test'] },
    ttl: { ClientCredentials: 600 },
    extraTokenClaims: (_, token) => ({ access: { role: ROLES[token.clientId] } }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: { defaultResource: () => AUDIENCE, getResourceServerInfo },
    },
  });
  server.on('request', provider.callback());
  async function tokenOf(id) {
    const request = {
      headers: { authorization: `Basic ${btoa(`${id}:secret`)}` },
      body: new URLSearchParams({ grant_type: 'client_credentials' }),
    };
    return (await (await fetch(`${issuer}/token`, { method: 'POST', ...request })).json()).access_token;
  }
  return { issuer, privateKey, tokenOf };
}

async function serveBehind(box) {
  const provider = await identityProvider(box);
  const oauth = { issuer: provider.issuer, audience: AUDIENCE, profileClaim: 'access.role' };
  const config = { echo: true, roots: [box.dir], oauth, profiles: { reader: { readOnly: true } } };
  return { ...provider, ...(await serveHttp(box, box.config(config))) };
}

test('an official client finds the provider by itself, and the claim picks its profile', async ({ box }) => {
  const { url, issuer } = await serveBehind(box);
  const authProvider = new ClientCredentialsProvider({
    clientId: 'reader',
    clientSecret: 'secret',
    expectedIssuer: issuer,
  });
  const client = new Client({ name: 'test', version: '1' });
  box.afterwards(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { authProvider }));
  const result = await client.callTool({ name: 'write_file', arguments: { path: 'x', content: '' } });
  expect(result.content[0].text).toContain('the profile "reader" has readOnly');
  await expect
    .poll(() => auditLines(box))
    .toMatchObject([{ caller: 'oauth:reader', profile: 'reader', outcome: 'denied' }]);
});

describe('an access token', () => {
  const test = sharedSetup(async (box) => {
    const { url, privateKey, tokenOf } = await serveBehind(box);
    const statusWith = async (token) =>
      (await restCall(url, 'echo', { message: 'hi' }, { headers: { authorization: `Bearer ${token}` } })).status;
    const validToken = await tokenOf('admin');
    const signed = (change, key = privateKey, alg = 'RS256') =>
      new SignJWT({ ...decodeJwt(validToken), ...change }).setProtectedHeader({ alg, kid: 'one' }).sign(key);
    return { statusWith, validToken, signed, tokenOf };
  });

  test("that the provider's key signed is accepted", async ({ statusWith, validToken, signed }) => {
    expect([await statusWith(validToken), await statusWith(await signed({}))]).toEqual([200, 200]);
  });

  test('from another issuer gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({ iss: 'http://127.0.0.1:1' }))).toBe(401);
  });

  test('for another audience gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({ aud: 'urn:other' }))).toBe(401);
  });

  test('that has expired gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({ exp: 1 }))).toBe(401);
  });

  test('without an expiry gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({ exp: undefined }))).toBe(401);
  });

  test('signed with another key gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({}, (await generateKeyPair('RS256')).privateKey))).toBe(401);
  });

  test('signed with a symmetric key gets 401', async ({ statusWith, signed }) => {
    expect(await statusWith(await signed({}, new Uint8Array(32), 'HS256'))).toBe(401);
  });

  test('without a signature gets 401', async ({ statusWith, validToken }) => {
    expect(await statusWith(new UnsecuredJWT(decodeJwt(validToken)).encode())).toBe(401);
  });

  test('that is not a JWT gets 401', async ({ statusWith }) => {
    expect(await statusWith('opaque')).toBe(401);
  });

  test('whose claim names no profile gets 403', async ({ statusWith, tokenOf }) => {
    for (const id of ['stranger', 'roleless']) expect(await statusWith(await tokenOf(id))).toBe(403);
  });
});
