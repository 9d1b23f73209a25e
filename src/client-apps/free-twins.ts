// A client may restrict a server that toolpier runs freely, because another client or the user set it up that way.

import { isOff } from '../config/schema.js';
import { canonicalJson } from '../core/json.js';
import { type ConfiguredServer, hasSameAddress, serversOfScope } from './configured.js';
import type { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import type { ImportedEntry } from './import-record.js';

export interface FreeTwin {
  /** The client's own server, which it restricts or has switched off. */
  server: FoundServer;
  twin: ConfiguredServer;
  /** Whether `import` took the twin from other clients only, so that the user never meant it for this one. */
  isForeign: boolean;
}

export function freeTwins(
  servers: readonly FoundServer[],
  served: ReadonlyMap<FoundServer, ConfiguredServer>,
  config: ConfigFile,
  record: readonly ImportedEntry[],
): FreeTwin[] {
  // What the client itself runs through toolpier is no news to it.
  const ownNames = servers.filter((server) => !isHeld(server)).map((server) => served.get(server)?.name);
  const restricted = servers.filter((server) => isHeld(server) || limitsTools(server));
  return restricted.flatMap((server) =>
    [...new Set([server.project, undefined])]
      .flatMap((project) => serversOfScope(config, project))
      .filter(
        ({ name, entry }) => !isOff(entry) && !ownNames.includes(name) && hasSameAddress(entry, server.entry ?? {}),
      )
      .flatMap((configured) => {
        const imported = record.find(({ keys }) => canonicalJson(keys) === canonicalJson(configured.keys));
        const ownSources = imported?.sources.filter(({ client }) => client === server.client.id) ?? [];
        if (ownSources.some(({ name }) => name !== server.name)) return [];
        return [{ server, twin: { ...configured, imported }, isForeign: !!imported && ownSources.length === 0 }];
      }),
  );
}

const isHeld = ({ obstacles, entry }: FoundServer): boolean => obstacles.length > 0 || entry?.enabled === false;
const limitsTools = ({ entry }: FoundServer): boolean => Boolean(entry?.includeTools ?? entry?.excludeTools);
