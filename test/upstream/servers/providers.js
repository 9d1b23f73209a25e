// Mocks of hosted identity providers. Each has the habits that its documentation and its users' reports describe.
import { randomUUID } from 'node:crypto';
import { sendJson } from '../support.js';
import { protectedServer } from './protected.js';

export const CLIENT = { clientId: 'the-client', clientSecret: 'a+b/c%41~d=' };

const basic = (encode) => (_, headers) =>
  headers.authorization === `Basic ${btoa(`${CLIENT.clientId}:${encode(CLIENT.clientSecret)}`)}`;
const inForm = (form) => form.client_id === CLIENT.clientId && form.client_secret === CLIENT.clientSecret;

const HABITS = {
  entra: {
    path: '/organizations/v2.0',
    issuer: (base) => `${base}/{tenantid}/v2.0`,
    metadataAt: '/organizations/v2.0/.well-known/openid-configuration',
    scopes: ['api://notes/read'],
    knows: basic(encodeURIComponent),
    refuses({ resource, prompt, grant_type, scope }) {
      if (resource && resource !== 'https://notes.example') return 'invalid_target';
      if (prompt === 'consent') return 'consent_required';
      return grant_type === 'client_credentials' && scope !== 'api://notes/.default' && 'invalid_scope';
    },
    refreshes: ({ scope }) => scope.includes('offline_access'),
    spent: [400, 'interaction_required'],
  },
  auth0: {
    issuer: (base) => `${base}/`,
    knows: inForm,
    refuses: ({ grant_type, audience }) => grant_type === 'client_credentials' && !audience && 'access_denied',
    // Without an audience its token is good for the user's profile alone.
    opens: ({ audience }) => audience === 'https://notes.example',
    refreshes: ({ scope }) => scope.includes('offline_access'),
    spent: [403, 'invalid_grant'],
  },
  google: {
    path: '/',
    issuer: (base) => base,
    offered: ['openid', 'email'],
    knows: basic(encodeURIComponent),
    refreshes: ({ access_type }) => access_type === 'offline',
    keepsRefreshToken: true,
    spent: [400, 'invalid_grant'],
  },
  github: {
    path: '/login/oauth',
    issuer: (base) => `${base}/login/oauth`,
    metadataAt: '/.well-known/oauth-authorization-server/login/oauth',
    offered: [],
    knows: inForm,
    stranger: [200, 'incorrect_client_credentials'],
    spent: [200, 'bad_refresh_token'],
  },
  careless: { issuer: (base) => base, knows: basic(String), nulls: { scope: null, expires_in: null, id_token: null } },
};

/** Gives `address`, the MCP `server` that takes its tokens, and what it was `asked`. `failure` answers token requests. */
export async function hostedProvider(box, name) {
  const { path = '', metadataAt = '/.well-known/openid-configuration', ...habits } = HABITS[name];
  const { stranger = [401, 'invalid_client'], scopes = ['read'], offered = ['offline_access'] } = habits;
  const server = await protectedServer(box);
  const state = { server, asked: [], renewable: new Map(), failure: undefined };
  const codes = new Map();

  function token(form, headers) {
    const refusal = ([status, error]) => [{ error }, status];
    if (state.failure) return refusal(state.failure);
    if (!habits.knows(form, headers)) return refusal(stranger);
    state.asked.push(form);
    if (habits.refuses?.(form)) return refusal([400, habits.refuses(form)]);
    const login = form.code
      ? codes.get(form.code)
      : form.refresh_token
        ? state.renewable.get(form.refresh_token)
        : form;
    if (!login) return refusal(habits.spent);
    const reply = { access_token: randomUUID(), token_type: 'bearer', expires_in: 3600, ...habits.nulls };
    if (habits.opens?.(login) ?? true) server.access.add(reply.access_token);
    if (!(form.refresh_token && habits.keepsRefreshToken) && (habits.refreshes?.(login) ?? true)) {
      state.renewable.delete(form.refresh_token);
      reply.refresh_token = randomUUID();
      state.renewable.set(reply.refresh_token, login);
    }
    return [reply];
  }

  const base = await box.mockServer(({ url, headers }, response, body) => {
    const { pathname, searchParams } = new URL(url, base);
    if (pathname === '/token')
      return sendJson(response, ...token(Object.fromEntries(new URLSearchParams(body)), headers));
    if (pathname === '/authorize') {
      const query = Object.fromEntries(searchParams);
      const [code, error] = [randomUUID(), habits.refuses?.(query)];
      state.asked.push(query);
      codes.set(code, query);
      const answer = new URLSearchParams({ state: query.state, ...(error ? { error } : { code }) });
      return response.writeHead(302, { location: `${query.redirect_uri}?${answer}` }).end();
    }
    if (pathname !== metadataAt) return response.writeHead(404).end();
    sendJson(response, {
      issuer: habits.issuer(base),
      authorization_endpoint: `${base}/authorize`,
      token_endpoint: `${base}/token`,
      jwks_uri: `${base}/keys`,
      response_types_supported: ['code'],
      subject_types_supported: ['pairwise'],
      id_token_signing_alg_values_supported: ['RS256'],
      scopes_supported: offered,
    });
  });
  Object.assign(server, { issuer: base + path, scopes, challenge: 'Bearer' });
  return Object.assign(state, { base, address: base + path });
}
