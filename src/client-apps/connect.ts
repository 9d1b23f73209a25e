// Works out what `connect` and its `--undo` change. Nothing is written until a plan is carried out.

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { isOff } from '../config/schema.js';
import { WORKSPACE_FOLDER } from '../config/settings.js';
import { messageOf } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { Backups, type FileChange } from './backups.js';
import { CLIENT_APPS, type ClientApp, userFileOf, userFilesOf } from './client-apps.js';
import { type ClientRules, rulesFor, withholdTwins } from './client-rules.js';
import { type ConfiguredServer, findConfigured, unfilledBlanks } from './configured.js';
import { dialectOf } from './dialects/dialects.js';
import type { ConfigFile } from './files/config-file.js';
import { ClientReader, type FoundServer } from './found.js';
import { type FreeTwin, freeTwins } from './free-twins.js';
import type { ImportedEntry } from './import-record.js';
import { ownEntryFor } from './own-entry.js';
import { missingSwitches } from './placement.js';
import { withEdit } from './rules/index.js';
import type { Startup } from './start-entry.js';
import { startupOf } from './startup.js';

export interface ConnectRequest {
  client: ClientApp;
  /** The file that gets toolpier's entry. */
  path: string;
  /** toolpier's config. If there is none, this is what a new one would hold. */
  config: ConfigFile;
  record: readonly ImportedEntry[];
  /** `replace` also takes out what toolpier serves. `rules` leaves toolpier's entry as it is. */
  extent: 'rules' | 'entry' | 'replace';
  flags?: Startup['flags'];
}

export interface ConnectPlan {
  changes: FileChange[];
  startup: Startup;
  rules: ClientRules;
  /** The servers that are taken out, each with its entry in toolpier's config. */
  moved: Map<FoundServer, ConfiguredServer>;
  /** Those that were to be taken out, each with the reason why it is not. */
  left: Map<FoundServer, string>;
  twins: FreeTwin[];
  /** The twins that this client's profile denies. */
  withheld: FreeTwin[];
  /** The client's other files that could not be read. */
  problems: string[];
}

export function planConnect(request: ConnectRequest): ConnectPlan {
  const { client, path, config, record, extent } = request;
  const reader = new ClientReader(client);
  // A project's file, or any other that was named, stands for itself.
  const ownFiles = userFilesOf(client).includes(path) ? userFilesOf(client) : [path];
  const { servers, problems } = serversOf(reader, request, ownFiles);
  const served = new Map<FoundServer, ConfiguredServer>();
  for (const server of servers) {
    const configured = findConfigured(server, config, record);
    if (configured) served.set(server, configured);
  }
  const twins = freeTwins(servers, served, config, record);
  const guarded = withholdTwins(client, path, twins, [...served], config);
  const rules = rulesFor(client, path, [...served], guarded.config);
  const moved = new Map<FoundServer, ConfiguredServer>();
  const left = new Map<FoundServer, string>();
  for (const server of servers.filter((other) => extent === 'replace' && ownFiles.includes(other.path))) {
    const configured = served.get(server);
    const reason =
      rules.staying.get(server) ?? whyLeft(server, configured, config) ?? whyToolpierIsOff(reader, path, server);
    if (reason !== undefined) left.set(server, reason);
    else if (configured) moved.set(server, configured);
  }
  const hasConfig = existsSync(config.path) || rules.config.text !== config.text;
  const startup = { ...startupOf(hasConfig ? config.path : undefined, rules.config.value), flags: request.flags };
  const changes = changesFor(reader, request, { startup, rules, moved });
  return { changes, startup, rules, moved, left, problems, twins, withheld: guarded.withheld };
}

/** The rules for a server that was imported from a project's file must bind it here too. */
function serversOf(reader: ClientReader, { client, path, record }: ConnectRequest, ownFiles: string[]) {
  const imported = record.flatMap(({ sources }) => sources).filter((source) => source.client === client.id);
  const paths = new Set([path, ...ownFiles, ...imported.map((source) => source.path)]);
  const problems: string[] = [];
  const servers = [...paths].flatMap((file) => {
    try {
      return reader.serversIn(file).filter((server) => !server.isToolpier);
    } catch (error) {
      if (file === path) throw error;
      problems.push(messageOf(error));
      return [];
    }
  });
  return { servers, problems };
}

function whyLeft(server: FoundServer, configured: ConfiguredServer | undefined, config: ConfigFile) {
  if (server.obstacles.length > 0) return server.obstacles.join('; ');
  if (server.entry?.enabled === false) return 'it is switched off';
  if (!configured) return "toolpier's config does not have it with these settings. Run toolpier import";
  const blanks = unfilledBlanks(server, configured.entry);
  if (blanks.length > 0) return `toolpier's config still lacks a value for ${blanks.join(', ')}`;
  if (isOff(configured.entry)) return "it is turned off in toolpier's config";
  if (missingSwitches(server, configured, config).length > 0)
    return "toolpier's config does not yet switch it off where this client does. Run toolpier import";
  return undefined;
}

/** Where the client would not start toolpier, a server that it starts there must not be taken out. */
function whyToolpierIsOff(reader: ClientReader, path: string, server: FoundServer): string | undefined {
  const { switches, admit = (file) => file } = dialectOf(reader.client);
  if (reader.sectionsOf(reader.read(path))[0]?.project !== undefined) return undefined;
  const read = (file: string): ConfigFile => (file === path ? admit(reader.read(file)) : reader.read(file));
  const { offBecause, offIn = [] } = switches?.({ name: 'toolpier', file: read(path), project: undefined, read }) ?? {};
  if (offBecause) return `toolpier is switched off in ${reader.client.title}: ${offBecause}`;
  const folder = offIn.find((other) => !server.offIn.includes(other) && (server.project ?? other) === other);
  return folder && `toolpier is switched off in ${folder}`;
}

/** The rules come first, so that a client never has toolpier without them. */
function changesFor(
  reader: ClientReader,
  { client, path, config, extent }: ConnectRequest,
  { startup, rules, moved }: Pick<ConnectPlan, 'startup' | 'rules' | 'moved'>,
): FileChange[] {
  const changes = new Map<string, FileChange>();
  const change = (file: string, edit: (current: ConfigFile) => ConfigFile, touched: string[][] = []): void => {
    const before = reader.read(file);
    const earlier = changes.get(file) ?? { before, after: before, touched: [] };
    changes.delete(file);
    changes.set(file, { before, after: edit(earlier.after), touched: [...earlier.touched, ...touched] });
  };
  if (rules.config.text !== config.text) change(config.path, () => rules.config);
  for (const edit of rules.edits) change(edit.path, (file) => withEdit(file, edit));
  const { admit = (file) => file } = dialectOf(client);
  // The user's list of allowed servers counts in a project too.
  if (dialectOf(client).admit && extent !== 'rules') change(userFileOf(client), admit);
  change(path, (file) => file);
  // Each profile, and each program that shares these files, needs toolpier where it loses a server.
  const losing = dialectOf(client).mergesEntries ? [] : [...moved.keys()].map((server) => server.path);
  for (const holder of extent === 'rules' ? [] : new Set([path, ...losing])) {
    const keys = ownKeysIn(reader, holder);
    change(holder, (file) => admit(file.with(keys, ownEntryFor(client, file, file.at(keys), startup, rules))), [keys]);
  }
  for (const server of moved.keys()) change(server.path, (file) => file.with(server.keys, undefined), [server.keys]);
  return [...changes.values()].filter(({ before, after }) => after.path === path || after.text !== before.text);
}

export function ownKeysIn(reader: ClientReader, path: string): string[] {
  return [...(reader.sectionsOf(reader.read(path))[0]?.keys ?? []), 'toolpier'];
}

/** toolpier's entry in a client's file, if it has one. */
export function ownEntryIn(client: ClientApp, path: string): JsonObject | undefined {
  const reader = new ClientReader(client);
  const entry = reader.read(path).at(ownKeysIn(reader, path));
  return isJsonObject(entry) ? entry : undefined;
}

export const needsWorkspace = ({ entry }: ConfiguredServer): boolean =>
  JSON.stringify(entry).includes(WORKSPACE_FOLDER);

export type ServerName = Pick<FoundServer, 'name' | 'project'>;

export interface UndoPlan {
  /** The files that change. */
  paths: string[];
  /** The servers that are put back. */
  restored: ServerName[];
  carryOut(): Promise<void>;
}

function serverAt(reader: ClientReader, file: ConfigFile, keys: readonly string[]): ServerName[] {
  const section = reader.sectionsOf(file).find((other) => isDeepStrictEqual(other.keys, keys.slice(0, -1)));
  return keys.slice(-1).map((name) => ({ name, project: section?.project }));
}

export async function planUndo(client: ClientApp, main: string, configPath: string): Promise<UndoPlan> {
  const backups = new Backups(main);
  const reader = new ClientReader(client);
  const recorded = [...new Set([main, ...(await backups.paths())])];
  // Another client may rely on the profiles in toolpier's config by now.
  const keepsConfig = recorded.includes(configPath) && (await isAnotherConnected(main));
  const paths = recorded.filter((path) => path !== configPath || !keepsConfig);
  const steps = await Promise.all(
    paths.map(async (path) => {
      const before = reader.read(path);
      const withoutEntry = (): ConfigFile => (path === main ? before.with(ownKeysIn(reader, path), undefined) : before);
      const restored = (await backups.restored(before)) ?? { file: withoutEntry(), existed: true, touched: [] };
      return { before, ...restored };
    }),
  );
  const changing = steps.filter(({ before, file }) => file.text !== before.text);
  return {
    paths: changing.map(({ file }) => file.path),
    restored: steps
      .flatMap(({ file, touched }) => touched.flatMap((keys) => serverAt(reader, file, keys)))
      .filter(({ name }) => name !== 'toolpier'),
    async carryOut() {
      for (const { file, existed } of changing) await (existed ? file.save() : rm(file.path, { force: true }));
      for (const path of recorded.toReversed()) await backups.forget(path);
    },
  };
}

async function isAnotherConnected(main: string): Promise<boolean> {
  const others = CLIENT_APPS.flatMap(userFilesOf).filter((path) => path !== main);
  const records = await Promise.all(others.map((path) => new Backups(path).paths()));
  return records.some((paths) => paths.length > 0);
}
