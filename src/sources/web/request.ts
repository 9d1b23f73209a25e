import { unescape as percentDecode } from 'node:querystring';
import type { SearchSettings } from '../../config/settings.js';
import { codeOf, messageOf, ToolError, type ToolErrorKind } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { isJsonObject } from '../../core/json.js';
import { redact } from '../../system/redactor.js';
import type { Ask, Provider } from './provider.js';

const MAX_REPLY_BYTES = 4 << 20;
const MAX_QUOTED_CHARS = 500;

/** Every request of one search goes through this, so no provider can follow a redirect or leak its key. */
export function askerFor(provider: Provider, settings: SearchSettings, signal: AbortSignal): Ask {
  const failure = (text: string, kind?: ToolErrorKind): ToolError =>
    new ToolError(redact(`${provider.label} ${text}`), kind);

  return async ({ query = {}, headers, body }) => {
    const { url, login } = endpointOf(provider, settings);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    let status: number;
    let text: string | undefined;
    try {
      const response = await fetch(url, {
        headers: {
          accept: 'application/json',
          'user-agent': `${identity.name}/${identity.version}`,
          ...(body && { 'content-type': 'application/json' }),
          ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
          ...headers,
        },
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
        redirect: 'manual',
        signal,
      });
      status = response.status;
      text = await boundedText(response);
    } catch (error) {
      if (signal.aborted) throw failure(`did not answer. ${messageOf(signal.reason)}`, 'unavailable');
      const cause = error instanceof Error && error.cause ? error.cause : error;
      const why = codeOf(cause) ?? messageOf(cause);
      throw failure(`cannot be reached at ${url.origin} (${why}). Check the network and search.url.`, 'unavailable');
    }
    if (text === undefined) throw failure(`sent more than ${MAX_REPLY_BYTES >> 20} MiB. Check search.url.`);
    const reply = parseJson(text);
    if (status >= 300) {
      const { said, mend = usualMend(status) } = provider.explain(status, reply);
      const quoted = said ? `: ${redact(said).slice(0, MAX_QUOTED_CHARS)}` : '.';
      throw failure(`answered HTTP ${status}${quoted}\n${mend}`, status >= 500 ? 'unavailable' : 'failed');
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
  // fetch refuses a URL with a password in it.
  const login = url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : '';
  url.username = '';
  url.password = '';
  return { url, login };
}

/** Undefined for a reply past the limit. */
async function boundedText(response: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function usualMend(status: number): string {
  if (status < 400) return 'That is a redirect, which is never followed. Set search.url to the final address.';
  if (status === 429) return 'Too many searches were made. Wait, then try again.';
  return status >= 500 ? 'Try again later.' : 'Check the query, and the search settings in the config.';
}
