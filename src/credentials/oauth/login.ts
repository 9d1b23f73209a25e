import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ServerOrApi } from '../../config/settings.js';
import { LOCAL_CALLER } from '../../core/caller.js';
import { codeOf, UsageError } from '../../core/errors.js';
import type { Services } from '../../system/services.js';
import { type Account, type Credentials, requireAccount } from './account.js';
import { challengeIn, obtainGrant } from './grants.js';
import { endLogin } from './logout.js';

const PROBE_TIMEOUT_MS = 20_000;
const LOGIN_MINUTES = 10;
const DEFAULT_REDIRECT = 'http://127.0.0.1:0/callback';

export interface Login {
  /** Settles when the tokens are stored. */
  done: Promise<void>;
  /** Takes the address that a browser on another machine was sent back to. False if it is not this login's. */
  finishWith(address: string): boolean;
  /** Stops waiting for the user. */
  cancel(): void;
}

/** Logs in to a server. `show` gets the page that the user has to visit, if there is one. */
export function logIn(server: ServerOrApi, show: (page: URL) => void, services: Services): Login {
  return logInTo(ownAccount(server, services), show);
}

export function logInTo(account: Account, show: (page: URL) => void): Login {
  const cancelled = new AbortController();
  const state = randomBytes(24).toString('base64url');
  const returns = new EventEmitter();
  const finishWith = (address: string): boolean => {
    const query = new URLSearchParams(address.trim().split('?')[1]);
    return query.get('state') === state && returns.emit('query', query);
  };

  async function obtain(page: URL): Promise<URLSearchParams> {
    if (!/^https?:$/.test(page.protocol)) throw new Error('Its login page is not a web address.');
    const timer = setTimeout(
      () => cancelled.abort(new Error(`Nobody logged in within ${LOGIN_MINUTES} minutes.`)),
      LOGIN_MINUTES * 60_000,
    ).unref();
    const returned = once(returns, 'query', { signal: cancelled.signal });
    show(page);
    const [query] = await returned
      .catch(() => Promise.reject(cancelled.signal.reason))
      .finally(() => clearTimeout(timer));
    return query;
  }

  async function run(): Promise<void> {
    const known = await withChallenge(account);
    const listener = account.oauth.grant === 'authorization_code' ? await listen(account, finishWith) : undefined;
    try {
      const grant = await obtainGrant(account, known, listener && { redirectUrl: listener.url, state, obtain });
      await account.save({ grant, challenge: known.challenge });
    } finally {
      listener?.close();
    }
  }

  return { done: run(), finishWith, cancel: () => cancelled.abort(new Error('Nobody finished it.')) };
}

export function logOut(server: ServerOrApi, services: Services): Promise<void> {
  return endLogin(ownAccount(server, services));
}

/** Where each caller has a login, the one at the terminal is the local caller. */
const ownAccount = (server: ServerOrApi, services: Services): Account =>
  requireAccount(server, services, server.perCaller ? LOCAL_CALLER : undefined);

/** What a running toolpier was told counts first, since a server may ask only when a tool is called. */
export async function withChallenge(account: Account): Promise<Credentials> {
  const known = await account.read();
  if (account.oauth.tokenUrl) return known;
  const { url, type, headers } = account.remote;
  const post = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }) };
  const response = await account.services.http.send({
    url: new URL(url),
    method: 'GET',
    ...(type !== 'sse' && type !== 'api' && post),
    headers: {
      ...Object.fromEntries(new Headers(headers)),
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  });
  response.discard();
  const asked = challengeIn(response);
  const challenge = {
    scope: known.challenge?.scope ?? asked?.scope,
    resourceMetadataUrl: asked?.resourceMetadataUrl ?? known.challenge?.resourceMetadataUrl,
  };
  return { ...known, challenge };
}

async function listen({ oauth }: Account, finishWith: Login['finishWith']): Promise<{ url: string; close(): void }> {
  const url = new URL(oauth.redirectUri ?? DEFAULT_REDIRECT);
  if (url.protocol !== 'http:' || !['127.0.0.1', 'localhost'].includes(url.hostname))
    throw new UsageError('"oauth.redirectUri" must start with http://localhost or http://127.0.0.1.');
  const server = createServer((request, response) => {
    const isOurs = finishWith(request.url ?? '');
    response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    response.end(
      isOurs ? 'toolpier has the answer. You can close this page.\n' : 'No login is waiting for this address.\n',
    );
  });
  await once(server.listen(Number(url.port || 80), '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new Error(
      `The login needs port ${url.port}, and cannot have it (${codeOf(error)}). Stop what listens there.`,
    );
  });
  url.port = String((server.address() as AddressInfo).port);
  return { url: url.href, close: () => server.close() };
}
