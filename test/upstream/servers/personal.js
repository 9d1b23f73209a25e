// An MCP server that many people log in to, with its own authorization server. A refresh token is good for one use.
import { createHash, randomUUID } from 'node:crypto';

const json = (response, value, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

const TOOLS = [{ name: 'whoami', inputSchema: { type: 'object' } }];

/** Answers MCP as `user`. Its tool `whoami` gives that name. */
export function answerAs(user, request, response, body, onCall) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  if (method === 'tools/call') onCall?.(params.arguments);
  const result = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'personal', version: '1' },
    },
    'tools/list': { tools: TOOLS },
    'tools/call': { content: [{ type: 'text', text: user }] },
    ping: {},
  }[method];
  json(response, { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Unknown' } }) });
}

/** The parameter `user` of its login page says who logs in. Returns the state, which has the `url`. */
export async function personalServer(box, { answer = answerAs, lifeSeconds = 3600, defaultUser } = {}) {
  const state = { access: new Map(), refresh: new Map(), calls: [], refreshes: 0, reuses: 0, lifeSeconds };
  const codes = new Map();

  function userOf(form) {
    if (form.get('grant_type') === 'refresh_token') {
      const user = state.refresh.get(form.get('refresh_token'));
      state[state.refresh.delete(form.get('refresh_token')) ? 'refreshes' : 'reuses']++;
      return user;
    }
    const { user, challenge } = codes.get(form.get('code')) ?? {};
    codes.delete(form.get('code'));
    return challenge === createHash('sha256').update(form.get('code_verifier')).digest('base64url') ? user : undefined;
  }

  const base = await box.mockServer((request, response, body) => {
    const { pathname, searchParams } = new URL(request.url, base);
    if (pathname === '/.well-known/oauth-protected-resource/mcp')
      return json(response, { resource: state.url, authorization_servers: [base] });
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${base}/${name}`,
      ]);
      return json(response, { issuer: base, response_types_supported: ['code'], ...Object.fromEntries(endpoints) });
    }
    if (pathname === '/registration') return json(response, { ...JSON.parse(body), client_id: 'registered' }, 201);
    if (pathname === '/authorization') {
      const code = randomUUID();
      codes.set(code, { user: searchParams.get('user') ?? defaultUser, challenge: searchParams.get('code_challenge') });
      const location = `${searchParams.get('redirect_uri')}?code=${code}&state=${searchParams.get('state')}`;
      return response.writeHead(302, { location }).end();
    }
    if (pathname === '/token') {
      const user = userOf(new URLSearchParams(body));
      if (!user) return json(response, { error: 'invalid_grant' }, 400);
      const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
      state.access.set(access_token, { user, expiresAt: Date.now() + state.lifeSeconds * 1000 });
      state.refresh.set(refresh_token, user);
      return json(response, { access_token, refresh_token, token_type: 'Bearer', expires_in: state.lifeSeconds });
    }
    const { user, expiresAt = 0 } = state.access.get(request.headers.authorization?.replace('Bearer ', '')) ?? {};
    if (expiresAt < Date.now()) return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    answer(user, request, response, body, (args) => state.calls.push({ ...args, user }));
  });
  return Object.assign(state, { base, url: `${base}/mcp` });
}

export const linkIn = (text) => /http:\/\/\S+/.exec(text)[0];

/** Posts the form of a login link. */
export const submitToken = (link, token) =>
  fetch(link, { method: 'POST', body: new URLSearchParams({ token }), redirect: 'manual' });

/** Consents at the page that `sentOn` leads to. Returns the address to come back to, and the browser's headers. */
export async function consentAs(user, sentOn) {
  if (sentOn.status !== 303) throw new Error(`${sentOn.status} ${await sentOn.text()}`);
  const { headers } = await fetch(`${sentOn.headers.get('location')}&user=${user}`, { redirect: 'manual' });
  return [headers.get('location'), { headers: { cookie: sentOn.headers.get('set-cookie').split(';')[0] } }];
}

/** Does all that a person does with their link, and returns the last page's text. */
export async function followLink(link, token, user) {
  const response = await fetch(...(await consentAs(user, await submitToken(link, token))));
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return response.text();
}
