import { createHash } from 'node:crypto';
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import type { OAuthSettings } from '../../config/settings.js';
import { messageOf } from '../../core/errors.js';
import { isSameIssuer } from '../../credentials/oauth/issuer.js';
import type { Services } from '../../system/services.js';
import type { Bearer } from '../http/exchange.js';
import { claimAt, shortfallOf, type TokenRefusal } from './claims.js';
import { introspector } from './introspection.js';
import { FETCH_TIMEOUT_MS, providerMetadata, remembered } from './provider-metadata.js';

const CLOCK_TOLERANCE_S = 5;
/** A signature takes far longer to check than a call to relay. */
const REMEMBERED_MS = 60_000;
const KEY_TROUBLE = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];
const NOT_A_JWT = 'it is not a signed JWT, and "oauth.introspection" is not set';

/** Checks an identity provider's access tokens: a JWT by its signature, and any other by asking. */
export class TokenVerifier {
  readonly #verified = new LRUCache<string, JWTPayload>({ max: 10_000 });
  readonly #metadata = remembered(() => providerMetadata(this.settings.issuer, this.services));
  readonly #introspect: ReturnType<typeof introspector> | undefined;
  #keys: JWTVerifyGetKey | undefined;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly services: Services,
  ) {
    const { introspection, audience } = settings;
    this.#introspect = introspection && introspector(introspection, audience, services);
  }

  /** The issuer as the provider spells it, since clients compare the two letter by letter. */
  async issuer(): Promise<string> {
    const published = (await this.#metadata().catch(() => undefined))?.issuer;
    return published && isSameIssuer(published, this.settings.issuer) ? published : this.settings.issuer;
  }

  async judge(token: string, profiles: readonly string[]): Promise<Bearer | TokenRefusal> {
    let claims: JWTPayload;
    try {
      claims = await this.#claimsOf(token);
    } catch (error) {
      if (error instanceof errors.JOSEError && !KEY_TROUBLE.includes(error.code))
        return { status: 401, code: 'invalid_token', message: `The token is not valid: ${error.message}.` };
      const what = isJwt(token) ? 'The keys of' : 'The verdict on a token from';
      this.services.log.warn(`${what} ${this.settings.issuer} cannot be fetched: ${messageOf(error)}`);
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
    const claims = await (isJwt(token) ? this.#signedClaims(token) : this.#askedClaims(token));
    const ttl = Math.floor(Math.min(REMEMBERED_MS, (claims.exp ?? 0) * 1000 - Date.now()));
    if (ttl > 0) this.#verified.set(key, claims, { ttl });
    return claims;
  }

  async #askedClaims(token: string): Promise<JWTPayload> {
    if (!this.#introspect) throw new errors.JWTInvalid(NOT_A_JWT);
    const claims = await this.#introspect(token);
    if (!claims) throw new errors.JWTInvalid('the provider does not know it as a live token for this audience');
    return claims;
  }

  async #signedClaims(token: string): Promise<JWTPayload> {
    const { issuer, audience, tokenIssuers = [] } = this.settings;
    const options = {
      issuer: [issuer, issuer.endsWith('/') ? issuer.slice(0, -1) : `${issuer}/`, ...tokenIssuers],
      audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_S,
    };
    const keyFor: JWTVerifyGetKey = async (header, input) => (await this.#keySet())(header, input);
    return (await jwtVerify(token, keyFor, options)).payload;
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

/** Google's opaque tokens have dots too, but only a JWT starts with an encoded brace. */
const isJwt = (token: string): boolean => /^e[wy][^.]*\.[^.]*\.[^.]*$/.test(token);
