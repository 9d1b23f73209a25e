import { existsSync } from 'node:fs';
import {
  CLIENT_APPS,
  type ClientApp,
  clientAppNamed,
  clientAppOfFile,
  noSuchClientApp,
  userFileOf,
} from '../client-apps/client-apps.js';
import { ConfigFile } from '../client-apps/files/config-file.js';
import { configuredEntry, serversIn, stillUntranslated } from '../client-apps/found.js';
import { planImport } from '../client-apps/import.js';
import { configPath } from '../config/load.js';
import { messageOf, UsageError } from '../core/errors.js';
import { ownCommand } from '../system/command-line.js';
import { withoutControlCharacters } from '../system/log.js';
import { absolutePath } from '../system/paths/folders.js';
import { painted } from './colour.js';
import { confirm } from './confirm.js';
import { log } from './log.js';
import type { CommonOptions } from './options.js';

export interface ImportFlags extends CommonOptions {
  dryRun?: boolean;
  yes?: boolean;
}

const say = (text: string): void => void process.stdout.write(`${text}\n`);

export async function importServers(names: readonly string[], flags: ImportFlags): Promise<void> {
  const current = ConfigFile.read(configPath(flags.config));
  const isNamed = names.length > 0;
  const sources = isNamed ? names : CLIENT_APPS.map(({ id }) => id);
  const places = sources.flatMap((name) => placesOf(name, isNamed));
  const files = places.flatMap(({ path, client }) => {
    try {
      const file = ConfigFile.read(path);
      const owner = client ?? clientAppOfFile(path, file.value);
      return [{ path, owner, servers: serversIn(file, owner) }];
    } catch (error) {
      // A broken file that the user did not name must not stop the others.
      if (isNamed) throw error;
      log.warn(`${client?.title} is left out: ${messageOf(error)}`);
      return [];
    }
  });
  const found = files.flatMap(({ servers }) => servers);
  const { config, added, outcomes } = planImport(found, current);
  for (const { path, owner, servers } of files) {
    say(`${painted('bold', owner.title)}  ${painted('dim', path)}${servers.length === 0 ? '  no servers' : ''}`);
    const width = Math.max(...servers.map(({ name }) => name.length));
    for (const server of servers) {
      say(withoutControlCharacters(`  ${server.name.padEnd(width)}  ${outcomes.get(server)}`));
      const fix = server.entry ? '. Put its value, or a ${VARIABLE}, in the config' : '';
      for (const what of stillUntranslated(server, configuredEntry(server, current)))
        say(painted('yellow', withoutControlCharacters(`  ${''.padEnd(width)}  cannot translate: ${what}${fix}`)));
    }
  }
  if (files.length === 0)
    say("No client's config was found. To import a project's, name its file: toolpier import .mcp.json");
  const count = `${added} server${added === 1 ? '' : 's'}`;
  if (added === 0) return say('Nothing to add.');
  if (flags.dryRun) return say(`\nThis would add ${count} to ${config.path}.`);
  await confirm(`Add ${count} to ${config.path}?`, flags.yes || !process.stdin.isTTY);
  await config.save();
  const check = ownCommand(['check'], flags.config);
  const connect = ownCommand(['connect', found[0]?.client.id ?? 'CLIENT', '--replace'], flags.config);
  say(`\nAdded ${count} to ${config.path}. Next:\n  ${check}\n  ${connect}`);
}

function placesOf(name: string, isNamed: boolean): { path: string; client: ClientApp | undefined }[] {
  const client = clientAppNamed(name);
  const path = absolutePath(name, process.cwd());
  if (!client && !existsSync(path))
    throw new UsageError(/[./]/.test(name) ? `There is no file ${path}.` : noSuchClientApp(name));
  const files = client ? client.files().filter(existsSync) : [path];
  if (client && isNamed && files.length === 0)
    throw new UsageError(`${client.title} has no config at ${userFileOf(client)}. If it is elsewhere, name the file.`);
  return files.map((file) => ({ path: file, client }));
}
