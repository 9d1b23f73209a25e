import type { ServerSettings } from '../../../config/settings.js';
import type { CallContext } from '../../../core/call-context.js';
import { waitAtMost } from '../../../core/cancellation.js';
import { Interner } from '../../../core/interner.js';
import type { JsonObject } from '../../../core/json.js';
import { EMPTY_INVENTORY, type Relay } from '../../../core/relay.js';
import type { ToolOutput } from '../../../core/result.js';
import type { Source } from '../../../core/source.js';
import type { Tool } from '../../../core/tool.js';
import type { CallerVariables } from '../../../credentials/caller-variables.js';
import { credentialsFor } from '../../../credentials/entry-credentials.js';
import type { Services } from '../../../system/services.js';
import type { Definition } from '../lists/inventory.js';
import { relayedTool } from '../relayed-tool.js';
import { includedTools, prefixOf } from '../source.js';
import { Seats } from '../supervision/seats.js';
import { serverUnavailable } from '../supervision/supervisor.js';
import type { Upstream } from '../upstream.js';
import { CallerServer, type CommonParts } from './caller-server.js';
import { SharedLists } from './shared-lists.js';

/** Beyond `maxInstances`, the lists of this many callers are remembered while they have no connection. */
const MAX_RESTING_CALLERS = 10_000;
/** How long an expired list is waited for, before the old one is shown. */
const REFRESH_WAIT_MS = 1000;

/**
 * A server that each caller reaches with its own credential. Callers with equal lists are shown one and the same
 * source, which is safe because it holds no connection: each request finds its own by the caller in its context.
 */
export function callersSource(settings: ServerSettings, services: Services, variables: CallerVariables): Source {
  const { name, timeoutMs, totalTimeoutMs } = settings;
  const servers = new Map<string, CallerServer>();
  const lists = new SharedLists();
  const toolLists = new Interner<readonly Tool[]>();
  const shownSources = new Interner<Source>();
  let common: CommonParts | undefined;
  let stopListening: Promise<() => void> | undefined;
  let isClosed = false;

  function serverOf(caller: string): CallerServer {
    const known = servers.get(caller);
    if (known) return known;
    if (!common || isClosed) throw serverUnavailable(name, isClosed ? 'It was stopped.' : 'It has not been started.');
    if (servers.size >= settings.maxInstances + MAX_RESTING_CALLERS) forgetOne();
    const server = new CallerServer(caller, common);
    servers.set(caller, server);
    return server;
  }

  function forgetOne(): void {
    for (const [caller, server] of servers) {
      if (!server.isAtRest) continue;
      servers.delete(caller);
      server.close();
      return;
    }
  }

  /** `lost` is thrown if the caller has a credential after all. */
  async function refuse(server: CallerServer, context: CallContext, lost: unknown): Promise<ToolOutput | undefined> {
    const { credential } = server;
    if (credential?.kind !== 'none' || !credential.refuse) throw lost;
    const answer = await credential.refuse(context);
    if (answer === undefined) await server.open();
    return answer;
  }

  async function run(definition: Definition, args: JsonObject, context: CallContext): Promise<ToolOutput> {
    const server = serverOf(context.caller.name);
    try {
      return await server.use(async (upstream) => relayedTool(definition, settings, upstream).run(args, context));
    } catch (error) {
      const answer = await refuse(server, context, error);
      // The call may have run, so it is not made again.
      if (answer === undefined) throw error;
      return answer;
    }
  }

  function standIn(publicName: string, caller: string): Tool | undefined {
    const server = servers.get(caller);
    if (!server?.status.problem) return undefined;
    return {
      name: publicName.slice(source.prefix?.text.length),
      description: '',
      effect: 'read',
      inputSchema: { type: 'object' },
      validate: (args) => args,
      async run(args, context) {
        if (server.credential?.kind === 'none') {
          const answer = await refuse(server, context, server.whyUnusable());
          if (answer !== undefined) return answer;
        }
        if (server.status.problem) throw server.whyUnusable();
        return context.callTool(publicName, args);
      },
    };
  }

  function toolsOf(upstream: Upstream): { key: string; tools: readonly Tool[] } {
    const withheld = settings.pin ? upstream.definitions.map((tool) => upstream.whyWithheld(tool.name)) : [];
    const key = `${lists.digestOf(upstream.definitions)} ${lists.digestOf(withheld)}`;
    const unbound = (definition: Definition): Tool => ({
      ...relayedTool(definition, settings, upstream),
      validate: passArguments,
      run: run.bind(undefined, definition),
    });
    return { key, tools: toolLists.get(key, () => includedTools(upstream.definitions, settings).map(unbound)) };
  }

  function shownBy({ upstream, credential }: CallerServer): Source {
    const inventory = upstream?.inventory ?? EMPTY_INVENTORY;
    const own = credential?.tools ?? [];
    const { key, tools } = upstream ? toolsOf(upstream) : { key: '', tools: [] };
    const wholeKey = JSON.stringify([key, lists.digestOf(inventory), own.map((tool) => tool.name)]);
    return shownSources.get(wholeKey, () => {
      const all = [...tools, ...own.filter((tool) => !tools.some((relayed) => relayed.name === tool.name))];
      return { ...traits, origin: source, tools: () => all, relay: { ...relay, inventory: () => inventory } };
    });
  }

  const relay: Relay = {
    inventory: () => EMPTY_INVENTORY,
    request: async (method, params, context) =>
      serverOf(context.caller.name).use((upstream) =>
        upstream.send({ method, params, timeoutMs, totalTimeoutMs, context }),
      ),
    subscribe: async (uri, context, listener) =>
      serverOf(context.caller.name).subscribe({ uri, caller: context.caller.name, listener }, context),
  };
  const traits = { name, prefix: prefixOf(settings), passesResultsWhole: true, start: async () => {} } as const;

  const source: Source = {
    ...traits,
    tools: () => [],
    relay: {
      ...relay,
      rootsChanged(session) {
        for (const { upstream } of servers.values()) upstream?.rootsChanged(session);
      },
    },
    byCaller: {
      shownTo(caller) {
        const server = servers.get(caller);
        if (!server) return source;
        server.shown ??= shownBy(server);
        return server.shown;
      },
      async open(caller, list) {
        if (isClosed) return;
        const server = serverOf(caller);
        await server.open();
        if (list !== 'tools') await server.upstream?.listed;
        await waitAtMost(REFRESH_WAIT_MS, server.upstream?.refresh(list) ?? Promise.resolve());
      },
      status: (caller) => servers.get(caller)?.status ?? { state: 'idle' },
      standIn,
    },
    status: () => ({ state: 'idle' }),
    async restart() {
      const running = [...servers.values()].filter(({ upstream }) => upstream?.status.state !== 'idle');
      await Promise.all(running.map(({ upstream }) => upstream?.restart()));
    },
    async start(host) {
      if (isClosed) return;
      const credentials = credentialsFor(settings, services, variables);
      common = { settings, services, host, credentials, lists, seats: new Seats(settings), retiring: new Set() };
      stopListening = credentials.then((found) => found.onChange((caller) => void servers.get(caller)?.lookUp()));
      await stopListening;
    },
    async close() {
      isClosed = true;
      for (const server of servers.values()) server.close();
      servers.clear();
      (await stopListening)?.();
      await Promise.all([...(common?.retiring ?? [])].map((upstream) => upstream.close()));
      await (await common?.credentials)?.close?.();
    },
  };
  return source;
}

const passArguments = (args: JsonObject): JsonObject => args;
