// Keeps other machines and foreign web pages out. Every request passes here before it is routed.

import { isIP, isIPv4, isIPv6 } from 'node:net';
import type { HttpSettings, Settings } from '../../config/settings.js';
import { UsageError } from '../../core/errors.js';
import { wantsToken } from '../auth/identify.js';
import { type Exchange, HttpError } from './exchange.js';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];
const EVERY_ADDRESS = ['0.0.0.0', '[::]'];
const NEEDS_AUTHENTICATION = 'needs "clients" or "oauth" in the config. Add one, or';
const PREFLIGHT_SECONDS = 600;

export class Guard {
  /** Other machines can reach it, directly or through a proxy. */
  readonly isExposed: boolean;
  readonly #name: string;
  /** Each with its port, or without for any port. */
  readonly #hosts: Set<string>;
  readonly #origins: Set<string>;

  /** Throws a UsageError for settings that would let others in unauthenticated. */
  constructor({ host, allowedHosts, allowedOrigins, publicUrl }: HttpSettings, settings: Settings) {
    this.#name = isIPv6(host) ? `[${host}]` : host.toLowerCase();
    const isLoopback = LOOPBACK_NAMES.includes(this.#name) || (isIPv4(host) && host.startsWith('127.'));
    const site = publicUrl === undefined ? undefined : new URL(publicUrl);
    const isPublic = site !== undefined && !LOOPBACK_NAMES.includes(site.hostname);
    this.isExposed = !isLoopback || allowedHosts.length > 0 || isPublic;
    if (!isLoopback && !wantsToken(settings))
      throw new UsageError(`Listening on ${host}, beyond loopback, ${NEEDS_AUTHENTICATION} use 127.0.0.1.`);
    if (this.isExposed && !wantsToken(settings))
      throw new UsageError(`"http.${isPublic ? 'publicUrl' : 'allowedHosts'}" ${NEEDS_AUTHENTICATION} remove it.`);
    this.#hosts = new Set(allowedHosts.map((name) => name.toLowerCase()));
    this.#origins = new Set(allowedOrigins.map(originOf));
    if (site) {
      this.#hosts.add(site.host);
      this.#origins.add(site.origin);
    }
  }

  /** Admits the server's own addresses, and returns its base URL. */
  listeningOn(port: number): string {
    for (const name of [this.#name, ...LOOPBACK_NAMES]) {
      const { host, origin } = new URL(`http://${name}:${port}`);
      this.#hosts.add(`${name}:${port}`);
      if (port === 80) this.#hosts.add(host);
      this.#origins.add(origin);
    }
    return `http://${EVERY_ADDRESS.includes(this.#name) ? '127.0.0.1' : this.#name}:${port}`;
  }

  /** Throws an HttpError, or lets the page that sent the request read the response. */
  admit({ request, response }: Exchange): void {
    const { host = '', origin } = request.headers;
    if (!this.#hosts.has(host) && !this.#isOwn(host.toLowerCase())) {
      throw new HttpError(
        403,
        'The Host header does not name this server. To allow another name, add it to "http.allowedHosts".',
      );
    }
    if (origin !== undefined) {
      // Behind a proxy, the console's own origin is that of the allowed host.
      if (!this.#origins.has(origin) && !(this.isExposed && origin.replace(/^https?:\/\//, '') === host)) {
        throw new HttpError(403, `The origin ${origin} is not allowed. To allow it, add it to "http.allowedOrigins".`);
      }
      response.setHeader('access-control-allow-origin', origin);
      response.setHeader('access-control-expose-headers', 'mcp-session-id, www-authenticate');
      response.setHeader('vary', 'origin');
    }
  }

  #isOwn(host: string): boolean {
    const name = host.replace(/:\d+$/, '');
    // Only a name can be made to point here by a foreign page.
    return (
      this.#hosts.has(host) ||
      this.#hosts.has(name) ||
      (EVERY_ADDRESS.includes(this.#name) && (name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) > 0))
    );
  }

  /** A page can post a form or plain text anywhere without asking first, but not JSON. */
  requireJson({ request }: Exchange): void {
    if (request.method === 'POST' && !/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
      throw new HttpError(415, 'A POST needs the header "Content-Type: application/json".');
    }
  }

  answerPreflight(exchange: Exchange, methods: string): void {
    const { response } = exchange;
    response.setHeader('access-control-allow-methods', methods);
    // Tools choose the names of their Mcp-Param-* headers, so there is no fixed list.
    response.setHeader('access-control-allow-headers', exchange.header('access-control-request-headers') ?? '');
    response.setHeader('access-control-max-age', PREFLIGHT_SECONDS);
    exchange.empty(204);
  }
}

/** As a browser spells it. `URL.origin` will not do: it is "null" for an extension's scheme. */
function originOf(entry: string): string {
  const url = URL.canParse(entry) ? new URL(entry) : undefined;
  if (!url?.host || url.host.includes('*') || url.pathname.length > 1) {
    throw new UsageError(
      `"http.allowedOrigins" has "${entry}". Expected a scheme, a host and perhaps a port, such as "http://localhost:5173".`,
    );
  }
  return `${url.protocol}//${url.host}`;
}
