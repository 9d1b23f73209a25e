import type { SendHttp } from './messages.js';

const MAX_COOKIES = 50;
const MAX_COOKIE_CHARS = 4096;

interface Cookie {
  name: string;
  value: string;
  host: string;
  path: string;
  needsTls: boolean;
  expiresAt: number;
}

/** Sends back the cookies that were set in answer to this function's own requests, and only to the host that set them. */
export function keepingCookies(send: SendHttp): SendHttp {
  let jar: Cookie[] = [];
  return async (request) => {
    const { url, headers } = request;
    const cookie = jar.length > 0 && cookieHeader(jar, url, headers.cookie);
    const response = await send(cookie ? { ...request, headers: { ...headers, cookie } } : request);
    for (const line of response.headerLines('set-cookie')) {
      const set = parseCookie(line, url);
      if (!set) continue;
      const others = jar.filter(({ name, host, path }) => name !== set.name || host !== set.host || path !== set.path);
      jar = [...others, set].filter(({ expiresAt }) => expiresAt > Date.now()).slice(-MAX_COOKIES);
    }
    return response;
  };
}

/** A cookie from the config wins over one of the same name from the server. */
function cookieHeader(jar: Cookie[], url: URL, configured = ''): string {
  const own = configured.split(/;\s*/).filter(Boolean);
  const due = jar
    .filter((cookie) => appliesTo(url, cookie) && !own.some((pair) => pair.startsWith(`${cookie.name}=`)))
    .sort((a, b) => b.path.length - a.path.length);
  return [...own, ...due.map(({ name, value }) => `${name}=${value}`)].join('; ');
}

function appliesTo({ hostname, pathname, protocol }: URL, { host, path, needsTls, expiresAt }: Cookie): boolean {
  const isBelow = pathname === path || pathname.startsWith(path.endsWith('/') ? path : `${path}/`);
  return hostname === host && isBelow && (!needsTls || protocol === 'https:') && expiresAt > Date.now();
}

function parseCookie(line: string, url: URL): Cookie | undefined {
  if (line.length > MAX_COOKIE_CHARS) return undefined;
  const [[name, value] = [], ...rest] = line.split(';').map(splitPair);
  if (!name || value === undefined || /[^ -~]/.test(name + value)) return undefined;
  const attributes = new Map(rest.map(([key, text]) => [key.toLowerCase(), text ?? '']));
  const path = attributes.get('path');
  const maxAge = attributes.get('max-age') ?? '';
  const expiresAt = /^-?\d+$/.test(maxAge)
    ? Date.now() + Number(maxAge) * 1000
    : Date.parse(attributes.get('expires') ?? '');
  return {
    name,
    value,
    host: url.hostname,
    path: path?.startsWith('/') ? path : url.pathname.slice(0, url.pathname.lastIndexOf('/')) || '/',
    needsTls: attributes.has('secure') && url.protocol === 'https:',
    expiresAt: Number.isNaN(expiresAt) ? Number.POSITIVE_INFINITY : expiresAt,
  };
}

function splitPair(pair: string): [key: string, value: string | undefined] {
  const at = pair.indexOf('=');
  return at < 0 ? [pair.trim(), undefined] : [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
}
