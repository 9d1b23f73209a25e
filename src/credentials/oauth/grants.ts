// Getting tokens from an authorization server. The SDK does discovery, registration, PKCE and the issuer checks.

import {
  AuthorizationServerMismatchError,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { deadlineSignal } from '../../core/deadline.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import type { HttpResponse } from '../../system/http-client.js';
import { type Account, type Challenge, type Credentials, type Grant, renewalTime } from './account.js';

const REQUEST_TIMEOUT_MS = 20_000;
const CAUSE_SHOWN_CHARS = 300;
const REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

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
  { draft, visit }: GrantProgress,
  consent?: Omit<Consent, 'obtain'>,
  query?: URLSearchParams,
): Promise<void> {
  const { oauth, remote, configuredClient } = account;
  const { challenge } = known;
  const scope = computeScopeUnion(oauth.scope, challenge?.scope && known.grant?.scope, challenge?.scope);
  // A configured secret goes only where it went the first time, whatever the server names later.
  const boundIssuer = oauth.issuer ?? (configuredClient && known.grant?.issuer);
  if (!query) draft.scope = scope;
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
      if (boundIssuer && withoutSlash(boundIssuer) !== withoutSlash(issuer))
        throw new AuthorizationServerMismatchError(boundIssuer, issuer);
      draft.issuer = issuer;
    },
    clientInformation: () => (configuredClient ? { ...configuredClient, issuer: draft.issuer } : draft.client),
    saveClientInformation: (client) => void Object.assign(draft, { client }),
    discoveryState: () => draft.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(draft, { discovery }),
    saveResourceUrl: (resource) => void Object.assign(draft, { resource }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(draft, { tokens, renewAt: renewalTime(tokens) }),
    codeVerifier: () => visit.verifier ?? '',
    saveCodeVerifier: (verifier) => void Object.assign(visit, { verifier }),
    redirectToAuthorization: (page) => void Object.assign(visit, { page: page.href }),
    prepareTokenRequest: (wanted) =>
      consent ? undefined : new URLSearchParams({ grant_type: 'client_credentials', ...(wanted && { scope: wanted }) }),
    sdkLogger: { warn: (message) => account.services.log.debug(String(message)) },
  };
  const resourceMetadataUrl = challenge?.resourceMetadataUrl ? new URL(challenge.resourceMetadataUrl) : undefined;
  const options = { serverUrl: remote.url, scope, resourceMetadataUrl, fetchFn: fetchFor(account) };
  try {
    const answer = query && { authorizationCode: codeIn(query), iss: query.get('iss') ?? undefined };
    await auth(provider, { ...options, ...answer });
    if (!query && visit.page) draft.scope = new URL(visit.page).searchParams.get('scope') ?? undefined;
  } catch (error) {
    throw explained(error, account);
  }
}

/** Undefined when the authorization server will not renew this grant. Throws if it may, another time. */
export async function refreshGrant(account: Account, grant: Grant): Promise<Grant | undefined> {
  const clientInformation = account.configuredClient ?? grant.client;
  const refreshToken = grant.tokens.refresh_token;
  if (!clientInformation || !refreshToken) return undefined;
  const { authorizationServerUrl, authorizationServerMetadata: metadata } = grant.discovery;
  const request = { metadata, clientInformation, refreshToken, resource: grant.resource, fetchFn: fetchFor(account) };
  try {
    const tokens = await refreshAuthorization(authorizationServerUrl, request);
    return { ...grant, tokens, renewAt: renewalTime(tokens) };
  } catch (error) {
    if (error instanceof OAuthError && REFUSALS.includes(error.code)) return undefined;
    throw explained(error, account);
  }
}

function codeIn(query: URLSearchParams): string {
  const code = query.get('code');
  if (code) return code;
  // Only the code is shown: its description may come from anybody who can open the address.
  throw new Error(`The login was not granted (${/^\w{1,40}/.exec(query.get('error') ?? '')?.[0] ?? 'no code'}).`);
}

function fetchFor({ services }: Account): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return (url, init) => services.http.fetch(url, { ...init, signal: deadlineSignal(REQUEST_TIMEOUT_MS) });
}

function explained(error: unknown, { oauth, services }: Account): ToolError {
  if (error instanceof ToolError) return error;
  const code = error instanceof OAuthError ? `${error.code}: ` : '';
  const cause = services.redactor
    .redact(code + messageOf(error))
    .replace(/\s*Raw body:.*/s, '')
    .slice(0, CAUSE_SHOWN_CHARS);
  const fix =
    error instanceof AuthorizationServerMismatchError
      ? ' If that move is right, set "oauth.issuer" to the new address.'
      : !oauth.clientId && /registration/i.test(cause)
        ? ' Register a client with the service, and set "oauth.clientId".'
        : '';
  return new ToolError(`OAuth failed. ${cause}${fix}`, 'unavailable');
}

const withoutSlash = (url: string): string => url.replace(/\/$/, '');
