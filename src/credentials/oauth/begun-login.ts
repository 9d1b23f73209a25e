// A login in two halves, so that the browser may come back to another replica.
import type { OAuthDiscoveryState } from '@modelcontextprotocol/client';
import { ToolError } from '../../core/errors.js';
import { digestOf } from '../../system/digest.js';
import type { Account, Credentials, Grant } from './account.js';
import { advanceGrant, type Consent, type GrantProgress } from './grants.js';
import { isSameIssuer } from './issuer.js';

/** A login whose user is at the provider's page. It is plain JSON. */
export interface BegunLogin {
  page: string;
  consent: Omit<Consent, 'obtain'>;
  known: Credentials;
  progress: GrantProgress;
}

/** `discovery` is for a server whose own metadata is known already. */
export async function beginLogin(
  account: Account,
  known: Credentials,
  consent: BegunLogin['consent'],
  discovery?: OAuthDiscoveryState,
): Promise<BegunLogin> {
  const progress: GrantProgress = { draft: discovery ? { discovery } : {}, visit: {} };
  await advanceGrant(account, known, progress, consent);
  const { page = '' } = progress.visit;
  if (!/^https?:/.test(page)) throw new ToolError('Its login page is not a web address.');
  // The tokens of an earlier login must not outlive it here.
  return { page, consent, known: { challenge: known.challenge }, progress };
}

export async function finishLogin(account: Account, begun: BegunLogin, query: URLSearchParams): Promise<Grant> {
  if (query.has('code')) await requireFirstIssuer(account, begun.progress.draft.issuer ?? '');
  await advanceGrant(account, begun.known, begun.progress, begun.consent, query);
  return begun.progress.draft as Grant;
}

/** All callers log in with the entry's one secret, which goes only where it went for the first of them. */
async function requireFirstIssuer({ oauth, remote, services }: Account, issuer: string): Promise<void> {
  if (!oauth.clientSecret || oauth.issuer) return;
  const store = services.state.store<string>({ name: 'login-issuers', version: 1 });
  const first = (await store.update(digestOf([remote.url, oauth.clientId]), (known) => known ?? issuer)) ?? issuer;
  if (isSameIssuer(first, issuer)) return;
  throw new ToolError(
    `The server now names ${issuer} as its authorization server, and not ${first}. If that move is right, set "oauth.issuer" to the new address.`,
  );
}
