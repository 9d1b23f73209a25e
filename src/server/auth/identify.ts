// Who sent a request. The config is read anew each time, so a reload adds and withdraws tokens at once.

import type { App } from '../../app/app.js';
import type { ClientSettings, OAuthSettings, Settings } from '../../config/settings.js';
import { isHttpUrl } from '../../config/values.js';
import { LOCAL_CALLER, type Principal } from '../../core/caller.js';
import type { JsonObject } from '../../core/json.js';
import { type Bearer, type Exchange, HttpError } from '../http/exchange.js';
import type { TokenRefusal } from './claims.js';
import { tokenDigest } from './token-digest.js';
import type { TokenVerifier } from './token-verifier.js';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

const LOCAL: Principal = { name: LOCAL_CALLER };

export const wantsToken = ({ clients, oauth }: Settings): boolean => clients !== undefined || oauth !== undefined;

export class Identifier {
  readonly #clients = new WeakMap<readonly ClientSettings[], Map<string, ClientSettings>>();
  readonly #verifiers = new WeakMap<OAuthSettings, Promise<TokenVerifier>>();

  constructor(
    private readonly app: App,
    /** Other machines can reach this server. */
    private readonly isExposed: boolean,
  ) {}

  /** Throws an HttpError. */
  identify(exchange: Exchange): Bearer | Promise<Bearer> {
    const settings = this.app.settings;
    if (!wantsToken(settings) && !this.isExposed) return LOCAL;
    const token = bearerOf(exchange);
    if (token === undefined)
      throw this.#refusal(exchange, 401, 'This server needs the header "Authorization: Bearer TOKEN".');
    const client = this.#clientWith(token, settings.clients ?? []);
    if (client) return { name: client.name, profile: client.profile };
    if (!settings.oauth) throw this.#refusal(exchange, 401, 'The token is not that of any client.', 'invalid_token');
    return this.#verified(exchange, token, settings.oauth);
  }

  /** Whether the OAuth token of an open request would still be given the same profile. */
  async keepsProfile(exchange: Exchange): Promise<boolean> {
    const { oauth } = this.app.settings;
    const verdict = oauth && (await this.#judge(bearerOf(exchange) ?? '', oauth));
    return verdict !== undefined && 'name' in verdict && verdict.profile === exchange.principal?.profile;
  }

  /** RFC 9728. */
  async metadata(exchange: Exchange): Promise<JsonObject> {
    const { oauth } = this.app.settings;
    if (!oauth) throw new HttpError(404, 'This server does not use OAuth.');
    const scopes = oauth.advertisedScopes ?? oauth.scopes;
    return {
      resource: resourceOf(exchange, oauth),
      authorization_servers: [await (await this.#verifierOf(oauth)).issuer()],
      bearer_methods_supported: ['header'],
      ...(scopes.length > 0 && { scopes_supported: scopes }),
    };
  }

  /** Whether the metadata belongs at this path because the public URL has a path of its own. */
  hasMetadataAt(path: string): boolean {
    const { oauth } = this.app.settings;
    const resource = oauth && path.startsWith(METADATA_PATH) && configuredResource(oauth);
    return resource ? metadataUrlOf(resource).pathname === path.replace(/\/$/, '') : false;
  }

  /** Only digests are compared, so the time taken says nothing of any token. */
  #clientWith(token: string, clients: readonly ClientSettings[]): ClientSettings | undefined {
    const keyOf = (text: string): string => tokenDigest(text).toString('hex');
    const byDigest = this.#clients.get(clients) ?? new Map(clients.map((client) => [keyOf(client.token), client]));
    this.#clients.set(clients, byDigest);
    return byDigest.get(keyOf(token));
  }

  async #verified(exchange: Exchange, token: string, oauth: OAuthSettings): Promise<Bearer> {
    const { settings } = this.app;
    const verdict = await this.#judge(token, oauth);
    // A reload meanwhile could not judge this request, whose caller was not known yet.
    if (this.app.settings !== settings) return this.identify(exchange);
    if ('name' in verdict) return verdict;
    throw this.#refusal(exchange, verdict.status, verdict.message, verdict.code);
  }

  async #judge(token: string, oauth: OAuthSettings): Promise<Bearer | TokenRefusal> {
    return (await this.#verifierOf(oauth)).judge(token, [...this.app.settings.profiles.keys()]);
  }

  #verifierOf(oauth: OAuthSettings): Promise<TokenVerifier> {
    const verifier =
      this.#verifiers.get(oauth) ??
      import('./token-verifier.js').then(({ TokenVerifier }) => new TokenVerifier(oauth, this.app.services));
    this.#verifiers.set(oauth, verifier);
    return verifier;
  }

  #refusal(exchange: Exchange, status: number, message: string, code?: string): HttpError {
    const { oauth } = this.app.settings;
    const fields = {
      error: code,
      resource_metadata: oauth && metadataUrlOf(resourceOf(exchange, oauth)).href,
      scope: (oauth?.advertisedScopes ?? oauth?.scopes)?.join(' '),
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

/** RFC 9728, section 3.1: the resource's path comes after the well-known one. */
const metadataUrlOf = (resource: string): URL =>
  new URL(METADATA_PATH + new URL(resource).pathname.replace(/\/$/, ''), resource);

const configuredResource = ({ resource, audience }: OAuthSettings): string | undefined =>
  resource ?? (isHttpUrl(audience) ? audience : undefined);

function resourceOf(exchange: Exchange, oauth: OAuthSettings): string {
  const configured = configuredResource(oauth);
  if (configured) return configured;
  return `${exchange.header('x-forwarded-proto') === 'https' ? 'https' : 'http'}://${exchange.header('host')}/mcp`;
}
