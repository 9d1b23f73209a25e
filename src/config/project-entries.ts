// The `projects` of a config. An entry is filled in only once its project applies, so no other project's secret is read.

import { isAbsolute } from 'node:path';
import { UsageError } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import { holdsHome } from '../system/paths/folders.js';
import type { Document } from './document.js';
import { commandSettings, type EntryContext, ownFile, pathOf, serverSettings } from './entries.js';
import { type CheckedConfig, type CommandEntry, isOff, type ProjectEntry, type ServerEntry } from './schema.js';
import { type EntriesReader, type ProjectSettings, WORKSPACE_FOLDER } from './settings.js';
import { toolsOf } from './tools-in-file.js';
import { ProblemList } from './validate.js';
import { EntryError, escaped } from './variables.js';

/** The files that the projects' entries name are added to the context's, whichever project applies. */
export function projectSettings(config: CheckedConfig, document: Document, context: EntryContext): ProjectSettings[] {
  const problems = new ProblemList(document);
  const profiles = ['default', ...Object.keys(config.profiles ?? {})];
  const projects = Object.entries(config.projects ?? {}).flatMap(([key, project]) => {
    const { profile } = project;
    problems.at(['projects', key, 'profile'], () => {
      if (profile !== undefined && !profiles.includes(profile))
        throw new EntryError(`there is no profile "${profile}".${didYouMean(profile, profiles)}`);
    });
    const folder = problems.at(['projects', key], () => folderOfProject(key, project, context));
    const protect = (files: unknown[]): string[] => protectedFiles(files, folder, context);
    const toolsFiles = protect(Object.values(project.commands ?? {}).map(({ tools }) => tools));
    protect(Object.values(project.mcpServers ?? {}).map(({ envFile }) => envFile));
    return folder === undefined ? [] : { folder, profile, toolsFiles, entries: entriesOf(project, folder, context) };
  });
  problems.throwIfAny();
  return projects;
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
function protectedFiles(written: unknown[], folder: string | undefined, context: EntryContext): string[] {
  return written.flatMap((file) => {
    if (typeof file !== 'string') return [];
    try {
      return ownFile(folder === undefined ? file : withFolder(file, folder), 'The path', context);
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      return [];
    }
  });
}

function entriesOf(project: ProjectEntry, folder: string, context: EntryContext): ProjectSettings['entries'] {
  const { commands = {}, mcpServers = {} } = project;
  const entries = new Map<string, EntriesReader | undefined>();
  for (const name of [...Object.keys(commands), ...Object.keys(mcpServers)]) {
    const command = enabledEntry(commands, name);
    const server = enabledEntry(mcpServers, name);
    const read: EntriesReader = (log) => {
      const reading = { ...context, log };
      try {
        return {
          commands: command ? [projectCommand(name, command, folder, reading)] : [],
          servers: server ? [serverSettings(name, startingIn(folder, server), reading)] : [],
          unusable: [],
        };
      } catch (error) {
        if (!(error instanceof EntryError || error instanceof UsageError)) throw error;
        return { commands: [], servers: [], unusable: [{ name, problem: error.message }] };
      }
    };
    entries.set(name, command || server ? read : undefined);
  }
  return entries;
}

function enabledEntry<Entry extends CommandEntry | ServerEntry>(entries: Record<string, Entry>, name: string) {
  const entry = Object.hasOwn(entries, name) ? entries[name] : undefined;
  return entry && !isOff(entry) ? entry : undefined;
}

function projectCommand(name: string, { tools, ...written }: CommandEntry, folder: string, context: EntryContext) {
  const entry: CommandEntry = {
    ...startingIn(folder, written),
    cwdArgument: written.cwdArgument ?? written.cwd === undefined,
    tools: typeof tools === 'string' ? withFolder(tools, folder) : tools,
  };
  if (typeof entry.sandbox === 'object') {
    const { read = [], write = [] } = entry.sandbox;
    const inProject = (path: string): string => below(folder, path);
    entry.sandbox = { ...entry.sandbox, read: read.map(inProject), write: write.map(inProject) };
  }
  return commandSettings(name, entry, toolsOf(entry, context), context);
}

/** The entry as it would be written at the top of the config, to run in the project's folder. */
function startingIn<Entry extends Pick<ServerEntry, 'command' | 'cwd'>>(folder: string, written: Entry): Entry {
  const entry = withFolder(written, folder);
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
