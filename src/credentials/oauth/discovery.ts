// Finding the authorization server of an MCP server or an API.

import {
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type FetchLike,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import type { UpstreamOAuthSettings } from '../../config/settings.js';
import { ToolError } from '../../core/errors.js';
import { isSameIssuer } from './issuer.js';

interface Known {
  serverUrl: string;
  resourceMetadataUrl: string | undefined;
  /** The server's own, if it need not be fetched. */
  metadata?: OAuthDiscoveryState['resourceMetadata'];
  /** The configured one. */
  issuer: string | undefined;
}

type AuthorizationServer = Pick<OAuthDiscoveryState, 'authorizationServerUrl' | 'authorizationServerMetadata'>;

export async function discover(known: Known, fetchFn: FetchLike): Promise<OAuthDiscoveryState> {
  const { serverUrl, resourceMetadataUrl, issuer } = known;
  // A server of 2025-03-26 has no such metadata, and is its own authorization server.
  const resourceMetadata =
    known.metadata ??
    (await discoverOAuthProtectedResourceMetadata(serverUrl, { resourceMetadataUrl }, fetchFn).catch(() => undefined));
  const [first = new URL('/', serverUrl).href, ...others] = resourceMetadata?.authorization_servers ?? [];
  const found = await (issuer ? configured(issuer, [first, ...others], fetchFn) : named(first, fetchFn));
  return { ...found, resourceMetadata, resourceMetadataUrl };
}

/** What the config says of a provider that publishes no metadata. */
export function givenEndpoints({
  tokenUrl,
  authorizationUrl,
  issuer,
}: UpstreamOAuthSettings): OAuthDiscoveryState | undefined {
  if (!tokenUrl) return undefined;
  const authorizationServerUrl = issuer ?? new URL(authorizationUrl ?? tokenUrl).origin;
  const authorizationServerMetadata = {
    issuer: authorizationServerUrl,
    authorization_endpoint: authorizationUrl ?? tokenUrl,
    token_endpoint: tokenUrl,
    response_types_supported: ['code'],
    code_challenge_methods_supported: ['S256'],
  };
  return { authorizationServerUrl, authorizationServerMetadata };
}

/** One that only the MCP server vouches for must be who it says (RFC 8414, section 3.3). */
async function named(address: string, fetchFn: FetchLike): Promise<AuthorizationServer> {
  const found = await readAt(address, fetchFn);
  const published = found.authorizationServerMetadata?.issuer ?? address;
  if (isSameIssuer(published, address)) return found;
  const [quoted, claimed] = [address, published].map((text) => JSON.stringify(text.slice(0, 200)));
  throw new ToolError(
    `OAuth failed. The authorization server at ${quoted} gives its issuer as ${claimed}. If you trust it, set "oauth.issuer" to ${quoted}.`,
    'unavailable',
  );
}

/** Anybody can claim an issuer, so metadata is believed only from the origin that the user wrote. */
async function configured(issuer: string, addresses: string[], fetchFn: FetchLike): Promise<AuthorizationServer> {
  const own = await readAt(issuer, fetchFn);
  if (own.authorizationServerMetadata || addresses.some((address) => isSameIssuer(address, issuer))) return own;
  const neighbour = addresses.find((address) => new URL(address).origin === new URL(issuer).origin);
  const found = neighbour === undefined ? undefined : await readAt(neighbour, fetchFn);
  if (found && isSameIssuer(found.authorizationServerMetadata?.issuer ?? '', issuer)) return found;
  throw new ToolError(
    `OAuth failed. No authorization server publishes metadata at ${issuer}. Check "oauth.issuer".`,
    'unavailable',
  );
}

async function readAt(address: string, fetchFn: FetchLike): Promise<AuthorizationServer> {
  const metadata = await discoverAuthorizationServerMetadata(address, { fetchFn, skipIssuerValidation: true });
  return { authorizationServerUrl: address, authorizationServerMetadata: metadata };
}
