import { createHash } from 'node:crypto';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import type { OAuthSettings } from '../../config/settings.js';
import { deadlineSignal } from '../../core/deadline.js';
import { messageOf } from '../../core/errors.js';
import { isJsonObject, type JsonObject, parseJsonObject } from '../../core/json.js';
import type { Services } from '../../system/services.js';
import type { Bearer } from '../http/exchange.js';

const CLOCK_TOLERANCE_S = 5;
const FETCH_TIMEOUT_MS = 5000;
const RETRY_DISCOVERY_MS = 2000;
/** A signature takes far longer to check than a call to relay. */
const REMEMBERED_MS = 60_000;
const KEY_TROUBLE = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

export interface TokenRefusal {
  status: number;
  code?: string;
  message: string;
}

/** Checks an identity provider's access tokens, which must be JWTs. */
export class TokenVerifier {
  readonly #verified = new LRUCache<string, JWTPayload>({ max: 10_000 });
  #keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly services: Services,
  ) {}

  async judge(token: string, profiles: readonly string[]): Promise<Bearer | TokenRefusal> {
    let claims: JWTPayload;
    try {
      claims = await this.#claimsOf(token);
    } catch (error) {
      if (error instanceof errors.JOSEError && !KEY_TROUBLE.includes(error.code))
        return { status: 401, code: 'invalid_token', message: `The token is not valid: ${error.message}.` };
      this.services.log.warn(`The keys of ${this.settings.issuer} cannot be fetched: ${messageOf(error)}`);
      return {
        status: 503,
        message: 'The identity provider cannot be reached, so no token can be checked. Try again.',
      };
    }
    const subject = claims.sub ?? claims.client_id;
    if (typeof subject !== 'string') return { status: 401, code: 'invalid_token', message: 'The token has no "sub".' };
    const granted = [claims.scope, claims.scp].flat().join(' ').split(' ');
    const missing = this.settings.scopes.filter((scope) => !granted.includes(scope));
    if (missing.length > 0)
      return { status: 403, code: 'insufficient_scope', message: `The token lacks the scope ${missing.join(' ')}.` };

    const { profileClaim } = this.settings;
    const named = profileClaim === undefined ? ['default'] : [claimAt(claims, profileClaim)].flat();
    // Of several roles, the first in the config counts, and `default` last.
    const profile = [...profiles.slice(1), 'default'].find((name) => named.includes(name));
    if (profile)
      return { name: `oauth:${subject}`, profile, expiresAt: ((claims.exp ?? 0) + CLOCK_TOLERANCE_S) * 1000 };
    return {
      status: 403,
      message: `The token's claim "${profileClaim}" ${named[0] === undefined ? 'is missing' : 'names no profile of this server'}.`,
    };
  }

  async #claimsOf(token: string): Promise<JWTPayload> {
    const key = createHash('sha256').update(token).digest('base64');
    const known = this.#verified.get(key);
    if (known) return known;
    const { issuer, audience } = this.settings;
    const options = {
      issuer: [issuer, issuer.endsWith('/') ? issuer.slice(0, -1) : `${issuer}/`],
      audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_S,
    };
    const keyFor: JWTVerifyGetKey = async (header, input) => (await this.#keySet())(header, input);
    const { payload } = await jwtVerify(token, keyFor, options);
    const ttl = Math.floor(Math.min(REMEMBERED_MS, (payload.exp ?? 0) * 1000 - Date.now()));
    if (ttl > 0) this.#verified.set(key, payload, { ttl });
    return payload;
  }

  #keySet(): Promise<JWTVerifyGetKey> {
    this.#keys ??= jwksUriOf(this.settings, this.services).then(
      (uri) =>
        createRemoteJWKSet(new URL(uri), {
          timeoutDuration: FETCH_TIMEOUT_MS,
          cooldownDuration: 5000,
          [customFetch]: this.services.http.fetch,
        }),
      (error: unknown) => {
        setTimeout(() => {
          this.#keys = undefined;
        }, RETRY_DISCOVERY_MS).unref();
        throw error;
      },
    );
    return this.#keys;
  }
}

async function jwksUriOf({ issuer, jwksUri }: OAuthSettings, { http }: Services): Promise<string> {
  if (jwksUri) return jwksUri;
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  for (const url of [
    `${origin}${path}/.well-known/openid-configuration`,
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ]) {
    const response = await fetchMetadata(http, new URL(url));
    const { jwks_uri } = parseJsonObject(await response.text()) ?? {};
    if (response.ok && typeof jwks_uri === 'string') return jwks_uri;
  }
  throw new Error('its metadata names no "jwks_uri". Check "oauth.issuer", or set "oauth.jwksUri".');
}

/** Providers move their metadata, and a request for it carries no credential, so redirects are followed. */
async function fetchMetadata(http: Services['http'], url: URL, redirectsLeft = 5): Promise<Response> {
  const response = await http.fetch(url, { signal: deadlineSignal(FETCH_TIMEOUT_MS) });
  const location = response.headers.get('location');
  if (response.ok || !location || redirectsLeft === 0) return response;
  return fetchMetadata(http, new URL(location, url), redirectsLeft - 1);
}

/** A claim's own name may have dots, as a URL does. */
function claimAt(claims: JsonObject, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((outer, key) => (isJsonObject(outer) ? outer[key] : undefined), claims)
  );
}
