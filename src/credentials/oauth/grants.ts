// Getting tokens from an authorization server. The SDK does registration, PKCE and the checks of a login's answer.

import {
  AuthorizationServerMismatchError,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import type { UpstreamOAuthSettings } from '../../config/settings.js';
import { deadlineSignal } from '../../core/deadline.js';
import { ToolError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import type { HttpResponse } from '../../system/http-client.js';
import { type Account, type Challenge, type Credentials, type Grant, renewalTime } from './account.js';
import { discover, givenEndpoints } from './discovery.js';
import { explained } from './failures.js';
import { isSameIssuer } from './issuer.js';
import { addClientAuthentication, withTokenRequests } from './token-request.js';

const REQUEST_TIMEOUT_MS = 20_000;
const NO_ENDPOINTS =
  'OAuth failed. The API does not publish where to log in. Set "oauth.authorizationUrl" and "oauth.tokenUrl", which its spec gives under its security schemes, or set "oauth.issuer".';
/** The standard's codes, those of a provider that wants to see the person again, and such as GitHub's bad_refresh_token. */
const REFUSAL =
  /^(invalid_(grant|client)|unauthorized_client|access_denied|\w+_required|\w+_refresh_token|token_(expired|revoked))$/;

/** The part of a login that a person does. */
export interface Consent {
  redirectUrl: string;
  state: string;
  /** Sends the user to `page`, and returns the query that they came back with. */
  obtain(page: URL): Promise<URLSearchParams>;
}

/** Undefined unless the response asks for a token, or for one with more scopes. */
export function challengeIn(response: HttpResponse): Challenge | undefined {
  if (response.status !== 401 && response.status !== 403) return undefined;
  const headers = { 'www-authenticate': response.header('www-authenticate') ?? '' };
  const { scope, resourceMetadataUrl, error } = extractWWWAuthenticateParams(new Response(null, { headers }));
  if (response.status === 403 && error !== 'insufficient_scope') return undefined;
  return { scope, resourceMetadataUrl: resourceMetadataUrl?.href };
}

/** How far a login has come. It is plain JSON, so that another replica can finish it. */
export interface GrantProgress {
  draft: Partial<Grant>;
  visit: { page?: string; verifier?: string };
}

/** A new grant: by the user's consent or, without, by the client's own credentials. */
export async function obtainGrant(account: Account, known: Credentials, consent?: Consent): Promise<Grant> {
  const progress: GrantProgress = { draft: {}, visit: {} };
  await advanceGrant(account, known, progress, consent);
  if (consent && progress.visit.page) {
    const query = await consent.obtain(new URL(progress.visit.page)).catch((error: unknown) => {
      throw explained(error, account);
    });
    await advanceGrant(account, known, progress, consent, query);
  }
  return progress.draft as Grant;
}

/** Takes `progress` as far as the page that the user must visit or, with the query that they came back with, to its end. */
export async function advanceGrant(
  account: Account,
  known: Credentials,
  progress: GrantProgress,
  consent?: Omit<Consent, 'obtain'>,
  query?: URLSearchParams,
): Promise<void> {
  const { oauth, remote, configuredClient } = account;
  const { draft } = progress;
  // A configured secret goes only where it went the first time, whatever the server names later.
  const boundIssuer = oauth.issuer ? undefined : configuredClient && known.grant?.issuer;
  const step = (): Promise<void> => authorize(account, progress, { boundIssuer, consent, query });
  try {
    if (query) return await step();
    const { resourceMetadataUrl } = known.challenge ?? {};
    const where = { serverUrl: remote.url, resourceMetadataUrl, issuer: oauth.issuer };
    const metadata = draft.discovery?.resourceMetadata;
    draft.discovery = givenEndpoints(oauth) ?? (await discover({ ...where, metadata }, fetchFor(account)));
    // Only MCP has default paths for a provider without metadata.
    if (remote.type === 'api' && !draft.discovery.authorizationServerMetadata)
      throw new ToolError(NO_ENDPOINTS, 'unavailable');
    draft.scope = scopeToAsk(account, known, draft.discovery);
    await step().catch((error: unknown) => {
      // A server names the scopes of people too, which a provider may deny to a program.
      const isTooWide = error instanceof OAuthError && error.code === 'invalid_scope' && draft.scope !== oauth.scope;
      if (!isTooWide || !oauth.scope || consent) throw error;
      draft.scope = oauth.scope;
      return step();
    });
  } catch (error) {
    throw explained(error, account);
  }
}

function scopeToAsk(
  { oauth, services }: Account,
  { challenge, grant }: Credentials,
  { resourceMetadata }: OAuthDiscoveryState,
): string | undefined {
  if (oauth.exactScope) return oauth.scope;
  if (challenge?.scope) return computeScopeUnion(oauth.scope, grant?.scope, challenge.scope);
  const scope = computeScopeUnion(oauth.scope, ...(resourceMetadata?.scopes_supported ?? []));
  // The metadata lists all that there is, and the configured scope may have been chosen to be narrow.
  if (oauth.scope && scope !== computeScopeUnion(oauth.scope))
    services.log.warn(
      `Asking for the scopes "${scope}", since the server names more than "oauth.scope". Set "oauth.exactScope" to ask for yours alone.`,
    );
  return scope;
}

interface Step {
  boundIssuer: string | undefined;
  consent: Omit<Consent, 'obtain'> | undefined;
  query: URLSearchParams | undefined;
}

async function authorize(account: Account, { draft, visit }: GrantProgress, step: Step): Promise<void> {
  const { oauth, remote, configuredClient } = account;
  const { boundIssuer, consent, query } = step;
  const parameters = { ...oauth.parameters, ...resourceField(oauth) };
  const provider: OAuthClientProvider = {
    redirectUrl: consent?.redirectUrl,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: identity.name,
      redirect_uris: consent ? [consent.redirectUrl] : [],
      grant_types: consent ? ['authorization_code', 'refresh_token'] : ['client_credentials'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => consent?.state ?? '',
    saveAuthorizationServerUrl(issuer) {
      if (boundIssuer && !isSameIssuer(boundIssuer, issuer))
        throw new AuthorizationServerMismatchError(boundIssuer, issuer);
      draft.issuer = issuer;
    },
    clientInformation: () => (configuredClient ? { ...configuredClient, issuer: draft.issuer } : draft.client),
    saveClientInformation: (client) => void Object.assign(draft, { client }),
    discoveryState: () => draft.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(draft, { discovery }),
    addClientAuthentication,
    ...(oauth.resource !== undefined && { validateResourceURL: async () => undefined }),
    saveResourceUrl: (resource) => void Object.assign(draft, { resource }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(draft, { tokens, renewAt: renewalTime(tokens) }),
    codeVerifier: () => visit.verifier ?? '',
    saveCodeVerifier: (verifier) => void Object.assign(visit, { verifier }),
    redirectToAuthorization(page) {
      for (const [name, value] of Object.entries(parameters)) page.searchParams.set(name, value);
      draft.scope = page.searchParams.get('scope') ?? undefined;
      visit.page = page.href;
    },
    prepareTokenRequest: (wanted) =>
      consent ? undefined : new URLSearchParams({ grant_type: 'client_credentials', ...(wanted && { scope: wanted }) }),
    sdkLogger: { warn: (message) => account.services.log.debug(String(message)) },
  };
  const fetchFn = withTokenRequests(fetchFor(account), () => ({
    client: configuredClient ?? draft.client,
    metadata: draft.discovery?.authorizationServerMetadata,
    fields: consent ? resourceField(oauth) : parameters,
  }));
  const answer = query && { authorizationCode: codeIn(query), iss: query.get('iss') ?? undefined };
  await auth(provider, { serverUrl: remote.url, scope: draft.scope, fetchFn, ...answer });
}

/** Undefined when the authorization server will not renew this grant. Throws if it may, another time. */
export async function refreshGrant(account: Account, grant: Grant): Promise<Grant | undefined> {
  const clientInformation = account.configuredClient ?? grant.client;
  const refreshToken = grant.tokens.refresh_token;
  if (!clientInformation || !refreshToken) return undefined;
  const { authorizationServerUrl, authorizationServerMetadata: metadata } = grant.discovery;
  const fields = resourceField(account.oauth);
  const fetchFn = withTokenRequests(fetchFor(account), () => ({ client: clientInformation, metadata, fields }));
  const resource = account.oauth.resource === undefined ? grant.resource : undefined;
  const request = { metadata, clientInformation, refreshToken, resource, addClientAuthentication, fetchFn };
  try {
    const tokens = await refreshAuthorization(authorizationServerUrl, request);
    return { ...grant, tokens, renewAt: renewalTime(tokens) };
  } catch (error) {
    if (error instanceof OAuthError && REFUSAL.test(error.code)) return undefined;
    throw explained(error, account, ' If that lasts, log in again.');
  }
}

/** Sent as written, since the SDK would add a slash, which Entra ID takes for another resource. */
const resourceField = ({ resource }: UpstreamOAuthSettings): Record<string, string> => (resource ? { resource } : {});

function codeIn(query: URLSearchParams): string {
  const code = query.get('code');
  if (code) return code;
  // Only the code is shown: its description may come from anybody who can open the address.
  throw new Error(`The login was not granted (${/^\w{1,40}/.exec(query.get('error') ?? '')?.[0] ?? 'no code'}).`);
}

function fetchFor({ services }: Account): FetchLike {
  return (url, init) => services.http.fetch(url, { ...init, signal: deadlineSignal(REQUEST_TIMEOUT_MS) });
}
