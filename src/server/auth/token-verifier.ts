import { createHash } from 'node:crypto';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import type { OAuthSettings } from '../../config/settings.js';
import { messageOf } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { isSameIssuer } from '../../credentials/oauth/issuer.js';
import type { Services } from '../../system/services.js';
import type { Bearer } from '../http/exchange.js';
import { FETCH_TIMEOUT_MS, providerMetadata, remembered } from './provider-metadata.js';

const CLOCK_TOLERANCE_S = 5;
/** A signature takes far longer to check than a call to relay. */
const REMEMBERED_MS = 60_000;
const KEY_TROUBLE = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];
const NOT_A_JWT =
  "The token is not valid: it is not a signed JWT. Ask the provider for a token for this server's audience, or for an ID token.";

export interface TokenRefusal {
  status: number;
  code?: string;
  message: string;
}

/** Checks an identity provider's access tokens, which must be JWTs. */
export class TokenVerifier {
  readonly #verified = new LRUCache<string, JWTPayload>({ max: 10_000 });
  readonly #metadata = remembered(() => providerMetadata(this.settings.issuer, this.services));
  #keys: JWTVerifyGetKey | undefined;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly services: Services,
  ) {}

  /** The issuer as the provider spells it, since clients compare the two letter by letter. */
  async issuer(): Promise<string> {
    const published = (await this.#metadata().catch(() => undefined))?.issuer;
    return published && isSameIssuer(published, this.settings.issuer) ? published : this.settings.issuer;
  }

  async judge(token: string, profiles: readonly string[]): Promise<Bearer | TokenRefusal> {
    if (token.split('.').length !== 3) return { status: 401, code: 'invalid_token', message: NOT_A_JWT };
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
    const refusal = shortfallOf(claims, this.settings);
    if (refusal) return refusal;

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
    const { issuer, audience, tokenIssuers = [] } = this.settings;
    const options = {
      issuer: [issuer, issuer.endsWith('/') ? issuer.slice(0, -1) : `${issuer}/`, ...tokenIssuers],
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

  async #keySet(): Promise<JWTVerifyGetKey> {
    const uri = this.settings.jwksUri || (await this.#metadata()).jwksUri;
    this.#keys ??= createRemoteJWKSet(new URL(uri), {
      timeoutDuration: FETCH_TIMEOUT_MS,
      cooldownDuration: 5000,
      [customFetch]: this.services.http.fetch,
    });
    return this.#keys;
  }
}

function shortfallOf(claims: JWTPayload, settings: OAuthSettings): TokenRefusal | undefined {
  const has = (name: string, allowed: readonly unknown[]): boolean =>
    [claimAt(claims, name)].flat().some((value) => allowed.includes(value));
  const [unmet] = Object.entries(settings.claims ?? {}).find(([name, allowed]) => !has(name, allowed)) ?? [];
  if (unmet) return { status: 403, message: `The token's claim "${unmet}" has no value that this server accepts.` };

  const { scopes, roles } = settings;
  if (roles && has('roles', roles)) return undefined;
  // With no scopes to hold instead, `roles` would otherwise keep nobody out.
  if (roles && scopes.length === 0) return { status: 403, message: 'The token has no role that this server accepts.' };
  const granted = [claims.scope, claims.scp].flat().join(' ').split(' ');
  const missing = scopes.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return undefined;
  return { status: 403, code: 'insufficient_scope', message: `The token lacks the scope ${missing.join(' ')}.` };
}

/** A claim's own name may have dots, as a URL does. */
function claimAt(claims: JsonObject, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((outer, key) => (isJsonObject(outer) ? outer[key] : undefined), claims)
  );
}
