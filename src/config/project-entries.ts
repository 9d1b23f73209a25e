// The `projects` of a config. An entry is filled in only once its project applies, so no other project's secret is read.

import { isAbsolute } from 'node:path';
import { UsageError } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import { holdsHome } from '../system/paths/folders.js';
import type { Redactor } from '../system/redactor.js';
import { apiSettings } from './apis.js';
import type { Document } from './document.js';
import { commandSettings, type EntryContext, ownFile, pathOf, serverSettings } from './entries.js';
import {
  type ApiEntry,
  type CheckedConfig,
  type CommandEntry,
  isOff,
  type ProjectEntry,
  type ServerEntry,
} from './schema.js';
import { type EntriesReader, type ProjectSettings, type Settings, WORKSPACE_FOLDER } from './settings.js';
import { StoredSecrets } from './stored-secrets.js';
import { toolsOf } from './tools-in-file.js';
import { ProblemList } from './validate.js';
import { EntryError, escaped, withSecretStores } from './variables.js';

type ProjectsContext = EntryContext & { redactor: Redactor };

/** The files that the projects' entries name are protected, whichever project applies. */
export function projectSettings(
  config: CheckedConfig,
  document: Document,
  context: ProjectsContext,
): Pick<Settings, 'projects' | 'secretFiles'> {
  const problems = new ProblemList(document);
  const profiles = ['default', ...Object.keys(config.profiles ?? {})];
  const projects: ProjectSettings[] = [];
  const secretFiles: string[] = [];
  for (const [key, written] of Object.entries(config.projects ?? {})) {
    const { profile } = written;
    problems.at(['projects', key, 'profile'], () => {
      if (profile !== undefined && !profiles.includes(profile))
        throw new EntryError(`there is no profile "${profile}".${didYouMean(profile, profiles)}`);
    });
    const folder = problems.at(['projects', key], () => folderOfProject(key, written, context));
    const project = folder === undefined ? written : withFolder(written, folder);
    const secrets = new StoredSecrets([key, project], context.base, context.redactor);
    const toolsFiles = protectedFiles(
      Object.values(project.commands ?? {}).map(({ tools }) => tools),
      context,
    );
    protectedFiles(
      Object.values(project.mcpServers ?? {}).map(({ envFile }) => envFile),
      context,
    );
    protectedFiles(
      Object.values(project.apis ?? {}).flatMap(({ spec }) => (spec?.includes('://') ? [] : spec)),
      context,
    );
    secretFiles.push(...secrets.files());
    if (folder !== undefined)
      projects.push({ folder, profile, toolsFiles, entries: entriesOf(project, folder, secrets, context) });
  }
  problems.throwIfAny();
  return { projects, secretFiles };
}

/** A project that cannot be found is left out, unless its profile would be lost with it. */
function folderOfProject(key: string, { profile }: ProjectEntry, { base, log }: EntryContext): string | undefined {
  if (key.includes(WORKSPACE_FOLDER))
    throw new EntryError(`${WORKSPACE_FOLDER} cannot name a project, since it is every folder. Write the path.`);
  try {
    return pathOf(key, 'The folder', base);
  } catch (error) {
    if (!(error instanceof EntryError) || profile !== undefined) throw error;
    log.warn(`The project "${key}" is off: ${error.message}`);
    return undefined;
  }
}

/** Returns the paths of those that can be found. An entry reports the others where its project applies. */
function protectedFiles(written: unknown[], context: EntryContext): string[] {
  return written.flatMap((file) => {
    if (typeof file !== 'string') return [];
    try {
      return ownFile(file, 'The path', context);
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      return [];
    }
  });
}

function entriesOf(
  project: ProjectEntry,
  folder: string,
  secrets: StoredSecrets,
  context: EntryContext,
): ProjectSettings['entries'] {
  const { commands = {}, mcpServers = {}, apis = {} } = project;
  const entries = new Map<string, EntriesReader | undefined>();
  for (const name of [...Object.keys(commands), ...Object.keys(mcpServers), ...Object.keys(apis)]) {
    const command = enabledEntry(commands, name);
    const server = enabledEntry(mcpServers, name);
    const api = enabledEntry(apis, name);
    const read: EntriesReader = (log) => {
      const reading = { ...context, log };
      try {
        return withSecretStores(secrets, () => ({
          commands: command ? [projectCommand(name, command, folder, reading)] : [],
          servers: server ? [serverSettings(name, startingIn(folder, server), reading)] : [],
          apis: api ? [apiSettings(name, api, reading)] : [],
          unusable: [],
        }));
      } catch (error) {
        if (!(error instanceof EntryError || error instanceof UsageError)) throw error;
        return { commands: [], servers: [], apis: [], unusable: [{ name, problem: error.message }] };
      }
    };
    entries.set(name, command || server || api ? read : undefined);
  }
  return entries;
}

function enabledEntry<Entry extends CommandEntry | ServerEntry | ApiEntry>(
  entries: Record<string, Entry>,
  name: string,
) {
  const entry = Object.hasOwn(entries, name) ? entries[name] : undefined;
  return entry && !isOff(entry) ? entry : undefined;
}

function projectCommand(name: string, written: CommandEntry, folder: string, context: EntryContext) {
  const entry: CommandEntry = {
    ...startingIn(folder, written),
    cwdArgument: written.cwdArgument ?? written.cwd === undefined,
  };
  if (typeof entry.sandbox === 'object') {
    const { read = [], write = [] } = entry.sandbox;
    const inProject = (path: string): string => below(folder, path);
    entry.sandbox = { ...entry.sandbox, read: read.map(inProject), write: write.map(inProject) };
  }
  return commandSettings(name, entry, toolsOf(entry, context), context);
}

/** The entry as it would be written at the top of the config, to run in the project's folder. */
function startingIn<Entry extends Pick<ServerEntry, 'command' | 'cwd'>>(folder: string, entry: Entry): Entry {
  const command = entry.command?.includes('/') ? below(folder, entry.command.trim()) : entry.command;
  return { ...entry, command, cwd: below(folder, entry.cwd ?? '.') };
}

function below(folder: string, path: string): string {
  return isAbsolute(path) || /^(~$|~\/|\$\{)/.test(path) ? path : `${escaped(folder, false)}/${path}`;
}

/** Fills in `${workspaceFolder}`. A project as wide as the home folder leaves it to mean the working folder. */
function withFolder<Value>(value: Value, folder: string): Value {
  if (Array.isArray(value)) return value.map((item) => withFolder(item, folder)) as Value;
  if (isJsonObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withFolder(item, folder)])) as Value;
  if (typeof value !== 'string' || !value.includes(WORKSPACE_FOLDER) || holdsHome(folder)) return value;
  return value.replace(/(?<!\$)\$\{workspaceFolder\}/g, () => escaped(folder, false)) as Value;
}
