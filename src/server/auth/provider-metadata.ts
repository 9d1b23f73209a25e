import { deadlineSignal } from '../../core/deadline.js';
import { parseJsonObject } from '../../core/json.js';
import type { Services } from '../../system/services.js';

export const FETCH_TIMEOUT_MS = 5000;
const RETRY_MS = 2000;

export interface ProviderMetadata {
  issuer: string | undefined;
  jwksUri: string;
}

export async function providerMetadata(issuer: string, { http }: Services): Promise<ProviderMetadata> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  for (const url of [
    `${origin}${path}/.well-known/openid-configuration`,
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ]) {
    const response = await fetchMetadata(http, new URL(url));
    const { issuer: published, jwks_uri } = parseJsonObject(await response.text()) ?? {};
    if (response.ok && typeof jwks_uri === 'string')
      return { issuer: typeof published === 'string' ? published : undefined, jwksUri: jwks_uri };
  }
  throw new Error('its metadata names no "jwks_uri". Check "oauth.issuer", or set "oauth.jwksUri".');
}

/** Keeps a success for good, and a failure just long enough that callers cannot flood the provider. */
export function remembered<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      setTimeout(() => {
        loading = undefined;
      }, RETRY_MS).unref();
      throw error;
    });
    return loading;
  };
}

/** Providers move their metadata, and a request for it carries no credential, so redirects are followed. */
async function fetchMetadata(http: Services['http'], url: URL, redirectsLeft = 5): Promise<Response> {
  const response = await http.fetch(url, { signal: deadlineSignal(FETCH_TIMEOUT_MS) });
  const location = response.headers.get('location');
  if (response.ok || !location || redirectsLeft === 0) return response;
  return fetchMetadata(http, new URL(location, url), redirectsLeft - 1);
}
