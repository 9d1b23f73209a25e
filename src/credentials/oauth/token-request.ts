// Requests to a token endpoint, where providers differ most.

import {
  type AuthorizationServerMetadata,
  type FetchLike,
  type OAuthClientInformationMixed,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import { parseJsonObject } from '../../core/json.js';

const CLIENT_REFUSALS = ['invalid_client', 'incorrect_client_credentials'];

export interface TokenClient {
  client: OAuthClientInformationMixed | undefined;
  metadata: AuthorizationServerMetadata | undefined;
  /** Added to the form. */
  fields: Record<string, string>;
}

/** One way for a client to say who it is. */
interface Proof {
  authorization?: string;
  fields?: Record<string, string>;
}

/** The SDK's hook, which is left empty so that `withTokenRequests` does its work. */
export const addClientAuthentication = (): void => {};

/** `fetchFn`, but that it authenticates the client in token requests. */
export function withTokenRequests(fetchFn: FetchLike, current: () => TokenClient): FetchLike {
  return async (url, init) => {
    const form = init?.body;
    if (!(form instanceof URLSearchParams && form.has('grant_type'))) return fetchFn(url, init);
    const tokenClient = current();

    async function send([proof, ...others]: Proof[]): Promise<Response> {
      const headers = new Headers(init?.headers);
      if (proof?.authorization) headers.set('authorization', proof.authorization);
      const given = Object.fromEntries(form as URLSearchParams);
      const body = new URLSearchParams({ ...tokenClient.fields, ...given, ...proof?.fields });
      const response = await fetchFn(url, { ...init, headers, body });
      const reply = parseJsonObject(await response.clone().text());
      // A client that was not recognised has spent neither its code nor its refresh token.
      const isUnknown = response.status === 401 || CLIENT_REFUSALS.includes(String(reply?.error));
      if (isUnknown && others.length > 0) return send(others);
      if (!reply || !response.ok) return response;
      // The SDK refuses a null, or takes it for a lifetime of 0.
      return Response.json(Object.fromEntries(Object.entries(reply).filter(([, value]) => value !== null)));
    }

    return send(proofsOf(tokenClient));
  };
}

/** In the order in which they are tried. */
function proofsOf({ client, metadata }: TokenClient): Proof[] {
  if (!client) return [];
  const { client_id, client_secret } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  if (method === 'none' || !client_secret) return [{ fields: { client_id } }];
  const inForm = { fields: { client_id, client_secret } };
  if (method === 'client_secret_post') return [inForm];
  // RFC 6749, section 2.3.1, encodes both parts, but some servers do not decode them. And metadata lists
  // the methods of all clients, though each may have only one.
  const pairs = new Set([
    [client_id, client_secret].map(encodeURIComponent).join(':'),
    `${client_id}:${client_secret}`,
  ]);
  return [...[...pairs].map((pair) => ({ authorization: `Basic ${Buffer.from(pair).toString('base64')}` })), inForm];
}
