// Who sent a request. The config is read anew each time, so a reload adds and withdraws tokens at once.

import { createHash, timingSafeEqual } from 'node:crypto';
import type { ClientSettings, OAuthSettings } from '../../config/settings.js';
import { isHttpUrl } from '../../config/values.js';
import type { Caller } from '../../core/caller.js';
import { LOCAL_CALLER } from '../../core/caller.js';
import type { JsonObject } from '../../core/json.js';
import type { GatewayConfig } from '../../gateway/config.js';
import { type Exchange, HttpError } from '../http/exchange.js';
import type { TokenVerifier } from './token-verifier.js';

export type Identity = Pick<Caller, 'name' | 'profile'>;
export type Access = Pick<GatewayConfig, 'clients' | 'oauth' | 'profiles' | 'services'>;

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

const LOCAL: Identity = { name: LOCAL_CALLER };

export const wantsToken = ({ clients, oauth }: Access): boolean => clients !== undefined || oauth !== undefined;

export class Identifier {
  readonly #digests = new WeakMap<ClientSettings, Buffer>();
  readonly #verifiers = new WeakMap<OAuthSettings, Promise<TokenVerifier>>();

  constructor(
    private readonly access: () => Access,
    /** Other machines can reach this server. */
    private readonly isExposed: boolean,
  ) {}

  /** Throws an HttpError. */
  identify(exchange: Exchange): Identity | Promise<Identity> {
    const access = this.access();
    if (!wantsToken(access) && !this.isExposed) return LOCAL;
    const token = bearerOf(exchange);
    if (token === undefined)
      throw this.#refusal(exchange, 401, 'This server needs the header "Authorization: Bearer TOKEN".');
    const client = this.#clientWith(token, access.clients ?? []);
    if (client) return { name: client.name, profile: client.profile };
    if (!access.oauth) throw this.#refusal(exchange, 401, 'The token is not that of any client.', 'invalid_token');
    return this.#verified(exchange, token, access.oauth, access);
  }

  /** RFC 9728. */
  metadata(exchange: Exchange): JsonObject {
    const { oauth } = this.access();
    if (!oauth) throw new HttpError(404, 'This server does not use OAuth.');
    return {
      resource: resourceOf(exchange, oauth),
      authorization_servers: [oauth.issuer],
      bearer_methods_supported: ['header'],
      ...(oauth.scopes.length > 0 && { scopes_supported: oauth.scopes }),
    };
  }

  /** Looks at every client, so that the time taken says nothing of any token. */
  #clientWith(token: string, clients: readonly ClientSettings[]): ClientSettings | undefined {
    const given = tokenDigest(token);
    return clients.filter((client) => {
      const digest = this.#digests.get(client) ?? tokenDigest(client.token);
      this.#digests.set(client, digest);
      return timingSafeEqual(given, digest);
    })[0];
  }

  async #verified(
    exchange: Exchange,
    token: string,
    oauth: OAuthSettings,
    { profiles, services }: Access,
  ): Promise<Identity> {
    const verifier =
      this.#verifiers.get(oauth) ??
      import('./token-verifier.js').then(({ TokenVerifier }) => new TokenVerifier(oauth, services));
    this.#verifiers.set(oauth, verifier);
    const verdict = await (await verifier).judge(token, [...profiles.keys()]);
    if ('name' in verdict) return verdict;
    throw this.#refusal(exchange, verdict.status, verdict.message, verdict.code);
  }

  #refusal(exchange: Exchange, status: number, message: string, code?: string): HttpError {
    const { oauth } = this.access();
    const fields = {
      error: code,
      resource_metadata: oauth && new URL(`${METADATA_PATH}/mcp`, resourceOf(exchange, oauth)).href,
      scope: oauth?.scopes.join(' '),
    };
    const given = Object.entries({ realm: 'toolpier', ...fields }).flatMap(([name, value]) =>
      value ? `${name}="${value}"` : [],
    );
    if (status < 500) exchange.response.setHeader('www-authenticate', `Bearer ${given.join(', ')}`);
    return new HttpError(status, message);
  }
}

export const bearerOf = (exchange: Exchange): string | undefined =>
  /^Bearer +(\S+) *$/i.exec(exchange.header('authorization') ?? '')?.[1];

/** Of one length whatever the token, as a comparison in constant time needs. */
export const tokenDigest = (token: string): Buffer => createHash('sha256').update(token).digest();

function resourceOf(exchange: Exchange, { audience }: OAuthSettings): string {
  if (isHttpUrl(audience)) return audience;
  return `${exchange.header('x-forwarded-proto') === 'https' ? 'https' : 'http'}://${exchange.header('host')}/mcp`;
}
