import type { RemoteTransportSettings, ServerSettings } from '../../config/settings.js';
import { messageOf } from '../../core/errors.js';
import { accountFor } from '../../credentials/oauth/account.js';
import { authorizedFetch } from '../../credentials/oauth/authorized-fetch.js';
import { type Connection, type ConnectOptions, LoginRequiredError, unavailable } from '../../mcp/client/connection.js';
import { HttpStatusError, UnreachableError } from '../../mcp/client/http-errors.js';
import type { Fetch } from '../../mcp/client/http-fetch.js';
import { httpFetch } from '../../mcp/client/http-fetch.js';
import { sseLink, streamableLink } from '../../mcp/client/http-transports.js';
import { connectMcp } from '../../mcp/client/mcp-connection.js';
import { checkRemote } from '../../mcp/client/remote-settings.js';
import { connectRest } from '../../mcp/client/rest-connection.js';
import { stdioLink } from '../../mcp/client/stdio-transport.js';

/** Opens a connection by whatever way the settings name, or throws an error that gives the cause. */
export async function connect(server: ServerSettings, options: ConnectOptions): Promise<Connection> {
  const { name, transport } = server;
  if (transport.type === 'stdio') return connectMcp(await stdioLink(name, transport, options.onStderr), options);
  checkRemote(transport);
  const account = accountFor(server);
  return connectRemote(transport, account ? authorizedFetch(account) : httpFetch, options);
}

function connectRemote(remote: RemoteTransportSettings, fetch: Fetch, options: ConnectOptions): Promise<Connection> {
  const http = (): Promise<Connection> => connectMcp(streamableLink(remote, fetch), options);
  const sse = (): Promise<Connection> => connectMcp(sseLink(remote, fetch), options);
  const rest = (): Promise<Connection> => connectRest(remote, options);
  const httpOr = (kind: string, other: () => Promise<Connection>): Promise<Connection> =>
    http().catch(async (first: unknown) => {
      options.signal.throwIfAborted();
      if (first instanceof LoginRequiredError) throw first;
      if (first instanceof UnreachableError || (first instanceof HttpStatusError && first.status === 401)) throw first;
      return other().catch((second: unknown) => {
        throw unavailable(`As Streamable HTTP: ${messageOf(first)} As ${kind}: ${messageOf(second)}`);
      });
    });
  const ways = {
    http,
    sse,
    rest,
    'http-or-sse': () => httpOr('SSE', sse),
    'http-or-rest': () => httpOr('the REST dialect', rest),
  };
  return ways[remote.type]();
}
