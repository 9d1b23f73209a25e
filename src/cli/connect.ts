import { existsSync } from 'node:fs';
import {
  type ClientApp,
  clientAppNamed,
  noSuchClientApp,
  type Startup,
  userFileOf,
} from '../client-apps/client-apps.js';
import { backupOf, type ClientAppEdit, planConnect, planUndo } from '../client-apps/connect.js';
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

const say = (...lines: string[]): void => void process.stdout.write(`${lines.join('\n')}\n`);

export async function connectClient(name: string, flags: ConnectFlags): Promise<void> {
  const client = clientAppNamed(name);
  if (!client) throw new UsageError(noSuchClientApp(name));
  const path = flags.file ? absolutePath(flags.file, process.cwd()) : userFileOf(client);
  const config = configPath(flags.config);
  if (config === path)
    throw new UsageError(`toolpier would start itself, as ${path} is its config too. Run toolpier import first.`);
  if (flags.config && !flags.undo && !existsSync(config))
    throw new UsageError(`There is no config at ${config}. Run toolpier import, or leave --config out.`);
  const startup = flags.undo ? undefined : startupOf(existsSync(config) ? config : undefined);
  const edit = await (startup
    ? planConnect(client, path, startup, flags.replace ? ConfigFile.read(config) : undefined)
    : planUndo(client, path));
  const moves = describeMoves(edit, client, flags.undo);
  if (edit.after.text === edit.before.text) {
    const unchanged = `${client.title} is ${startup ? 'connected already' : 'not connected'}: ${path} is unchanged.`;
    return say(unchanged, ...(startup ? moves : []));
  }

  // The preview shows only toolpier's own lines, since those of other servers may hold secrets.
  const preview = startup
    ? paintedDifference(snippetOf(client, client.local(startup)).trimEnd().replace(/^/gm, '+'))
    : 'The entry "toolpier" is taken out.';
  if (flags.dryRun || (process.stdin.isTTY && !flags.yes)) say(painted('bold', path), preview, ...moves);
  if (flags.dryRun) return;
  await confirm('Make this change?', flags.yes || !process.stdin.isTTY);
  await edit.carryOut();
  if (!startup) return say(`${client.title} no longer starts toolpier.`, ...moves);
  const undo = commandLine(['toolpier', 'connect', client.id, '--undo', ...(flags.file ? ['--file', path] : [])]);
  const backup = existsSync(backupOf(path)) ? ` (the backup is ${backupOf(path)})` : '';
  say(`Connected ${client.title} in ${path}. Restart it to see the tools.`, ...moves);
  printCautions(client, startup);
  say(`To go back: ${undo}${backup}`);
}

function describeMoves(edit: ClientAppEdit, { title }: ClientApp, isUndo = false): string[] {
  const { moved, left = [], needProject = [] } = edit;
  const line = (what: string, names: string[], fix = ''): string[] =>
    names.length > 0 ? [`${what}: ${withoutControlCharacters(names.join(', '))}${fix}`] : [];
  return [
    ...line(isUndo ? 'Put back' : "Taken out, because toolpier's config has them", moved),
    ...line("Left in, because in toolpier's config they are missing, turned off or lack a value", left),
    ...line(
      `These use \${workspaceFolder}, so they work only if ${title} starts toolpier in the project`,
      needProject,
      ". If they are missing, write the path in toolpier's config.",
    ),
  ];
}

function printCautions({ id, title }: ClientApp, { variables, args: [program] }: Startup): void {
  if ((id === 'claude-desktop' || id === 'zed') && variables.length > 0)
    say(`${title} may not hand on ${variables.join(', ')}, which the config uses. Add them to the entry's "env".`);
  if (id === 'claude-desktop')
    say(`${title} has no open project, so for git and files name some folders under "roots" in the config.`);
  if (program?.includes('/_npx/'))
    say("This toolpier is in npx's cache, which may be cleared. Install it, and connect again.");
}
