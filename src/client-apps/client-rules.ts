// Asks `rules/` about the servers that `import` and `connect` move.

import { isJsonObject } from '../core/json.js';
import type { ClientApp } from './client-apps.js';
import type { ConfiguredServer } from './configured.js';
import type { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import { type CarriedRules, carryRules, type MovingServer } from './rules/index.js';

export interface ClientRules extends Omit<CarriedRules, 'staying'> {
  staying: Map<FoundServer, string>;
}

export function rulesFor(
  client: ClientApp,
  clientFile: string,
  places: readonly (readonly [FoundServer, ConfiguredServer])[],
  config: ConfigFile,
): ClientRules {
  const moving = new Map<MovingServer, FoundServer>();
  for (const [server, { name, imported }] of places) {
    const { project, given } = server;
    moving.set(
      { nameInClient: server.name, nameInToolpier: name, project, entry: given, tools: imported?.tools },
      server,
    );
  }
  const servers = [...moving.keys()];
  const rules = carryRules({ client: client.id, clientFile, servers, wantsBuiltIns: hasBuiltIns(config), config });
  const staying = new Map<FoundServer, string>();
  for (const [asked, server] of moving) {
    const reason = rules.staying.get(asked);
    if (reason !== undefined) staying.set(server, reason);
  }
  return { ...rules, staying };
}

export function hasBuiltIns({ value: { roots, git, files } }: ConfigFile): boolean {
  const hasRoots = Array.isArray(roots) ? roots.length > 0 : typeof roots === 'string' || isJsonObject(roots);
  return hasRoots && (git !== false || files !== false);
}
