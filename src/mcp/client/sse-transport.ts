import { setMaxListeners } from 'node:events';
import { messageOf } from '../../core/errors.js';
import { retryAfterMs } from '../../system/http/retry-after.js';
import type { HttpResponse } from '../../system/http-client.js';
import { unavailable } from './connection.js';
import { eventReader, serialize } from './framing.js';
import { HttpStatusError, mediaTypeOf, type RemoteEndpoint, sendWithinOrigin } from './remote-endpoint.js';
import type { Transport } from './transport.js';

/** The HTTP+SSE transport of 2024-11-05. Its stream is its session, so it is never reopened. */
export function sseTransport(endpoint: RemoteEndpoint): Transport {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let postUrl = endpoint.url;

  async function fetch(url: URL, own: Record<string, string>, body?: string): Promise<HttpResponse> {
    const headers = { ...endpoint.headers, ...own };
    if (transport.protocolVersion) headers['mcp-protocol-version'] = transport.protocolVersion;
    const method = body === undefined ? 'GET' : 'POST';
    const response = await sendWithinOrigin(endpoint.send, { url, method, headers, body, signal: closing.signal });
    if (response.status < 300) return response;
    response.discard();
    throw new HttpStatusError(response.status, retryAfterMs(response));
  }

  const transport: Transport = {
    kind: 'SSE',
    async start() {
      const response = await fetch(endpoint.url, { accept: 'text/event-stream' });
      if (mediaTypeOf(response) !== 'text/event-stream')
        throw unavailable('Its answer is not an event stream. Check its "url" and "type".');
      await new Promise<void>((resolve) => {
        const read = eventReader(({ type, data, messages }) => {
          for (const message of messages) transport.onMessage?.(message);
          if (type !== 'endpoint') return;
          const url = new URL(data, endpoint.url);
          if (url.origin !== endpoint.url.origin) throw unavailable('It names an endpoint at another origin.');
          postUrl = url;
          resolve();
        });
        response.read(read).then(
          () => transport.onLost?.('Its event stream ended.'),
          (error: unknown) => transport.onLost?.(`Its event stream failed. ${messageOf(error)}`),
        );
      });
    },
    send: async (message) =>
      (await fetch(postUrl, { 'content-type': 'application/json' }, serialize(message))).discard(),
    close: async () => closing.abort(),
  };
  return transport;
}
