// What a moved server's tools are called in toolpier, and whose tools a pattern over those names would also cover.

import { entriesOf } from '../../config/values.js';
import { type JsonObject, objectOf } from '../../core/json.js';
import { KEPT_OF_LONG_NAME, portableCharacters, portableName } from '../../core/portable-names.js';
import { BUILT_INS } from './built-ins.js';
import type { MovingServer, RulesRequest } from './types.js';
import { isWildcard, literalStart, matches, remainders } from './wildcards.js';

/** An entry of toolpier's config that has tools. */
interface Configured {
  name: string;
  project: string | undefined;
  entry: JsonObject;
}

const OWN_TOOLS = [
  'read_output',
  'search_tools',
  'call_tool',
  'run_code',
  'get_signatures',
  'web_search',
  'google_pse_search',
];

const prefixOf = ({ name, entry }: Omit<Configured, 'project'>): string =>
  portableCharacters(typeof entry.prefix === 'string' ? entry.prefix : `${name}_`);

export class ServedNames {
  readonly #configured: Configured[];

  constructor(private readonly request: RulesRequest) {
    const { value } = request.config;
    const scopes: [string | undefined, unknown][] = [[undefined, value], ...entriesOf(value.projects)];
    this.#configured = scopes.flatMap(([project, scope]) =>
      ['mcpServers', 'commands', 'apis']
        .flatMap((key) => entriesOf(objectOf(scope)[key]))
        .map(([name, entry]) => ({ name, project, entry: objectOf(entry) })),
    );
  }

  prefixOf(server: MovingServer): string {
    return prefixOf({ name: server.nameInToolpier, entry: this.#entryOf(server) });
  }

  isConfigured({ nameInToolpier }: MovingServer): boolean {
    return this.#configured.some(({ name }) => name === nameInToolpier);
  }

  /** The listed name of one tool. */
  of(server: MovingServer, tool: string): string {
    const entry = this.#entryOf(server);
    const prefix = this.prefixOf(server);
    const { name: override } = objectOf(objectOf(entry.overrides)[tool]);
    const name = typeof override === 'string' ? override : tool;
    const hasPrefix = entry.prefix !== undefined && name.startsWith(prefix);
    return portableName(hasPrefix ? name : prefix + name, { text: prefix });
  }

  /** A pattern over the server's own tool names, as one over toolpier's. A profile matches it before any shortening. */
  pattern(server: MovingServer, tools: string): string {
    return isWildcard(tools) ? this.prefixOf(server) + tools.replace(/[^\w*?-]/gu, '_') : this.of(server, tools);
  }

  /** The known tools that a pattern covers. Clients spell odd characters in their rules as toolpier does. */
  matching(server: MovingServer, tools: string): string[] {
    const known = server.tools ?? Object.keys(objectOf(this.#entryOf(server).overrides));
    return known.filter((tool) => matches(tools, tool) || matches(tools, portableCharacters(tool)));
  }

  /** Whether a pattern still matches a name whose end was replaced by a digest. */
  survivesShortening(pattern: string): boolean {
    const start = literalStart(pattern);
    return start === pattern || (pattern === `${start}*` && start.length <= KEPT_OF_LONG_NAME);
  }

  /** Who else has tools that a pattern over toolpier's names covers. `peers` are covered by the same rule anyway. */
  otherOwner(server: MovingServer, pattern: string, peers: readonly MovingServer[] = []): string | undefined {
    const { servers, wantsBuiltIns } = this.request;
    const own = this.prefixOf(server);
    const exempt = [server, ...peers].map(({ nameInToolpier }) => nameInToolpier);
    const others = servers.filter(({ nameInToolpier }) => !exempt.includes(nameInToolpier));
    const listing = others.find((other) => other.tools?.some((tool) => matches(pattern, this.of(other, tool))));
    if (listing) return `"${listing.nameInToolpier}"`;
    const prefixes = [
      ...this.#configured.filter(({ name }) => !exempt.includes(name)).map((one) => [one.name, prefixOf(one)] as const),
      ...others.map((other) => [other.nameInToolpier, this.prefixOf(other)] as const),
    ];
    const nested = prefixes.find(([, prefix]) => prefix.startsWith(own) && remainders(pattern, prefix).length > 0);
    if (nested) return `"${nested[0]}"`;
    const builtIns = [...OWN_TOOLS, ...(wantsBuiltIns ? BUILT_INS : [])];
    return builtIns.some((tool) => matches(pattern, tool)) ? 'toolpier itself' : undefined;
  }

  /** Whether its name means a server that this client never had, in some other folder. */
  hasNamesake({ nameInToolpier }: MovingServer): boolean {
    const moving = this.request.servers.filter((server) => server.nameInToolpier === nameInToolpier);
    const entries = this.#configured.filter(({ name, entry }) => name === nameInToolpier && entry.enabled !== false);
    return entries.length > moving.length;
  }

  /** The same program or address under other names, as when another client has it with other settings. */
  twinsOf(server: MovingServer): MovingServer[] {
    const addressOf = ({ command, args, url }: JsonObject): string => JSON.stringify([command, args ?? [], url]);
    const own = this.#entryOf(server);
    const moving = this.request.servers.filter((one) => !one.isLookAlike).map((one) => one.nameInToolpier);
    if (own.command === undefined && own.url === undefined) return [];
    return this.#configured
      .filter(({ name }) => !moving.includes(name))
      .filter(({ entry }) => addressOf(entry) === addressOf(own))
      .map(({ name }) => ({ ...server, nameInToolpier: name }));
  }

  #entryOf({ nameInToolpier, project }: MovingServer): JsonObject {
    const named = this.#configured.filter(({ name }) => name === nameInToolpier);
    return (named.find((one) => one.project === project) ?? named[0])?.entry ?? {};
  }
}
