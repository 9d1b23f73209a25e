// An MCP server behind OAuth, with its own authorization server. A refresh token is good for one use.
import { createHash, randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/server';
import { legacyHandler } from '../../support/sdk-http.js';
import { sendJson } from '../support.js';

/** `open(method)` says which requests need no token. Returns the state, which has the `url`. */
export async function protectedServer(box, { open = () => false } = {}) {
  const state = { access: new Set(), refresh: new Set(), grants: [], sent: [], runs: 0, lifeSeconds: 3600 };
  const challenges = new Map();
  const mcp = legacyHandler(() => {
    const server = new McpServer({ name: 'protected', version: '1' });
    server.registerTool('run', {}, () => ({ content: [{ type: 'text', text: `run ${++state.runs}` }] }));
    return server;
  });
  const mint = (set) => [...set.add(randomUUID())].at(-1);
  const isValid = {
    authorization_code: (form) =>
      challenges.get(form.get('code')) === createHash('sha256').update(form.get('code_verifier')).digest('base64url'),
    refresh_token: (form) => state.refresh.delete(form.get('refresh_token')),
    client_credentials: (_, headers) => headers.authorization === `Basic ${btoa('robot:robot-secret')}`,
  };

  const base = await box.mockServer((request, response, body) => {
    const { pathname, searchParams } = new URL(request.url, base);
    if (pathname === '/.well-known/oauth-protected-resource/mcp')
      return sendJson(response, {
        resource: state.url,
        authorization_servers: [state.issuer ?? base],
        scopes_supported: state.scopes,
      });
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${base}/${name}`,
      ]);
      return sendJson(response, { issuer: base, response_types_supported: ['code'], ...Object.fromEntries(endpoints) });
    }
    if (pathname === '/registration') return sendJson(response, { ...JSON.parse(body), client_id: 'registered' }, 201);
    if (pathname === '/authorization') {
      const code = randomUUID();
      challenges.set(code, searchParams.get('code_challenge'));
      const location = `${searchParams.get('redirect_uri')}?code=${code}&state=${searchParams.get('state')}`;
      return response.writeHead(302, { location }).end();
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      state.grants.push(form.get('grant_type'));
      if (!isValid[form.get('grant_type')](form, request.headers))
        return sendJson(response, { error: 'invalid_grant' }, 400);
      const tokens = { access_token: mint(state.access), refresh_token: mint(state.refresh) };
      return sendJson(response, { ...tokens, token_type: 'Bearer', expires_in: state.lifeSeconds });
    }
    const token = request.headers.authorization?.replace('Bearer ', '');
    state.sent.push(token);
    if (state.access.has(token) || open(body && JSON.parse(body).method)) return mcp(request, response, body);
    response.writeHead(401, { 'www-authenticate': state.challenge ?? 'Bearer scope="notes"' }).end();
  });
  return Object.assign(state, { base, url: `${base}/mcp` });
}
