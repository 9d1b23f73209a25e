import { ToolError } from '../../../core/errors.js';
import { type HttpRequest, type HttpResponse, UnreachableError } from '../../../system/http-client.js';
import type { ApiAccess } from './access.js';
import { pairsIn, withBaseQuery } from './url.js';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Reply {
  readonly response: HttpResponse;
  /** The last request, which this is the answer to. */
  readonly request: HttpRequest;
}

export const onlyReads = (method: string): boolean => method === 'GET' || method === 'HEAD';

/** Ends an error about a request whose outcome is unknown. */
export const warningFor = (method: string): string =>
  onlyReads(method) ? '' : ' The request may have run, so check before you repeat it.';

/** Once a redirect has left the API's origin, no header of the call is sent, even if another leads back. */
export async function sendFollowingRedirects(first: HttpRequest, api: ApiAccess): Promise<Reply> {
  let request = first;
  let hasLeft = false;
  for (let followed = 0; ; followed++) {
    const response = await (hasLeft ? api.sendAnonymously : api.send)(request).catch((error: unknown) => {
      if (followed === 0 || !(error instanceof UnreachableError)) throw error;
      const problem = `The API redirects to ${request.url.origin}, which did not answer (${error.reason}).`;
      throw new ToolError([problem, error.fix].filter(Boolean).join(' ') + warningFor(first.method), 'unavailable');
    });
    const { status } = response;
    const location = REDIRECTS.includes(status) ? response.header('location') : undefined;
    if (location === undefined) return { response, request };
    response.discard();

    const wasTurnedAway = status >= 307 && request.method === first.method;
    const warning = wasTurnedAway ? '' : warningFor(first.method);
    const refusal = (problem: string) => new ToolError(`HTTP ${status}: the API redirects ${problem}${warning}`);
    if (followed === MAX_REDIRECTS) throw refusal(`more than ${MAX_REDIRECTS} times. Check its "baseUrl".`);
    const url = targetOf(location, request.url, refusal);
    hasLeft ||= url.origin !== api.baseUrl.origin;
    const place = url.origin + url.pathname;
    // A GET in its place would pass for the reply to a change that was never made.
    if (status === 301 && !onlyReads(request.method))
      throw refusal(`to ${place}, where a ${request.method} is not repeated. Correct the arguments or its "baseUrl".`);
    if (status === 303 || (status === 302 && !onlyReads(request.method))) request = asGet(request);
    if (hasLeft && (request.body !== undefined || !onlyReads(request.method)))
      throw refusal(`to ${place}, but a change or a body goes only to the origin of its "baseUrl". Correct that.`);

    const pairs = pairsIn(url.search);
    const configured = pairsIn(api.baseUrl.search);
    url.search = hasLeft
      ? pairs.filter((pair) => !configured.includes(pair)).join('&')
      : withBaseQuery(pairs, api.baseUrl);
    request = { ...request, url, ...(hasLeft && { headers: { accept: '*/*' } }) };
  }
}

function targetOf(location: string, from: URL, refusal: (problem: string) => ToolError): URL {
  // A header's bytes arrive as one character each.
  const href = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = URL.canParse(href, from.href) ? new URL(href, from) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw refusal('to something that is not an HTTP address.');
  if (from.protocol === 'https:' && url.protocol === 'http:')
    throw refusal(`from HTTPS to ${url.origin}, which is not encrypted. Check the address that it has for itself.`);
  return url;
}

function asGet(request: HttpRequest): HttpRequest {
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith('content-')));
  return { ...request, method: request.method === 'HEAD' ? 'HEAD' : 'GET', headers, body: undefined };
}
