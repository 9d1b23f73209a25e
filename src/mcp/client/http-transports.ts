import { setTimeout as sleep } from 'node:timers/promises';
import {
  type JSONRPCMessage,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client';
import type { RemoteTransportSettings } from '../../config/settings.js';
import { NotDeliveredError, unavailable } from './connection.js';
import { HttpStatusError, UnreachableError } from './http-errors.js';
import type { Fetch } from './http-fetch.js';
import { rpcErrorIn } from './sdk-errors.js';
import type { Link, RequestStream } from './transport.js';

const PROBE_TIMEOUT_MS = 5000;
const FAREWELL_MS = 500;

/** For the session's own event stream, which the SDK would give up for good after two tries. */
const KEEP_REOPENING = {
  maxRetries: Number.POSITIVE_INFINITY,
  initialReconnectionDelay: 1000,
  reconnectionDelayGrowFactor: 1.5,
  maxReconnectionDelay: 30_000,
};

const SESSION_FORGOTTEN = 'It has forgotten the session.';
const ABOUT_SESSION = /session.?id|(?:invalid|unknown|expired) session|session (?:not found|expired)|not initialized/i;

export function streamableLink({ url, headers }: RemoteTransportSettings, fetch: Fetch): Link {
  const address = new URL(url);
  const options: StreamableHTTPClientTransportOptions = { requestInit: { headers }, fetch };
  let session: StreamableHTTPClientTransport;

  function noteFailure(error: Error): void {
    if (!session.protocolVersion) return;
    if (error instanceof UnreachableError && !error.wasCut) link.onLost?.(error.message);
    else if (session.sessionId && isStaleSession(error)) link.onLost?.(SESSION_FORGOTTEN);
  }

  /** A transport does not say on which stream a message came, so each request gets one of its own. */
  async function sendOnOwnStream(message: JSONRPCMessage, stream: RequestStream): Promise<void> {
    const { sessionId, protocolVersion } = session;
    const transport = new StreamableHTTPClientTransport(address, { ...options, sessionId, protocolVersion });
    transport.onmessage = stream.onMessage;
    transport.onerror = noteFailure;
    stream.signal.onabort = () => void transport.close();
    void transport.start();
    await transport.send(message, { headers: stream.headers, onRequestStreamEnd: stream.onEnd });
  }

  const link: Link = {
    kind: 'HTTP',
    // 2026-07-28 first: a server of both eras often serves the older one without notifications or cancellation.
    handshakes: [{ mode: 'auto', probe: { timeoutMs: PROBE_TIMEOUT_MS } }, { mode: 'legacy' }],
    hasStreams: true,
    // An older server may hang, fail or drop the socket on the probe's unknown method.
    mayTryNext: (error) =>
      error instanceof SdkError &&
      (error.code === SdkErrorCode.EraNegotiationFailed || error.code === SdkErrorCode.RequestTimeout),
    transport() {
      session = new WatchedTransport(address, { ...options, reconnectionOptions: KEEP_REOPENING });
      session.onerror = noteFailure;
      return session;
    },
    async send(message, stream) {
      const { sessionId } = session;
      try {
        await (stream ? sendOnOwnStream(message as JSONRPCMessage, stream) : session.send(message as JSONRPCMessage));
      } catch (error) {
        if (error instanceof UnreachableError && error.neverConnected) throw new NotDeliveredError(error.message);
        throw sessionId && isStaleSession(error) ? new NotDeliveredError(SESSION_FORGOTTEN) : error;
      }
    },
    async close() {
      await Promise.race([session?.terminateSession().catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })]);
    },
  };
  return link;
}

/** The protocol says 404, but many servers copied an example that answers 400. */
function isStaleSession(error: unknown): boolean {
  // A first GET may just have no route, but one that fails on reopening (it then comes as a cause) had one.
  if (error instanceof Error && error.cause instanceof SdkHttpError) return [400, 404].includes(error.cause.status);
  if (!(error instanceof SdkHttpError) || error.code === SdkErrorCode.ClientHttpFailedToOpenStream) return false;
  if (error.status === 404 && !rpcErrorIn(error)) return true;
  return [400, 404].includes(error.status) && ABOUT_SESSION.test(error.message);
}

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1];

/** Fails a handshake when its stream ends with no answer. The SDK would wait out the time limit. */
class WatchedTransport extends StreamableHTTPClientTransport {
  override send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (!('method' in message && 'id' in message) || options?.onRequestStreamEnd) return super.send(message, options);
    return new Promise((_, reject) => {
      // A turn later, so that an answer which did come has settled the request first.
      const onRequestStreamEnd = (): void => void setImmediate(reject, unavailable('Its greeting broke off.'));
      super.send(message, { ...options, onRequestStreamEnd }).catch(reject);
    });
  }
}

export function sseLink({ url, headers }: RemoteTransportSettings, fetch: Fetch): Link {
  let transport: SSEClientTransport;
  const link: Link = {
    kind: 'SSE',
    handshakes: [{ mode: 'legacy' }],
    mayTryNext: () => false,
    transport() {
      transport = new SSEClientTransport(new URL(url), { requestInit: { headers }, fetch: orFail(fetch) });
      transport.onerror = (error) => {
        // Left alone, the stream would reopen as a new session that nobody has initialized.
        if (error instanceof SseError) link.onLost?.(whyStreamFailed(error));
      };
      return transport;
    },
    send: (message) => transport.send(message as JSONRPCMessage),
  };
  return link;
}

function whyStreamFailed({ code, event }: SseError): string {
  if (code !== undefined && code >= 300) return new HttpStatusError(code).message;
  return `Its event stream failed. ${event.message ?? ''}`.trim();
}

/** The SSE transport would quote the error page. */
function orFail(fetch: Fetch): Fetch {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (response.status < 400) return response;
    await response.body?.cancel();
    throw new HttpStatusError(response.status);
  };
}
