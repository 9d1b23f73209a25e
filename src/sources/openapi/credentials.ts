// Gives an entry's calls their credentials: the configured ones, the operator's login, or a caller's own.

import { type ApiSettings, QUERY_MARK } from '../../config/settings.js';
import type { TextOutput, ToolResult } from '../../core/result.js';
import type { CallerCredential } from '../../credentials/caller-credentials.js';
import { type Account, accountFor } from '../../credentials/oauth/account.js';
import { authorizedSend } from '../../credentials/oauth/authorized-send.js';
import type { SendHttp } from '../../system/http-client.js';
import type { Services } from '../../system/services.js';
import type { ApiAccess } from './request/access.js';

/** How often an API that asks for no login looks whether somebody has logged in all the same. */
const LOGIN_POLL_MS = 1000;

export function sharedAccess(api: ApiSettings, address: string, services: Services): ApiAccess {
  const { http, redactor } = services;
  // The operator's login serves no caller of an API that takes each caller's own.
  const account = api.perCaller ? undefined : accountFor(api, services);
  const withLogin = account && (api.wantsLogin ? authorizedSend(account) : onceLoggedIn(account));
  return {
    baseUrl: withQuery(address, Object.entries(api.query)),
    headers: api.headers,
    send: withLogin ?? http.send,
    sendAnonymously: http.send,
    timeoutMs: api.timeoutMs,
    redact: (text) => redactor.redact(text),
  };
}

export function callersAccess(shared: ApiAccess, { values = {}, send = shared.send }: CallerCredential): ApiAccess {
  const own = Object.entries(values);
  const query = own.flatMap(([key, value]): Pair[] => (key.startsWith(QUERY_MARK) ? [[key.slice(1), value]] : []));
  const headers = Object.fromEntries(own.filter(([key]) => !key.startsWith(QUERY_MARK)));
  return { ...shared, baseUrl: withQuery(shared.baseUrl, query), headers: { ...shared.headers, ...headers }, send };
}

/** Whether the entry asks for the operator's login in a browser, and there is none. */
export async function lacksLogin(api: ApiSettings, services: Services): Promise<boolean> {
  if (!api.wantsLogin || api.perCaller || api.oauth?.grant !== 'authorization_code') return false;
  return !(await accountFor(api, services)?.read())?.grant;
}

/** A spec may need the API's credentials, and gets them if it is on the API's origin. */
export function sendForSpec(api: ApiSettings, services: Services): SendHttp {
  if (api.baseUrl === undefined) return services.http.send;
  // A spec that is open to all must load before anybody has logged in, so no login is insisted on.
  const wantsLogin = api.oauth?.grant === 'client_credentials';
  const { baseUrl, headers, send } = sharedAccess({ ...api, wantsLogin }, api.baseUrl, services);
  const own = Object.fromEntries(new Headers(headers));
  return (request) =>
    request.url.origin === baseUrl.origin
      ? send({
          ...request,
          url: withQuery(request.url, [...baseUrl.searchParams]),
          headers: { ...own, ...request.headers },
        })
      : services.http.send(request);
}

/** An API that takes a key in the query repeats it in the links of its replies. */
export function withoutQueryKeys(
  output: TextOutput | ToolResult,
  { baseUrl, redact }: ApiAccess,
): TextOutput | ToolResult {
  if (baseUrl.search === '' || 'content' in output) return output;
  const keys = [...baseUrl.searchParams.values()].filter((value) => redact(value) !== value);
  const spellings = keys.flatMap((key) => [
    key,
    encodeURIComponent(key),
    new URLSearchParams({ '': key }).toString().slice(1),
  ]);
  const hide = (text: string): string => spellings.reduce((rest, key) => rest.replaceAll(key, '[hidden]'), text);
  return { ...output, parts: output.parts.map((part) => (typeof part === 'string' ? hide(part) : part)) };
}

type Pair = [name: string, value: string];

function withQuery(address: string | URL, query: readonly Pair[]): URL {
  const url = new URL(address);
  for (const [name, value] of query) url.searchParams.set(name, value.trim());
  return url;
}

/** Most APIs that answer 401 want a key and have no login, and the model should see what they say. */
function onceLoggedIn(account: Account): SendHttp {
  let withToken: SendHttp | undefined;
  let lookedAt = -Infinity;
  async function lookForLogin(): Promise<void> {
    const stored = await account.read().catch(() => undefined);
    if (stored?.grant) withToken ??= authorizedSend(account);
    lookedAt = performance.now();
  }
  return async (request) => {
    if (!withToken && performance.now() - lookedAt > LOGIN_POLL_MS) await lookForLogin();
    const send = withToken ?? account.services.http.send;
    const response = await send(request);
    if (response.status !== 401 || send === withToken) return response;
    await lookForLogin();
    if (!withToken) return response;
    // A request that was refused did not run, so it can be sent again.
    response.discard();
    return withToken(request);
  };
}
