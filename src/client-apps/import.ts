import type { JsonObject } from '../core/json.js';
import { ConfigFile } from './files/config-file.js';
import { configuredAs, type FoundServer, isSameServer, settingsOf } from './found.js';
import { isToolpier } from './translate.js';

const NEW_CONFIG = `{
  // The folders for the git and file tools. \${workspaceFolder} is the one that your client has open.
  "roots": ["\${workspaceFolder}"]
}
`;

interface ImportPlan {
  config: ConfigFile;
  added: number;
  /** What becomes of each server that was found. */
  outcomes: Map<FoundServer, string>;
}

/** The config with the servers that it lacks. What it has already is never changed. */
export function planImport(found: readonly FoundServer[], current: ConfigFile): ImportPlan {
  const outcomes = new Map<FoundServer, string>();
  const added = new Map<string, JsonObject>();
  for (const server of found) {
    const { name, entry, client } = server;
    const known = configuredAs(server, current);
    const twin = entry && [...added].find(([, other]) => isSameServer(entry, other));
    if (isToolpier(name, entry ?? {})) outcomes.set(server, 'skipped: it is toolpier');
    else if (!entry) outcomes.set(server, 'skipped');
    else if (known !== undefined) outcomes.set(server, `already there${known === name ? '' : ` as "${known}"`}`);
    else if (twin) {
      added.set(twin[0], merged(twin[1], entry));
      outcomes.set(server, `merged into "${twin[0]}"`);
    } else {
      let free = name || client.id;
      const isTaken = (): boolean => added.has(free) || current.at(['mcpServers', free]) !== undefined;
      for (let count = 1; isTaken(); count++) free = `${name}-${client.id}${count > 1 ? `-${count}` : ''}`;
      added.set(free, entry);
      const renamed = free === name ? '' : ` as "${free}", since another server has its name`;
      outcomes.set(server, `added${renamed}${entry.enabled === false ? ', turned off' : ''}`);
    }
  }
  const start = current.text.trim() === '' && added.size > 0 ? ConfigFile.of(current.path, NEW_CONFIG) : current;
  return {
    config: [...added].reduce((config, [name, entry]) => config.with(['mcpServers', name], entry), start),
    added: added.size,
    outcomes,
  };
}

/** The result is enabled if either entry is, and has the variables and headers of both. */
function merged(first: JsonObject, second: JsonObject): JsonObject {
  const { enabled: _, ...entry } = { ...second, ...first };
  const settings = { ...settingsOf(second), ...settingsOf(first) };
  if (Object.keys(settings).length > 0) entry[first.command === undefined ? 'headers' : 'env'] = settings;
  return first.enabled === false && second.enabled === false ? { ...entry, enabled: false } : entry;
}
