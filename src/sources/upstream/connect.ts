import type { ServerSettings } from '../../config/settings.js';
import { messageOf } from '../../core/errors.js';
import { LoginRequiredError } from '../../credentials/login-required.js';
import { accountFor } from '../../credentials/oauth/account.js';
import { authorizedSend } from '../../credentials/oauth/authorized-send.js';
import { type ConnectOptions, type ServerConnection, unavailable } from '../../mcp/client/connection.js';
import { NeedsModernError } from '../../mcp/client/handshake.js';
import { connectMcp } from '../../mcp/client/mcp-connection.js';
import { HttpStatusError, remoteEndpoint } from '../../mcp/client/remote-endpoint.js';
import { connectRest } from '../../mcp/client/rest-connection.js';
import { sseTransport } from '../../mcp/client/sse-transport.js';
import { stdioTransport } from '../../mcp/client/stdio-transport.js';
import { StreamableHttpTransport } from '../../mcp/client/streamable-http-transport.js';
import { UnreachableError } from '../../system/http-client.js';
import type { Services } from '../../system/services.js';

/** The programs that have had to be started a second time, so that their restarts need not be. */
const needingModern = new WeakSet<ServerSettings>();

/** Opens a connection on the transport that the settings name, or throws an error that says why it cannot. */
export async function connect(
  server: ServerSettings,
  services: Services,
  options: ConnectOptions,
): Promise<ServerConnection> {
  const { name, transport } = server;
  if (transport.type === 'stdio') {
    const launch = { ...transport, cwd: transport.cwd ?? services.workingFolder };
    const prefersModern = needingModern.has(server);
    try {
      return await connectMcp(await stdioTransport(name, launch, options), { ...options, prefersModern });
    } catch (error) {
      if (!(error instanceof NeedsModernError)) throw error;
      needingModern.add(server);
      return connect(server, services, options);
    }
  }
  // The operator's login serves no caller of a server that takes each caller's own.
  const account = server.perCaller ? undefined : accountFor(server, services);
  const send = server.caller?.send ?? (account ? authorizedSend(account) : services.http.send);
  const endpoint = remoteEndpoint(transport, send, options.waits);
  const sse = () => connectMcp(sseTransport(endpoint), options);
  const rest = () => connectRest(remoteEndpoint(transport, services.http.send, options.waits), options);
  if (transport.type === 'sse') return sse();
  if (transport.type === 'rest') return rest();
  try {
    return await connectMcp(new StreamableHttpTransport(endpoint), options);
  } catch (first) {
    options.signal.throwIfAborted();
    if (transport.type === 'http' || wouldFailOnAnyTransport(first)) throw first;
    const [kind, fallback] = transport.type === 'http-or-sse' ? ['SSE', sse] : ['the REST dialect', rest];
    return fallback().catch((second: unknown) => {
      throw unavailable(`As Streamable HTTP: ${messageOf(first)} As ${kind}: ${messageOf(second)}`);
    });
  }
}

function wouldFailOnAnyTransport(error: unknown): boolean {
  if (error instanceof HttpStatusError) return [401, 429].includes(error.status) || error.retryAfterMs !== undefined;
  return error instanceof LoginRequiredError || error instanceof UnreachableError;
}
