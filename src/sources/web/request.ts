import { unescape as percentDecode } from 'node:querystring';
import type { SearchSettings } from '../../config/settings.js';
import { deadlineSignal } from '../../core/deadline.js';
import { messageOf, ToolError, type ToolErrorKind } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import { adviceToWait, retryAfterMs } from '../../system/http/retry-after.js';
import { BodyTooLargeError, UnreachableError } from '../../system/http-client.js';
import type { Services } from '../../system/services.js';
import type { Ask, Provider } from './provider.js';

const MAX_REPLY_BYTES = 4 << 20;
const MAX_QUOTED_CHARS = 500;
/** From the start of a search. It is short of the tool's own limit, so that the earlier pages can still be returned. */
const LATER_PAGES_MS = 25_000;

/** Every request of one search goes through this, so no provider can follow a redirect or leak its key. */
export function askerFor(
  provider: Provider,
  settings: SearchSettings,
  callSignal: AbortSignal,
  { http, redactor }: Services,
): Ask {
  const failure = (text: string, kind?: ToolErrorKind): ToolError =>
    new ToolError(redactor.redact(`${provider.label} ${text}`), kind);

  let laterSignal: AbortSignal | undefined;
  return async ({ query = {}, headers, body }) => {
    const signal = laterSignal ?? callSignal;
    laterSignal ??= AbortSignal.any([callSignal, deadlineSignal(LATER_PAGES_MS)]);
    const { url, login } = endpointOf(provider, settings);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    let status: number;
    let text: string;
    let waitMs: number | undefined;
    try {
      const response = await http.send({
        url,
        method: body ? 'POST' : 'GET',
        headers: {
          accept: 'application/json',
          ...(body && { 'content-type': 'application/json' }),
          ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
          ...headers,
        },
        body: body && JSON.stringify(body),
        signal,
      });
      status = response.status;
      waitMs = retryAfterMs(response);
      text = await response.text(MAX_REPLY_BYTES);
    } catch (error) {
      if (signal.aborted) throw failure(`did not answer. ${messageOf(signal.reason)}`, 'unavailable');
      if (error instanceof BodyTooLargeError)
        throw failure(`sent more than ${MAX_REPLY_BYTES >> 20} MiB. Check search.url.`);
      const why = error instanceof UnreachableError ? error.reason : messageOf(error);
      const fix = (error instanceof UnreachableError && error.fix) || 'Check the network and search.url.';
      throw failure(`cannot be reached at ${url.origin} (${why}). ${fix}`, 'unavailable');
    }
    const reply = parseJson(text);
    if (status >= 300) {
      const { said, fix = usualFix(status) } = provider.explain(status, reply);
      const quoted = said ? `: ${redactor.redact(said).slice(0, MAX_QUOTED_CHARS)}` : '.';
      const wait = waitMs === undefined ? '' : ` ${adviceToWait(waitMs)}`;
      throw failure(`answered HTTP ${status}${quoted}\n${fix}${wait}`, status >= 500 ? 'unavailable' : 'failed');
    }
    if (!isJsonObject(reply)) throw failure('did not answer with a JSON object. Check search.url.');
    return reply;
  };
}

function endpointOf({ baseUrl = '', path }: Provider, settings: SearchSettings): { url: URL; login: string } {
  const url = new URL(settings.url ?? baseUrl);
  const base = url.pathname.replace(/\/+$/, '');
  // People also paste the whole endpoint.
  url.pathname = base.endsWith(path) ? base : base + path;
  // A user and password in the URL are sent as a header.
  const login = url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : '';
  url.username = '';
  url.password = '';
  return { url, login };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function usualFix(status: number): string {
  if (status < 400) return 'That is a redirect, which is never followed. Set search.url to the final address.';
  if (status === 429) return 'Too many searches were made. Wait, then try again.';
  return status >= 500 ? 'Try again later.' : 'Check the query, and the search settings in the config.';
}
