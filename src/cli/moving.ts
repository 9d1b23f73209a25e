// What `import` and `connect` do and say.

import { existsSync } from 'node:fs';
import type { Client, Startup } from '../client-apps/client-apps.js';
import { CLIENTS, clientNamed, clientOfFile, noSuchClient, ownFileOf } from '../client-apps/client-apps.js';
import type { ClientEdit } from '../client-apps/connect.js';
import { backupOf, planConnect, planUndo } from '../client-apps/connect.js';
import { ConfigFile, snippetOf } from '../client-apps/files/config-file.js';
import { configuredEntry, serversIn, stillUntranslated } from '../client-apps/found.js';
import { planImport } from '../client-apps/import.js';
import { startupOf } from '../client-apps/startup.js';
import { configPath } from '../config/load.js';
import { messageOf, UsageError } from '../core/errors.js';
import { commandLine, ownCommand } from '../system/command-line.js';
import { withoutControlCharacters } from '../system/log.js';
import { absolutePath } from '../system/paths/folders.js';
import { painted, paintedDifference } from './colour.js';
import { confirm } from './confirm.js';
import { log } from './log.js';
import type { CommonOptions } from './options.js';

export interface MovingFlags extends CommonOptions {
  dryRun?: boolean;
  yes?: boolean;
  replace?: boolean;
  undo?: boolean;
  file?: string;
}

const say = (text: string): void => void process.stdout.write(`${text}\n`);

export async function importServers(names: readonly string[], flags: MovingFlags): Promise<void> {
  const current = ConfigFile.read(configPath(flags.config));
  const places = (names.length > 0 ? names : CLIENTS.map(({ id }) => id)).flatMap((name) =>
    placesOf(name, names.length > 0),
  );
  const files = places.flatMap(({ path, client }) => {
    try {
      const file = ConfigFile.read(path);
      const owner = client ?? clientOfFile(path, file.value);
      return [{ path, owner, servers: serversIn(file, owner) }];
    } catch (error) {
      // Of the files that nobody named, one that is broken does not stop the others.
      if (names.length > 0) throw error;
      log.warn(`${client?.title} is left out: ${messageOf(error)}`);
      return [];
    }
  });
  const { config, added, fates } = planImport(
    files.flatMap(({ servers }) => servers),
    current,
  );
  for (const { path, owner, servers } of files) {
    say(`${painted('bold', owner.title)}  ${painted('dim', path)}${servers.length === 0 ? '  no servers' : ''}`);
    const width = Math.max(...servers.map(({ name }) => name.length));
    for (const server of servers) {
      say(withoutControlCharacters(`  ${server.name.padEnd(width)}  ${fates.get(server)}`));
      const mend = server.entry ? '. Put its value, or a ${VARIABLE}, in the config' : '';
      for (const what of stillUntranslated(server, configuredEntry(server, current)))
        say(painted('yellow', withoutControlCharacters(`  ${''.padEnd(width)}  cannot translate: ${what}${mend}`)));
    }
  }
  if (files.length === 0)
    say("No client's config was found. To import a project's, name its file: toolpier import .mcp.json");
  const count = `${added} server${added === 1 ? '' : 's'}`;
  if (added === 0) return say('Nothing to add.');
  if (flags.dryRun) return say(`\nThis would add ${count} to ${config.path}.`);
  await confirm(`Add ${count} to ${config.path}?`, flags.yes || !process.stdin.isTTY);
  await config.save();
  say(
    `\nAdded ${count} to ${config.path}. Next:\n  ${ownCommand(['check'], flags.config)}\n  ${ownCommand(['connect', files.find(({ servers }) => servers.length > 0)?.owner.id ?? 'CLIENT', '--replace'], flags.config)}`,
  );
}

function placesOf(name: string, isNamed: boolean): { path: string; client: Client | undefined }[] {
  const client = clientNamed(name);
  const path = absolutePath(name, process.cwd());
  if (!client && !existsSync(path))
    throw new UsageError(/[./]/.test(name) ? `There is no file ${path}.` : noSuchClient(name));
  const files = client ? client.files().filter(existsSync) : [path];
  if (client && isNamed && files.length === 0)
    throw new UsageError(`${client.title} has no config at ${ownFileOf(client)}. If it is elsewhere, name the file.`);
  return files.map((file) => ({ path: file, client }));
}

export async function connectClient(name: string, flags: MovingFlags): Promise<void> {
  const client = clientNamed(name);
  if (!client) throw new UsageError(noSuchClient(name));
  const path = flags.file ? absolutePath(flags.file, process.cwd()) : ownFileOf(client);
  const config = configPath(flags.config);
  if (config === path)
    throw new UsageError(`toolpier would start itself, as ${path} is its config too. Run toolpier import first.`);
  if (flags.config && !flags.undo && !existsSync(config))
    throw new UsageError(`There is no config at ${config}. Run toolpier import, or leave --config out.`);
  const startup = flags.undo ? undefined : startupOf(existsSync(config) ? config : undefined);
  const edit = await (startup
    ? planConnect(client, path, startup, flags.replace ? ConfigFile.read(config) : undefined)
    : planUndo(client, path));
  const moves = movesOf(edit, client, flags.undo);
  if (edit.after.text === edit.before.text) {
    const unchanged = `${client.title} is ${startup ? 'connected already' : 'not connected'}: ${path} is unchanged.`;
    return say([unchanged, ...(startup ? moves : [])].join('\n'));
  }

  // Only toolpier's own lines, since those of other servers may hold secrets.
  const preview = startup
    ? paintedDifference(snippetOf(client, client.local(startup)).trimEnd().replace(/^/gm, '+'))
    : 'The entry "toolpier" is taken out.';
  if (flags.dryRun || (process.stdin.isTTY && !flags.yes)) say([painted('bold', path), preview, ...moves].join('\n'));
  if (flags.dryRun) return;
  await confirm('Make this change?', flags.yes || !process.stdin.isTTY);
  await edit.carryOut();
  if (!startup) return say([`${client.title} no longer starts toolpier.`, ...moves].join('\n'));
  say(
    [
      `Connected ${client.title} in ${path}. Restart it to see the tools.`,
      ...moves,
      ...cautions(client, startup),
      `To go back: ${commandLine(['toolpier', 'connect', client.id, '--undo', ...(flags.file ? ['--file', path] : [])])}${existsSync(backupOf(path)) ? ` (the backup is ${backupOf(path)})` : ''}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
}

function movesOf({ moved, left = [], needProject = [] }: ClientEdit, { title }: Client, isUndo = false): string[] {
  const line = (what: string, names: string[], mend = ''): string[] =>
    names.length > 0 ? [`${what}: ${withoutControlCharacters(names.join(', '))}${mend}`] : [];
  return [
    ...line(isUndo ? 'Put back' : "Taken out, as toolpier's config has them", moved),
    ...line("Left in, as toolpier's config lacks them, has them off or has a value to fill in", left),
    ...line(
      `These use \${workspaceFolder}, so they work only if ${title} starts toolpier in the project`,
      needProject,
      ". If they are missing, write the path in toolpier's config.",
    ),
  ];
}

function cautions({ id, title }: Client, { variables, args: [program] }: Startup): (string | false)[] {
  const cannotHandOn = id === 'claude-desktop' || id === 'zed';
  return [
    cannotHandOn &&
      variables.length > 0 &&
      `${title} may not hand on ${variables.join(', ')}, which the config uses. Add them to the entry's "env".`,
    id === 'claude-desktop' &&
      'It has no open project, so for git and files name some folders under "roots" in the config.',
    Boolean(program?.includes('/_npx/')) &&
      "This toolpier is in npx's cache, which may be cleared. Install it, and connect again.",
  ];
}
