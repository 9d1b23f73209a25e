// Asks `rules/` about the servers that `import` and `connect` move.

import { isJsonObject } from '../core/json.js';
import type { ClientApp } from './client-apps.js';
import type { ConfiguredServer } from './configured.js';
import type { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import type { FreeTwin } from './free-twins.js';
import { type CarriedRules, carryRules, type MovingServer, profileOf } from './rules/index.js';
import { RulePlan } from './rules/plan.js';
import { hasRules, withCopyOf, withRules } from './rules/profiles.js';

type Places = readonly (readonly [FoundServer, ConfiguredServer])[];

export interface ClientRules extends Omit<CarriedRules, 'staying'> {
  staying: Map<FoundServer, string>;
}

export function rulesFor(client: ClientApp, clientFile: string, places: Places, config: ConfigFile): ClientRules {
  const moving = new Map(places.map(([server, configured]) => [movingServer(server, configured), server]));
  const servers = [...moving.keys()];
  const rules = carryRules({ client: client.id, clientFile, servers, wantsBuiltIns: hasBuiltIns(config), config });
  const staying = new Map<FoundServer, string>();
  for (const [asked, server] of moving) {
    const reason = rules.staying.get(asked);
    if (reason !== undefined) staying.set(server, reason);
  }
  return { ...rules, staying };
}

function movingServer({ name, project, given }: FoundServer, configured: ConfiguredServer): MovingServer {
  return {
    nameInClient: name,
    nameInToolpier: configured.name,
    project,
    entry: given,
    tools: configured.imported?.tools,
  };
}

/** Denies this client the twins that came from other clients, where that takes no tool of its own servers. */
export function withholdTwins(
  client: ClientApp,
  clientFile: string,
  twins: readonly FreeTwin[],
  places: Places,
  config: ConfigFile,
): { config: ConfigFile; withheld: FreeTwin[] } {
  const servers = places.map(([server, configured]) => movingServer(server, configured));
  const profile = profileOf(client.id);
  const result = { config, withheld: [] as FreeTwin[] };
  for (const foreign of twins.filter(({ isForeign }) => isForeign)) {
    const plan = new RulePlan({ client: client.id, clientFile, servers, wantsBuiltIns: false, config });
    plan.withhold(movingServer(foreign.server, foreign.twin));
    if (plan.staying.size > 0 || !hasRules(plan.clientRules)) continue;
    result.config = withRules(withCopyOf(result.config, 'default', profile), profile, plan.clientRules);
    result.withheld.push(foreign);
  }
  return result;
}

export function hasBuiltIns({ value: { roots, git, files } }: ConfigFile): boolean {
  const hasRoots = Array.isArray(roots) ? roots.length > 0 : typeof roots === 'string' || isJsonObject(roots);
  return hasRoots && (git !== false || files !== false);
}
