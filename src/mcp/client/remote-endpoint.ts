// Errors here quote no path, query or error page, since each of them may hold a key.

import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { RemoteTransportSettings } from '../../config/settings.js';
import { keepingCookies } from '../../system/http/cookies.js';
import type { HttpRequest, HttpResponse, SendHttp } from '../../system/http-client.js';
import { essenceOf } from '../../system/media-types.js';
import { unavailable } from './connection.js';
import { obeyingRetryAfter, type Waits } from './waits.js';

export { HttpStatusError } from './http-status.js';

const MAX_REDIRECTS = 5;

/** A remote server's address, its configured headers, and the way to send to it. */
export interface RemoteEndpoint {
  readonly url: URL;
  readonly headers: Record<string, string>;
  readonly send: SendHttp;
}

/** Each has its own cookies, so one must serve a single session. `waits` outlasts it. */
export function remoteEndpoint(
  { url, headers }: RemoteTransportSettings,
  send: SendHttp,
  waits: Waits = new Map(),
): RemoteEndpoint {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) {
    throw unavailable('Its "url" is not valid. It must start with http:// or https://.');
  }
  const lowerCased: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw unavailable(`Its header "${name}" holds a character that HTTP does not allow, such as a line break.`);
    }
    lowerCased[name.toLowerCase()] = value;
  }
  return { url: new URL(url), headers: lowerCased, send: obeyingRetryAfter(keepingCookies(send), waits) };
}

/** Follows only the redirects that keep the method and take the credentials to no other server. */
export async function sendWithinOrigin(send: SendHttp, first: HttpRequest): Promise<HttpResponse> {
  for (let request = first, followed = 0; ; followed++) {
    const response = await send(request);
    const url = followed < MAX_REDIRECTS && redirectTarget(request, response);
    if (!url) return response;
    response.discard();
    request = { ...request, url };
  }
}

function redirectTarget({ url, method }: HttpRequest, response: HttpResponse): URL | undefined {
  const { status } = response;
  const keepsMethod = status === 307 || status === 308 || (method === 'GET' && status >= 301 && status <= 303);
  const location = keepsMethod && response.header('location');
  if (!location || !URL.canParse(location, url.href)) return undefined;
  const target = new URL(location, url);
  const isUpgradeToHttps = url.port === '' && target.origin === `https://${url.hostname}`;
  return target.origin === url.origin || isUpgradeToHttps ? target : undefined;
}

export function mediaTypeOf(response: HttpResponse): string | undefined {
  const contentType = response.header('content-type');
  return contentType && essenceOf(contentType);
}
