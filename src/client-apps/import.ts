import type { JsonObject } from '../core/json.js';
import { ConfigFile } from './files/config-file.js';
import type { FoundServer } from './found.js';
import { configuredAs, isSameServer, settingsOf } from './found.js';
import { isToolpier } from './translate.js';

const NEW_CONFIG = `{
  // The folders for the git and file tools. \${workspaceFolder} is the one that your client has open.
  "roots": ["\${workspaceFolder}"]
}
`;

export interface ImportPlan {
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
      outcomes.set(
        server,
        `added${free === name ? '' : ` as "${free}", since another server has its name`}${entry.enabled === false ? ', turned off' : ''}`,
      );
    }
  }
  const start = current.text.trim() === '' && added.size > 0 ? ConfigFile.of(current.path, NEW_CONFIG) : current;
  return {
    config: [...added].reduce((config, [name, entry]) => config.with(['mcpServers', name], entry), start),
    added: added.size,
    outcomes,
  };
}

/** On if either is, and with all the variables and headers of both. */
function merged(first: JsonObject, second: JsonObject): JsonObject {
  const key = first.command === undefined ? 'headers' : 'env';
  const settings = { ...settingsOf(second), ...settingsOf(first) };
  const { enabled: _, ...entry } = {
    ...second,
    ...first,
    ...(Object.keys(settings).length > 0 && { [key]: settings }),
  } as JsonObject;
  return first.enabled === false && second.enabled === false ? { ...entry, enabled: false } : entry;
}
