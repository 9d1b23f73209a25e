// oidc-provider as the identity provider of both toolpier and an upstream, and people's browsers.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, jwtVerify } from 'jose';
import Provider from 'oidc-provider';
import { answerAs } from '../test/upstream/servers/personal.js';

const AGENT = { client_id: 'agent', redirect_uri: 'http://127.0.0.1/agent' };

/** Its own pages take any name with any password. */
export async function identityProvider(box, clients = []) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { privateKey, publicKey } = await generateKeyPair('RS256', { extractable: true });
  const getResourceServerInfo = (_, audience) => ({ scope: 'use', audience, accessTokenFormat: 'jwt' });
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'one' }] },
    clients: [
      { client_id: AGENT.client_id, redirect_uris: [AGENT.redirect_uri], token_endpoint_auth_method: 'none' },
      ...clients,
    ],
    scopes: ['openid', 'offline_access', 'use'],
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, RefreshToken: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    cookies: { keys: ['test'] },
    issueRefreshToken: (_, client) => client.grantTypeAllowed('refresh_token'),
    features: { registration: { enabled: true }, resourceIndicators: { getResourceServerInfo } },
  });
  const seen = { refreshes: 0, registrations: 0, errors: [] };
  provider.on('registration_create.success', () => seen.registrations++);
  provider.on('grant.success', ({ oidc }) => oidc.params.grant_type === 'refresh_token' && seen.refreshes++);
  provider.on('grant.error', (_, error) => seen.errors.push(error.error_detail ?? error.message));
  server.on('request', provider.callback());
  return { issuer, publicKey, seen };
}

/** An MCP server that takes the provider's tokens. `expireTokens()` refuses all that it has seen. */
export async function upstreamBehind(box, { issuer, publicKey }) {
  const [seen, expired] = [new Set(), new Set()];
  const base = await box.mockServer(async (request, response, body) => {
    if (request.url.startsWith('/.well-known/oauth-protected-resource')) {
      const metadata = { resource: `${base}/mcp`, authorization_servers: [issuer], scopes_supported: ['use'] };
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(metadata));
    }
    const token = request.headers.authorization?.slice('Bearer '.length) ?? '';
    const verified = await jwtVerify(token, publicKey, { issuer, audience: `${base}/mcp` }).catch(() => undefined);
    if (!verified || expired.has(token)) return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    seen.add(token);
    answerAs(verified.payload.sub, request, response, body);
  });
  function expireTokens() {
    for (const token of seen) expired.add(token);
  }
  return { url: `${base}/mcp`, seen, expireTokens };
}

/** Keeps cookies, follows redirects, and fills in the provider's forms as `name`. */
export class Person {
  #cookies = new Map();

  constructor(name) {
    this.name = name;
  }

  /** Returns the page that it ends at. `route` may send a request to another address. */
  async visit(url, route = (same) => same, form = undefined) {
    if (url.startsWith(AGENT.redirect_uri)) return { url };
    const response = await fetch(route(url), {
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
      headers: { cookie: [...this.#cookies.values()].join('; ') },
      redirect: 'manual',
    });
    for (const line of response.headers.getSetCookie()) this.#cookies.set(line.split('=')[0], line.split(';')[0]);
    const [text, next] = [await response.text(), response.headers.get('location')];
    if (next) return this.visit(new URL(next, url).href, route);
    const prompt = /name="prompt" value="(\w+)"/.exec(text)?.[1];
    if (prompt) return this.visit(url, route, { prompt, login: this.name, password: 'any' });
    return { url, status: response.status, text };
  }

  /** The headers with which their agent calls `resource`. */
  async agentHeaders(issuer, resource) {
    const code_verifier = this.name.padEnd(43, 'v');
    const code_challenge = createHash('sha256').update(code_verifier).digest('base64url');
    const query = {
      ...AGENT,
      resource,
      scope: 'use',
      response_type: 'code',
      code_challenge,
      code_challenge_method: 'S256',
    };
    const { url } = await this.visit(`${issuer}/auth?${new URLSearchParams(query)}`);
    const code = new URL(url).searchParams.get('code');
    const body = new URLSearchParams({ ...AGENT, resource, code, code_verifier, grant_type: 'authorization_code' });
    const { access_token } = await (await fetch(`${issuer}/token`, { method: 'POST', body })).json();
    return { authorization: `Bearer ${access_token}` };
  }
}
