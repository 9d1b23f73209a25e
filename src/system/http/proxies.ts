// Which proxy a request goes through, by the variables that curl made common.
import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { Redactor } from '../redactor.js';

export interface HttpProxy {
  /** It holds no user or password, so it may be shown. */
  readonly url: URL;
  readonly variable: string;
  readonly headers: Record<string, string>;
}

/** A failure on the way to the server, so nothing was sent to it. The message says how to fix it. */
export class ProxyError extends Error {}

export const PROXY_NAMES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'];
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0', '::'];

/** The name in lower case wins, as in curl and git. An empty value counts as none. */
export function proxyVariable(name: string): { variable: string; value: string } | undefined {
  for (const variable of [name.toLowerCase(), name]) {
    const value = process.env[variable]?.trim();
    if (value) return { variable, value };
  }
  return undefined;
}

/** Throws a ProxyError if the variable that applies is not valid, rather than go round the proxy. */
export function proxyFor(target: URL): HttpProxy | undefined {
  const found = proxyVariable(target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!found) return undefined;
  const exceptions = proxyVariable('NO_PROXY')?.value.split(/[\s,;]+/) ?? [];
  if ([...LOOPBACK, ...exceptions].some((entry) => covers(entry.toLowerCase(), target))) return undefined;
  const { variable, value } = found;
  const { address, login } = partsOf(value);
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new ProxyError(
      `${variable} is not the address of an HTTP proxy. Write it as http://HOST:PORT, or add ${target.hostname} to NO_PROXY.`,
    );
  }
  const headers: HttpProxy['headers'] = login ? { 'proxy-authorization': `Basic ${basicCredential(login)}` } : {};
  return { url: new URL(new URL(address).origin), variable, headers };
}

/** Each `login` is `USER:PASSWORD` as the variable spells it, and `credential` the same as a header does. */
export function proxyLogins(): { variable: string; login: string; credential: string }[] {
  const variables = PROXY_NAMES.flatMap((name) => [name, name.toLowerCase()]);
  return variables.flatMap((variable) => {
    const { login } = partsOf(process.env[variable]?.trim() ?? '');
    return login ? [{ variable, login, credential: basicCredential(login) }] : [];
  });
}

/** Programs are handed these variables, and may quote them when they fail. */
export function declareProxyPasswords(redactor: Redactor): void {
  for (const { variable, login, credential } of proxyLogins()) {
    const password = login.slice(login.indexOf(':') + 1);
    // A password that is too short to hide everywhere is still hidden beside its user.
    for (const secret of [password, percentDecode(password), `${login}@`, credential]) redactor.add(secret, variable);
  }
}

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

/** People leave out the scheme, and do not escape the `#`, `/` or `@` in a password. */
function partsOf(value: string): { address: string; login: string | undefined } {
  const [, scheme = 'http://', login, host = ''] = /^(\w+:\/\/)?(?:(.*)@)?(.*)$/s.exec(value) ?? [];
  return { address: scheme + host, login };
}

function basicCredential(login: string): string {
  return Buffer.from(percentDecode(login.includes(':') ? login : `${login}:`)).toString('base64');
}

/** An entry of NO_PROXY is `*`, a range, or an address or domain with or without a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(target)) return false;
  const host = hostOf(target).replace(/\.$/, '');
  if (isIP(host)) return isInRange(host, name.replace(/[[\]]/g, ''));
  const domain = name.replace(/^\*?\.|\.$/g, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function isInRange(address: string, range: string): boolean {
  const [, first = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const allBits = isIP(first) === 4 ? 32 : 128;
  if (!isIP(first) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(first, Number(bits ?? allBits), familyOf(first));
  return list.check(address, familyOf(address));
}

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');
