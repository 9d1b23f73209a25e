import type { ToolError } from '../../core/errors.js';
import { LoginRequiredError, unavailable } from '../../mcp/client/connection.js';
import type { Fetch } from '../../mcp/client/http-fetch.js';
import { httpFetch } from '../../mcp/client/http-fetch.js';
import { ownCommand } from '../../system/command-line.js';
import type { Account, Challenge, Grant } from './account.js';
import { challengeIn, obtainGrant, refreshGrant } from './grants.js';

/** After a renewal ahead of time has failed, the token that is left is used for this long before the next try. */
const RETRY_EARLY_RENEWAL_MS = 10_000;

/** `httpFetch` with the account's token, which is renewed when it runs out or is refused. */
export function authorizedFetch(account: Account): Fetch {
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

  return async (url, init = {}) => {
    const send = (using: Grant | undefined): Promise<Response> => {
      const headers = new Headers(init.headers);
      if (using) headers.set('authorization', `Bearer ${using.tokens.access_token}`);
      return httpFetch(url, { ...init, headers });
    };
    const first = grant;
    if (((await first)?.renewAt ?? Infinity) <= Date.now()) await renew(first);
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

interface Refusal {
  status: number;
  challenge: Challenge;
}

async function refusalIn(response: Response): Promise<Refusal | undefined> {
  const challenge = challengeIn(response);
  if (challenge) await response.body?.cancel();
  return challenge && { status: response.status, challenge };
}

async function renewed(account: Account, old: Grant | undefined, refusal?: Refusal): Promise<Grant | undefined> {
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
    return unavailable(`${answer}, though the token was new. Check what the client in "oauth" is allowed.`);
  await account.update((stored) => ({ ...stored, challenge }));
  const mend =
    Object.keys(remote.headers).length > 0 ? 'Check the credentials in its headers, or run' : 'To log in, run';
  return new LoginRequiredError(`${answer}. ${mend}: ${ownCommand(['login', server.name], server.configFile)}`, () =>
    account.read().then(
      ({ grant }) => tokenOf(grant) !== tokenOf(refused),
      () => false,
    ),
  );
}

function postponed(grant: Grant | undefined): Grant | undefined {
  return grant?.renewAt === undefined ? grant : { ...grant, renewAt: Date.now() + RETRY_EARLY_RENEWAL_MS };
}

const tokenOf = (grant: Grant | undefined): string | undefined => grant?.tokens.access_token;
