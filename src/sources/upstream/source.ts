import type { ServerSettings } from '../../config/settings.js';
import { EMPTY_INVENTORY } from '../../core/relay.js';
import type { Source } from '../../core/source.js';
import type { Services } from '../../system/services.js';
import { serverUnavailable } from './supervision/supervisor.js';
import { Upstream } from './upstream.js';

/** Another MCP server. Until it runs, neither the server nor the SDK's client costs anything. */
export function upstreamSource(settings: ServerSettings, _services?: Services): Source {
  let upstream: Upstream | undefined;
  let closed = false;
  const started = (): Upstream => {
    if (!upstream) throw serverUnavailable(settings.name, 'It has not been started.');
    return upstream;
  };
  return {
    name: settings.name,
    prefix: { text: settings.prefix ?? `${settings.name}_`, explicit: settings.prefix !== undefined },
    tools: () => upstream?.tools ?? [],
    relay: {
      inventory: () => upstream?.inventory ?? EMPTY_INVENTORY,
      request: async (method, params, origin) => started().request(method, params, origin),
      subscribe: async (uri, origin, listener) => started().subscribe(uri, origin, listener),
      rootsChanged: (session) => upstream?.rootsChanged(session),
    },
    status: () => upstream?.status ?? { state: 'starting' },
    stderr: () => upstream?.stderr ?? '',
    restart: () => upstream?.restart(),
    async start(host) {
      if (closed) return;
      upstream = new Upstream(settings, host);
      await upstream.start();
    },
    async close() {
      closed = true;
      await upstream?.close();
    },
  };
}
