// Works out what `import` makes of toolpier's config. Nothing here writes a file or starts a server.

import { WORKSPACE_FOLDER } from '../config/settings.js';
import { type ClientApp, projectOf, userFileOf, userFilesOf } from './client-apps.js';
import { type ClientRules, hasBuiltIns, rulesFor } from './client-rules.js';
import { withAutoDiscovery } from './discovery.js';
import { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import { fingerprintOf, type ImportedEntry } from './import-record.js';
import { type Place, Placement } from './placement.js';

const NEW_CONFIG = `{
  // The folders for the git and file tools. \${workspaceFolder} is the one that your client has open.
  "roots": ["\${workspaceFolder}"]
}
`;

export interface ImportRequest {
  found: readonly FoundServer[];
  config: ConfigFile;
  record: readonly ImportedEntry[];
  /** Whether the user wants the git and file tools. By default a new config has them, and an old one stays as it is. */
  wantsBuiltIns: boolean | undefined;
  /** The tools of the servers that were tried, by fingerprint. */
  tools?: ReadonlyMap<string, string[]>;
}

export interface ImportPlan {
  config: ConfigFile;
  record: ImportedEntry[];
  places: Map<FoundServer, Place>;
  /** Why each of these servers stays in its client. */
  staying: Map<FoundServer, string>;
  rules: Map<ClientApp, ClientRules>;
}

export function planImport(request: ImportRequest): ImportPlan {
  const blocked = request.found.filter((server) => !server.isToolpier && server.obstacles.length > 0);
  const staying = new Map(blocked.map((server) => [server, server.obstacles.join('; ')]));
  // A server that stays frees its name, and the rules for the others are written under their names.
  for (;;) {
    const placement = placeServers(request, staying);
    const { places, record } = placement;
    const rules = new Map<ClientApp, ClientRules>();
    const stayingBefore = staying.size;
    const clients = [...new Set([...places.keys()].map((server) => server.client))];
    let config = withAutoDiscovery(
      placement.config,
      request.config,
      clients.map(({ id }) => id),
    );
    for (const client of clients) {
      const own = [...places].filter(([server]) => server.client === client);
      const carried = rulesFor(client, fileWithRules(client, own), own, config);
      for (const [server, reason] of carried.staying) staying.set(server, reason);
      rules.set(client, carried);
      config = carried.config;
    }
    if (staying.size > stayingBefore) continue;
    const isEmptyRun = places.size === 0 && request.wantsBuiltIns === undefined;
    return { config: isEmptyRun ? request.config : config, record, places, staying, rules };
  }
}

/** Some rules can be carried over only once a server's tools are known. One that stays even then is not started. */
export function placeServersToTry(request: ImportRequest): Placement {
  const tools = new Map(request.found.map((server) => [fingerprintOf(server), []]));
  const { places } = planImport(request);
  const staying = [...planImport({ ...request, tools }).staying].filter(([server]) => !places.has(server));
  return placeServers(request, new Map(staying));
}

/** Places every server that has no obstacle of its own, and is not in `staying`. */
function placeServers(request: ImportRequest, staying: ReadonlyMap<FoundServer, string>): Placement {
  const moves = (server: FoundServer): boolean =>
    !server.isToolpier && server.obstacles.length === 0 && !staying.has(server);
  const start = withBuiltIns(request.config, request.wantsBuiltIns);
  const placement = new Placement(start, request.record, request.found.filter(moves));
  for (const [server, { imported }] of placement.places)
    if (imported) imported.tools = request.tools?.get(fingerprintOf(server)) ?? imported.tools;
  return placement;
}

/** A copy of a client's user file that was named holds its own rules. */
function fileWithRules(client: ClientApp, places: [FoundServer, Place][]): string {
  const paths = places.map(([{ path }]) => path);
  const named = paths.find((path) => !userFilesOf(client).includes(path) && projectOf(path) === undefined);
  return named ?? userFileOf(client);
}

function withBuiltIns(config: ConfigFile, isWanted: boolean | undefined): ConfigFile {
  if (config.text.trim() === '') return ConfigFile.of(config.path, isWanted === false ? '{}\n' : NEW_CONFIG);
  if (isWanted === undefined || isWanted === hasBuiltIns(config)) return config;
  if (!isWanted) return config.with(['git'], false).with(['files'], false);
  const switchedOff = ['git', 'files'].filter((key) => config.value[key] === false);
  const switchedOn = switchedOff.reduce((edited, key) => edited.with([key], undefined), config);
  return hasBuiltIns(switchedOn) ? switchedOn : switchedOn.with(['roots'], [WORKSPACE_FOLDER]);
}
