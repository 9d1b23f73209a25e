import { ToolError } from '../../core/errors.js';
import { serverCommand } from '../../system/command-line.js';
import type { HttpResponse, SendHttp } from '../../system/http-client.js';
import { LoginRequiredError } from '../login-required.js';
import type { Account, Challenge, Grant } from './account.js';

/** After a renewal ahead of time has failed, the token that is left is used for this long before the next try. */
const RETRY_EARLY_RENEWAL_MS = 10_000;

/** Sends with the account's token, which is renewed when it runs out or is refused. */
export function authorizedSend(account: Account): SendHttp {
  // If the store cannot be read, a server that needs no token still works, and one that does says so on renewal.
  let grant = account.read().then(
    (credentials) => credentials.grant,
    () => undefined,
  );

  /** Requests that were refused side by side share one renewal. */
  function renew(stale: Promise<Grant | undefined>, refusal?: Refusal): Promise<Grant | undefined> {
    if (grant !== stale) return grant;
    const renewal = stale.then((old) => renewed(account, old, refusal));
    grant = renewal.catch(async () => postponed(await stale));
    return refusal ? renewal : grant;
  }

  return async (request) => {
    const send = (using: Grant | undefined): Promise<HttpResponse> => {
      const headers = using ? { ...request.headers, authorization: `Bearer ${tokenOf(using)}` } : request.headers;
      return account.services.http.send({ ...request, headers });
    };
    const first = grant;
    if (isDue(await first, account)) await renew(first);
    const held = grant;
    let used = await held;
    let response = await send(used);
    let refusal = await refusalIn(response);
    if (!refusal) return response;

    // A request that was refused did not run, so it can be sent again.
    const next = await renew(held, refusal);
    if (next && tokenOf(next) !== tokenOf(used)) {
      used = next;
      response = await send(used);
      refusal = await refusalIn(response);
      if (!refusal) return response;
    }
    throw await loginRequired(account, used, refusal);
  };
}

/** An API may answer a request with no token as it would a stranger's, and never say that it wants one. */
function isDue(grant: Grant | undefined, { remote }: Account): boolean {
  return grant ? (grant.renewAt ?? Infinity) <= Date.now() : remote.type === 'api';
}

interface Refusal {
  status: number;
  challenge: Challenge;
}

async function refusalIn(response: HttpResponse): Promise<Refusal | undefined> {
  if (response.status !== 401 && response.status !== 403) return undefined;
  // The SDK is large, and a server that never refuses does not need it.
  const { challengeIn } = await import('./grants.js');
  const challenge = challengeIn(response);
  if (challenge) response.discard();
  return challenge && { status: response.status, challenge };
}

async function renewed(account: Account, old: Grant | undefined, refusal?: Refusal): Promise<Grant | undefined> {
  const { obtainGrant, refreshGrant } = await import('./grants.js');
  const { grant } = await account.update(async (stored) => {
    const isNewer = tokenOf(stored.grant) !== tokenOf(old) && (stored.grant?.renewAt ?? Infinity) > Date.now();
    if (isNewer) return stored;
    const challenge = refusal?.challenge ?? stored.challenge;
    if (account.oauth.grant === 'client_credentials')
      return { challenge, grant: await obtainGrant(account, { ...stored, challenge }) };
    // A refresh cannot add a scope.
    if (!stored.grant || refusal?.status === 403) return stored;
    const { refresh_token: _spent, ...tokens } = stored.grant.tokens;
    const refreshed = await refreshGrant(account, stored.grant);
    return { ...stored, grant: refreshed ?? { ...stored.grant, tokens, renewAt: undefined } };
  });
  return grant;
}

async function loginRequired(account: Account, refused: Grant | undefined, refusal: Refusal): Promise<ToolError> {
  const { server, remote, oauth } = account;
  const { status, challenge } = refusal;
  const answer = status === 403 ? 'It answered HTTP 403, and wants more scopes' : 'It answered HTTP 401';
  if (oauth.grant === 'client_credentials')
    return new ToolError(
      `${answer}, though the token was new. Check what the client in "oauth" is allowed.`,
      'unavailable',
    );
  await account.update((stored) => ({ ...stored, challenge }));
  const fix =
    Object.keys(remote.headers).length > 0 ? 'Check the credentials in its headers, or run' : 'To log in, run';
  return new LoginRequiredError(
    `${answer}. ${fix}: ${serverCommand('login', server)}`,
    () =>
      account.read().then(
        ({ grant }) => tokenOf(grant) !== tokenOf(refused),
        () => false,
      ),
    { status, token: tokenOf(refused) },
  );
}

function postponed(grant: Grant | undefined): Grant | undefined {
  return grant?.renewAt === undefined ? grant : { ...grant, renewAt: Date.now() + RETRY_EARLY_RENEWAL_MS };
}

const tokenOf = (grant: Grant | undefined): string | undefined => grant?.tokens.access_token;
