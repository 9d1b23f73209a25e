import { setMaxListeners } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { ToolError } from '../../core/errors.js';
import { identity } from '../../core/identity.js';
import { MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { tooLarge } from './connection.js';
import { UnreachableError } from './http-errors.js';
import { assertSendable, eventLimiter } from './message-limit.js';

const WITHOUT_BODY = [204, 205, 304];

export type Fetch = typeof httpFetch;

/**
 * `fetch` for text bodies, with the message limit, that follows no redirect. Node's own gives up on any answer or
 * stream that is silent for five minutes, whatever `timeoutMs` says, and quotes a URL that has a password.
 */
export function httpFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  const { method, signal } = init;
  // A transport has one signal for all its requests in flight.
  if (signal) setMaxListeners(Number.POSITIVE_INFINITY, signal);
  const headers = {
    'user-agent': `${identity.name}/${identity.version}`,
    ...Object.fromEntries(new Headers(init.headers)),
  };
  return new Promise((resolve, reject) => {
    const failure = (error: unknown): unknown =>
      signal?.aborted ? signal.reason : new UnreachableError(url.origin, error);
    const send = url.protocol === 'https:' ? secureRequest : plainRequest;
    signal?.throwIfAborted();
    if (typeof init.body === 'string') assertSendable(init.body);
    const request = send(url, { method, headers });
    // Given the signal itself, Node.js fails a socket that has gone back to the pool, where nothing listens.
    const abort = (): void => void request.destroy();
    signal?.addEventListener('abort', abort, { once: true });
    request
      .on('close', () => signal?.removeEventListener('abort', abort))
      .on('error', (error) => reject(failure(error)))
      .on('response', (incoming) => {
        try {
          resolve(asResponse(incoming, failure));
        } catch (error) {
          incoming.destroy();
          reject(failure(error));
        }
      })
      .end(init.body);
  });
}

function asResponse(incoming: IncomingMessage, failure: (error: unknown) => unknown): Response {
  const status = incoming.statusCode ?? 0;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!WITHOUT_BODY.includes(status)) return new Response(limitedBody(incoming, failure), { status, headers });
  incoming.resume();
  return new Response(null, { status, headers });
}

function limitedBody(incoming: IncomingMessage, failure: (error: unknown) => unknown): ReadableStream<Uint8Array> {
  const isEvents = incoming.headers['content-type']?.startsWith('text/event-stream');
  const chunks = isEvents ? limitedEvents(incoming) : limitedChunks(incoming);
  return new ReadableStream({
    async pull(body) {
      const { done, value } = await chunks
        .next()
        .catch((error: unknown) => Promise.reject(error instanceof ToolError ? error : failure(error)));
      if (done) body.close();
      else body.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
}

async function* limitedChunks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw tooLarge();
    yield chunk;
  }
}

/** An event stream has no end, so there the limit is on each event. */
async function* limitedEvents(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  const events: Buffer[] = [];
  const take = eventLimiter((event) => events.push(event));
  for await (const chunk of chunks) {
    take(chunk);
    yield* events.splice(0);
  }
}
