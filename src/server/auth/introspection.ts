// Asking an identity provider about an access token that is not a JWT.

import type { JWTPayload } from 'jose';
import type { IntrospectionSettings } from '../../config/settings.js';
import { deadlineSignal } from '../../core/deadline.js';
import { isJsonObject, type JsonObject, parseJsonObject } from '../../core/json.js';
import type { Services } from '../../system/services.js';
import { FETCH_TIMEOUT_MS } from './provider-metadata.js';

const MAX_REPLY_BYTES = 1 << 20;
/** Anybody can send a made-up token, and each costs a request. */
const MOST_AT_ONCE = 64;
/** For a token that never expires. Its streams end then, and the next one is checked anew. */
const ASSUMED_LIFE_S = 3600;

interface Style {
  request(token: string): { type: string; body: string };
  /** The statuses that mean "not a valid token". */
  refusals: number[];
  claims(reply: JsonObject): JsonObject | undefined;
}

const form = (fields: Record<string, string>): ReturnType<Style['request']> => ({
  type: 'application/x-www-form-urlencoded',
  body: new URLSearchParams(fields).toString(),
});

const STYLES: Record<IntrospectionSettings['style'], Style> = {
  // RFC 7662.
  standard: {
    request: (token) => form({ token, token_type_hint: 'access_token' }),
    refusals: [],
    // A refresh token is active too, and a bound one needs a proof that is not checked here.
    claims: (reply) =>
      reply.active === true && !reply.cnf && /^(bearer|access_token)$/i.test(String(reply.token_type ?? 'bearer'))
        ? reply
        : undefined,
  },
  google: {
    request: (token) => form({ access_token: token }),
    refusals: [400, 401],
    // Every value comes as text.
    claims: (reply) => ({ ...reply, exp: Number(reply.exp), email_verified: String(reply.email_verified) === 'true' }),
  },
  github: {
    request: (token) => ({ type: 'application/json', body: JSON.stringify({ access_token: token }) }),
    refusals: [404, 422],
    claims: ({ user, app, scopes, expires_at }) =>
      isJsonObject(user) && isJsonObject(app)
        ? {
            // A login can be given up, and then taken by somebody else.
            sub: String(user.id),
            login: user.login,
            aud: app.client_id,
            scope: scopes,
            exp: typeof expires_at === 'string' ? Date.parse(expires_at) / 1000 : undefined,
          }
        : undefined,
  },
};

/** Gives a live token's claims, or undefined. Throws if the provider does not say. */
export function introspector(
  settings: IntrospectionSettings,
  audience: string,
  { http }: Services,
): (token: string) => Promise<JWTPayload | undefined> {
  const style = STYLES[settings.style];
  const { clientId, clientSecret = '' } = settings;
  const login = clientId && btoa([clientId, clientSecret].map(encodeURIComponent).join(':'));
  const asking = new Map<string, Promise<JWTPayload | undefined>>();

  async function ask(token: string): Promise<JWTPayload | undefined> {
    const { type, body } = style.request(token);
    const response = await http.send({
      url: new URL(settings.url),
      method: 'POST',
      headers: { accept: 'application/json', 'content-type': type, ...(login && { authorization: `Basic ${login}` }) },
      body,
      signal: deadlineSignal(FETCH_TIMEOUT_MS),
    });
    const reply = parseJsonObject(await response.text(MAX_REPLY_BYTES));
    if (style.refusals.includes(response.status)) return undefined;
    if (response.status !== 200 || !reply)
      throw new Error(`it answered HTTP ${response.status}. Check "oauth.introspection".`);
    const claims = style.claims(reply);
    const exp = Number(claims?.exp ?? Date.now() / 1000 + ASSUMED_LIFE_S);
    return [claims?.aud].flat().includes(audience) && exp * 1000 > Date.now() ? { ...claims, exp } : undefined;
  }

  return async (token) => {
    if (!asking.has(token) && asking.size >= MOST_AT_ONCE)
      throw new Error(`${MOST_AT_ONCE} tokens are waiting for its answer already.`);
    const answer = asking.get(token) ?? ask(token).finally(() => asking.delete(token));
    asking.set(token, answer);
    return answer;
  };
}
