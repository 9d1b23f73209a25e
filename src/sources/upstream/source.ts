import type { ServerSettings } from '../../config/settings.js';
import { EMPTY_INVENTORY } from '../../core/relay.js';
import type { Source, SourceHost } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import type { Services } from '../../system/services.js';
import type { Definition } from './lists/inventory.js';
import { acquireUpstream } from './registry.js';
import { relayedTool } from './relayed-tool.js';
import { serverUnavailable } from './supervision/supervisor.js';
import type { Upstream } from './upstream.js';

/** Presents another MCP server under one config. The server itself outlives a reload that only changes this. */
export function upstreamSource(settings: ServerSettings, services: Services): Source {
  const { name, timeoutMs, totalTimeoutMs } = settings;
  let held: ReturnType<typeof acquireUpstream> | undefined;
  let tools: readonly Tool[] | undefined;
  let isClosed = false;

  function started(): Upstream {
    if (!held) throw serverUnavailable(name, 'It has not been started.');
    return held.upstream;
  }

  function presentTools(upstream: Upstream): Tool[] {
    return includedTools(upstream.definitions, settings).map((definition) =>
      relayedTool(definition, settings, upstream),
    );
  }

  return {
    name,
    prefix: prefixOf(settings),
    passesResultsWhole: true,
    tools() {
      if (held) tools ??= presentTools(held.upstream);
      return tools ?? [];
    },
    relay: {
      inventory: () => held?.upstream.inventory ?? EMPTY_INVENTORY,
      listed: async () => held?.upstream.listed,
      refresh: async (list) => held?.upstream.refresh(list),
      request: async (method, params, context) =>
        started().send({ method, params, timeoutMs, totalTimeoutMs, context }),
      subscribe: async (uri, context, listener) =>
        started().subscribe({ uri, caller: context.caller.name, listener }, context),
      rootsChanged: (session) => held?.upstream.rootsChanged(session),
      soleClientCame: () => held?.upstream.showStoredLists(),
    },
    status: () => held?.upstream.status ?? { state: 'starting' },
    stderr: () => held?.upstream.stderr ?? '',
    restart: async () => held?.upstream.restart(),
    async diagnose() {
      await held?.upstream.recheckLogin();
      return undefined;
    },
    async start(host) {
      if (isClosed) return;
      const changed: SourceHost['changed'] = (kind) => {
        if (kind === 'tools') tools = undefined;
        host.changed(kind);
      };
      held = acquireUpstream(settings, services, { ...host, changed });
      if (held.upstream.definitions.length > 0) changed('tools');
      if (held.upstream.inventory.prompts.length > 0) changed('prompts');
      void held.upstream.listable.then(host.listable);
      await held.upstream.start();
    },
    async close() {
      isClosed = true;
      await held?.release();
    },
  };
}

export function prefixOf({ name, prefix }: ServerSettings): NonNullable<Source['prefix']> {
  return { text: prefix ?? `${name}_`, explicit: prefix !== undefined };
}

export function includedTools(
  tools: readonly Definition[],
  { includeTools, excludeTools }: ServerSettings,
): Definition[] {
  return tools.filter(({ name }) => (includeTools?.includes(name) ?? true) && !excludeTools?.includes(name));
}
