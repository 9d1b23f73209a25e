// Gives each server that moves its place in toolpier's config.

import { defaultsToAdd, newEntryFor } from './client-defaults.js';
import { type ConfiguredServer, findConfigured, scopeKeys, serversOfScope } from './configured.js';
import { hasAddress } from './dialects/dialect.js';
import type { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import { comesFrom, fingerprintOf, type ImportedEntry, sourceOf } from './import-record.js';

export interface Place extends ConfiguredServer {
  outcome: 'added' | 'merged' | 'there';
}

/** Of the entries that the config has already, only those that `import` wrote are changed, and only by adding. */
export class Placement {
  readonly places = new Map<FoundServer, Place>();
  record: ImportedEntry[];

  constructor(
    public config: ConfigFile,
    record: readonly ImportedEntry[],
    servers: readonly FoundServer[],
  ) {
    this.record = structuredClone(record.filter(({ keys }) => hasAddress(config.at(keys))));
    // A project's server replaces a global one by having its name, so the global ones get theirs first.
    const isGlobal = ({ project }: FoundServer): boolean => project === undefined;
    for (const server of [...servers.filter(isGlobal), ...servers.filter((other) => !isGlobal(other))])
      this.places.set(server, this.#place(server));
    for (const [server, place] of this.places) this.#switchOff(server, place);
  }

  #place(server: FoundServer): Place {
    const known = findConfigured(server, this.config, this.record);
    if (!known) return this.#add(server);
    const { imported, keys } = known;
    if (!imported || comesFrom(imported, server)) return { ...known, outcome: 'there' };
    imported.sources.push(sourceOf(server));
    for (const [key, value] of Object.entries(defaultsToAdd(server, known.entry)))
      this.config = this.config.with([...keys, key], value);
    return { ...known, outcome: 'merged' };
  }

  #add(server: FoundServer): Place {
    const name = this.#nameFor(server);
    const keys = [...scopeKeys(this.config, server.project), name];
    const entry = newEntryFor(server);
    const imported = { keys, fingerprint: fingerprintOf(server), offIn: server.offIn, sources: [sourceOf(server)] };
    this.config = this.config.with(keys, entry);
    this.record.push(imported);
    return { name, keys, entry, imported, outcome: 'added' };
  }

  #nameFor(server: FoundServer): string {
    const { name, client, project } = server;
    const replaced = project === undefined ? undefined : this.#globalReplacedBy(server);
    const taken = [
      ...serversOfScope(this.config, project).map((other) => other.name),
      ...Object.keys(this.config.at(['commands']) ?? {}),
      ...[['apis'], [...scopeKeys(this.config, project).slice(0, -1), 'apis']].flatMap((keys) =>
        Object.keys(this.config.at(keys) ?? {}),
      ),
      // Another client's global server must not vanish in this project.
      ...(replaced === undefined ? Object.keys(this.config.at(['mcpServers']) ?? {}) : []),
    ];
    let free = replaced ?? (name || client.id);
    for (let count = 1; taken.includes(free); count++) free = `${name}-${client.id}${count > 1 ? `-${count}` : ''}`;
    return free;
  }

  /** toolpier's name for the server that this client has, or had, under the same name for all projects. */
  #globalReplacedBy({ name, client }: FoundServer): string | undefined {
    const isNamesake = ({ keys, sources }: ImportedEntry): boolean =>
      keys[0] === 'mcpServers' && sources.some((source) => source.client === client.id && source.name === name);
    const placed = [...this.places].find(([other]) => !other.project && other.client === client && other.name === name);
    return placed?.[1].name ?? this.record.find(isNamesake)?.keys.at(-1);
  }

  #switchOff(server: FoundServer, place: Place): void {
    // Below a project, a global server of the same name counts again.
    const global =
      server.project && place.keys[0] === 'projects' ? this.config.at(['mcpServers', place.name]) : undefined;
    for (const keys of missingSwitches(server, place, this.config))
      this.config = this.config.with(keys, global ?? { enabled: false });
  }
}

/** The key paths at which the config must still switch this server off for a project. */
export function missingSwitches(server: FoundServer, { name }: ConfiguredServer, config: ConfigFile): string[][] {
  const projects = [...new Set([...server.offIn, ...server.replacedIn])];
  return projects.map((project) => [...scopeKeys(config, project), name]).filter((keys) => !config.at(keys));
}
