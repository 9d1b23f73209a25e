import { existsSync } from 'node:fs';
import { Backups } from '../client-apps/backups.js';
import {
  type ClientApp,
  clientAppNamed,
  noSuchClientApp,
  userFileOf,
  userFilesOf,
} from '../client-apps/client-apps.js';
import {
  type ConnectPlan,
  type ConnectRequest,
  needsWorkspace,
  ownEntryIn,
  ownKeysIn,
  planConnect,
  planUndo,
} from '../client-apps/connect.js';
import { ConfigFile } from '../client-apps/files/config-file.js';
import { ClientReader } from '../client-apps/found.js';
import type { FreeTwin } from '../client-apps/free-twins.js';
import { readImportRecord } from '../client-apps/import-record.js';
import { flagsOf, flagValue, ownEntryFor } from '../client-apps/own-entry.js';
import { startupCautions } from '../client-apps/startup-cautions.js';
import { configPath } from '../config/load.js';
import { isOff } from '../config/schema.js';
import { WORKSPACE_FOLDER } from '../config/settings.js';
import { messageOf, UsageError } from '../core/errors.js';
import { commandLine } from '../system/command-line.js';
import { absolutePath, userConfigFile } from '../system/paths/folders.js';
import { painted, paintedDifference } from './colour.js';
import { confirm } from './confirm.js';
import { caution, labelOf, listed, plain, rulesAccount, say } from './move/wording.js';
import { type CommonOptions, narrowingFlags } from './options.js';

export interface ConnectFlags extends CommonOptions {
  dryRun?: boolean;
  yes?: boolean;
  replace?: boolean;
  undo?: boolean;
  file?: string;
}

export async function connectClient(name: string, flags: ConnectFlags): Promise<void> {
  const client = clientAppNamed(name);
  if (!client) throw new UsageError(noSuchClientApp(name));
  const path = flags.file ? absolutePath(flags.file, process.cwd()) : await connectedFileOf(client);
  const config = configPath(flags.config);
  if (config === path)
    throw new UsageError(`toolpier would start itself, as ${path} is its config too. Run toolpier import first.`);
  if (flags.undo) return undo(client, path, config, flags);
  if (flags.config && !existsSync(config))
    throw new UsageError(`There is no config at ${config}. Run toolpier import, or leave --config out.`);
  const { profile = 'default', root = [] } = flags;
  if (root.includes('')) throw new UsageError('--root is empty. Give the path of a folder.');
  if (profile !== 'default' && ConfigFile.read(config).at(['profiles', profile]) === undefined)
    throw new UsageError(`There is no profile "${profile}" in ${config}. Add it under "profiles" first.`);
  const planNow = (): Promise<ConnectPlan> =>
    planFor(client, path, config, flags.replace ? 'replace' : 'entry', narrowingFlags(flags));
  let plan = await planNow();
  if (changedPaths(plan).length === 0)
    return say(`${client.title} is connected already: ${path} is unchanged.`, ...account(client, path, plan));

  if (flags.dryRun || asks(flags)) {
    say(painted('bold', path), entryPreview(client, path, plan), ...account(client, path, plan));
    if (flags.dryRun) return;
    await confirm('Make this change?', false);
    // A running client may have written its file while the person was reading.
    plan = await planNow();
  }
  const backups = new Backups(path);
  await backups.carryOut(plan.changes);
  const undoing = commandLine(['toolpier', 'connect', client.id, '--undo', ...(flags.file ? ['--file', path] : [])]);
  const backup = existsSync(backups.pathFor(path)) ? ` (the backup is ${backups.pathFor(path)})` : '';
  say(`Connected ${client.title} in ${path}. Restart it to see the tools.`, ...account(client, path, plan));
  say(...startupCautions(client, plan.startup).map((text) => plain(text)), `To go back: ${undoing}${backup}`);
}

/** A client that starts toolpier already sees new servers at once, so it needs their rules and variables at once. */
export async function refreshConnection(client: ClientApp, config: string, isImportedFrom: boolean): Promise<void> {
  const path = await connectedFileOf(client);
  const backups = new Backups(path);
  const isByHand = (await backups.paths()).length === 0;
  if (isByHand && !isImportedFrom) return;
  try {
    const entry = ownEntryIn(client, path);
    if (!entry || isOff(entry) || (flagValue(flagsOf(entry), '--config') ?? userConfigFile()) !== config) return;
    const plan = await planFor(client, path, config, isByHand ? 'rules' : 'entry');
    if (changedPaths(plan).length > 0) await backups.carryOut(plan.changes);
    say(...listed(`${client.title} starts toolpier already, so these were brought up to date`, changedPaths(plan)));
    if (isByHand && plan.rules.profile && flagValue(flagsOf(entry), '--profile') !== plan.rules.profile)
      say(caution(`${client.title}'s rules bind these servers only once you run toolpier connect ${client.id}.`));
  } catch (error) {
    say(caution(`${client.title} could not be brought up to date, so its rules may not bind yet: ${messageOf(error)}`));
    process.exitCode = 1;
  }
}

const asks = ({ yes }: ConnectFlags): boolean => process.stdin.isTTY && !yes;

/** A file that has appeared since must not hide the one that was connected. */
async function connectedFileOf(client: ClientApp): Promise<string> {
  for (const path of userFilesOf(client)) if ((await new Backups(path).paths()).length > 0) return path;
  return userFileOf(client);
}

async function planFor(
  client: ClientApp,
  path: string,
  config: string,
  extent: ConnectRequest['extent'],
  flags?: string[],
) {
  const file = ConfigFile.read(config);
  // Without a config, toolpier serves the git and file tools in the open project.
  const current = existsSync(config) ? file : file.with(['roots'], [WORKSPACE_FOLDER]);
  return planConnect({ client, path, config: current, record: await readImportRecord(config), extent, flags });
}

const changedPaths = ({ changes }: ConnectPlan): string[] =>
  changes.filter(({ before, after }) => after.text !== before.text).map(({ after }) => after.path);

/** This shows only what toolpier writes itself, since all else in the file may hold secrets. */
function entryPreview(client: ClientApp, path: string, { startup, rules }: ConnectPlan): string {
  const reader = new ClientReader(client);
  const entry = ownEntryFor(client, reader.read(path), undefined, startup, rules);
  const { text } = ConfigFile.of(path, '').with(ownKeysIn(reader, path), entry);
  return paintedDifference(text.trimEnd().replace(/^/gm, '+'));
}

function account(client: ClientApp, path: string, plan: ConnectPlan): string[] {
  const { moved, left, twins, withheld, problems, rules } = plan;
  const namesOf = (isMeant: typeof needsWorkspace): string[] =>
    [...moved].filter(([, configured]) => isMeant(configured)).map(([server]) => labelOf(server));
  const leftFor = (reason: string): string[] =>
    [...left].filter(([, why]) => why === reason).map(([server]) => labelOf(server));
  return [
    ...listed(
      "Taken out, because toolpier's config has them",
      namesOf(() => true),
    ),
    ...[...new Set(left.values())].flatMap((reason) => listed('Left in', leftFor(reason), `, since ${reason}.`)),
    ...listed(
      'Saved: these now start only when they are called',
      namesOf(({ entry }) => entry.lazy === true),
    ),
    ...listed(
      'Also changed',
      changedPaths(plan).filter((other) => other !== path),
    ),
    ...rulesAccount(client, rules),
    ...listed(
      `These use \${workspaceFolder}, so they work only if ${client.title} starts toolpier in the project`,
      namesOf(needsWorkspace),
      ". If they are missing, write the path in toolpier's config.",
    ),
    ...listed(
      `These get only the variables that toolpier's config names, where ${client.title} handed on more`,
      [...moved]
        .filter(([{ defaults }, { entry }]) => defaults.inheritEnv === true && entry.command && !entry.inheritEnv)
        .map(([server]) => labelOf(server)),
      '. If one needs more, give it "inheritEnv".',
    ),
    ...twins.map((twin) => twinAccount(client, twin, withheld.includes(twin))),
    ...problems.map((problem) => caution(`This file is left as it is: ${problem}`)),
  ];
}

function twinAccount({ title }: ClientApp, { server, twin }: FreeTwin, isWithheld: boolean): string {
  const fact = `${title} restricts ${labelOf(server)}, and toolpier runs the same server as "${twin.name}" without that`;
  if (isWithheld) return plain(`${fact}, so ${title} does not get that one.`);
  return caution(`${fact}. To stop it: ${commandLine(['toolpier', 'disable', twin.name])}`);
}

async function undo(client: ClientApp, path: string, config: string, flags: ConnectFlags): Promise<void> {
  const plan = await planUndo(client, path, config);
  if (plan.paths.length === 0) return say(`${client.title} is not connected: ${path} is unchanged.`);
  const moves = [
    ...listed('Put back', [...new Set(plan.restored.map(labelOf))]),
    ...listed(
      'Also restored',
      plan.paths.filter((other) => other !== path),
    ),
  ];
  if (flags.dryRun || asks(flags)) say(painted('bold', path), 'The entry "toolpier" is taken out.', ...moves);
  if (flags.dryRun) return;
  await confirm('Make this change?', !asks(flags));
  // A running client may have written its file while the person was reading.
  await (await planUndo(client, path, config)).carryOut();
  say(`${client.title} no longer starts toolpier.`, ...moves);
}
