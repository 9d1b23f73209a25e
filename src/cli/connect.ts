// What `connect` does and prints.

import { existsSync } from 'node:fs';
import type { ClientApp, Startup } from '../client-apps/client-apps.js';
import { clientAppNamed, noSuchClientApp, ownFileOf } from '../client-apps/client-apps.js';
import type { ClientAppEdit } from '../client-apps/connect.js';
import { backupOf, planConnect, planUndo } from '../client-apps/connect.js';
import { ConfigFile, snippetOf } from '../client-apps/files/config-file.js';
import { startupOf } from '../client-apps/startup.js';
import { configPath } from '../config/load.js';
import { UsageError } from '../core/errors.js';
import { commandLine } from '../system/command-line.js';
import { withoutControlCharacters } from '../system/log.js';
import { absolutePath } from '../system/paths/folders.js';
import { painted, paintedDifference } from './colour.js';
import { confirm } from './confirm.js';
import type { CommonOptions } from './options.js';

export interface ConnectFlags extends CommonOptions {
  dryRun?: boolean;
  yes?: boolean;
  replace?: boolean;
  undo?: boolean;
  file?: string;
}

const say = (text: string): void => void process.stdout.write(`${text}\n`);

export async function connectClient(name: string, flags: ConnectFlags): Promise<void> {
  const client = clientAppNamed(name);
  if (!client) throw new UsageError(noSuchClientApp(name));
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

function movesOf(
  { moved, left = [], needProject = [] }: ClientAppEdit,
  { title }: ClientApp,
  isUndo = false,
): string[] {
  const line = (what: string, names: string[], fix = ''): string[] =>
    names.length > 0 ? [`${what}: ${withoutControlCharacters(names.join(', '))}${fix}`] : [];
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

function cautions({ id, title }: ClientApp, { variables, args: [program] }: Startup): (string | false)[] {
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
