import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { proxyRefused, proxyUnreachable } from './errors.js';
import { type HttpProxy, hostOf, portOf } from './proxies.js';

/** Asks the proxy for a socket to `target`, on which TLS then runs from end to end. Throws a ProxyError. */
export function openTunnel(proxy: HttpProxy, target: URL, timeoutMs: number, signal?: AbortSignal): Promise<Socket> {
  const authority = `${target.hostname}:${portOf(target)}`;
  const send = proxy.url.protocol === 'https:' ? secureRequest : plainRequest;
  return new Promise((resolve, reject) => {
    const request = send(proxy.url, {
      method: 'CONNECT',
      path: authority,
      headers: { host: authority, connection: 'keep-alive', ...proxy.headers },
      servername: serverNameOf(proxy),
      agent: false,
      timeout: timeoutMs,
      signal,
    });
    request.on('timeout', () => request.destroy(new Error('ETIMEDOUT')));
    request.on('error', (error) => reject(proxyUnreachable(proxy, error)));
    request.on('connect', ({ statusCode = 0 }, socket) => {
      if (statusCode >= 200 && statusCode < 300) return resolve(socket.setTimeout(0).setNoDelay());
      socket.destroy();
      reject(proxyRefused(proxy, statusCode));
    });
    request.end();
  });
}

/** Without this, a proxy's certificate would be checked against the `host` header, which names the target. */
export function serverNameOf({ url }: HttpProxy): string {
  return isIP(hostOf(url)) ? '' : url.hostname;
}
