// The ways to get settings. Each throws a UsageError that says what is wrong and where.

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import { absolutePath, userConfigFile } from '../system/paths/folders.js';
import type { Diagnostics } from '../system/services.js';
import { readDocument } from './document.js';
import { ownSettings } from './own-format.js';
import { isRestFormat, REST_CONFIG_NAME, restSettings } from './rest-format.js';
import type { Config } from './schema.js';
import { type RootSettings, type Settings, WORKSPACE_FOLDER } from './settings.js';

export { readToolsFile } from './own-format.js';

export interface LoadOptions {
  /** `--config`. */
  file?: string | undefined;
  /** For `serve --http`: ./mcp-config.json may be the config. */
  lookForRestConfig?: boolean;
  /** `--root`, which replaces the config's roots. */
  roots?: readonly string[];
}

/** The file that toolpier's own config is in, or would be. */
export function configPath(file: string | undefined): string {
  const named = file ?? (process.env.TOOLPIER_CONFIG || undefined);
  return named === undefined ? userConfigFile() : absolutePath(named, process.cwd());
}

/** Chooses the config file and reads it; with none, gives the defaults. */
export function loadSettings(options: LoadOptions, _diagnostics?: Diagnostics): Settings {
  return settingsReader(options)();
}

/** Chooses the config file once, and gives a function that reads it anew each time. */
export function settingsReader(
  { file, lookForRestConfig = false, roots = [] }: LoadOptions,
  _diagnostics?: Diagnostics,
): () => Settings {
  const named = file ?? (process.env.TOOLPIER_CONFIG || undefined);
  const read = named === undefined ? findSettings(lookForRestConfig) : () => readSettings(named);
  return roots.length > 0 ? () => ({ ...read(), roots: roots.map(rootOf) }) : read;
}

/** Reads the file that the user named, in either format. */
export function readSettings(file: string, _diagnostics?: Diagnostics): Settings {
  if (file === '') throw new UsageError('--config is empty. Give the path of a file.');
  const path = absolutePath(file, process.cwd());
  const document = readDocument(path);
  const isRest = isRestFormat(document, basename(path) === REST_CONFIG_NAME);
  return fromFile(path, isRest ? restSettings(document) : ownSettings(document, dirname(path)));
}

/** Settings from a config given in code. Its relative paths start at `base`. */
export function settingsFrom(config: Config, base: string, _diagnostics?: Diagnostics): Settings {
  return ownSettings({ name: 'config', value: config }, resolve(base));
}

function findSettings(lookForRestConfig: boolean): () => Settings {
  const userFile = userConfigFile();
  const restFile = resolve(REST_CONFIG_NAME);
  if (lookForRestConfig && existsSync(restFile)) {
    if (existsSync(userFile)) {
      throw new UsageError(`There are two configs, ${userFile} and ${restFile}. Choose one with --config.`);
    }
    // Nobody named this file, so whatever it holds, it is never read as a config that can start programs.
    return () => fromFile(restFile, restSettings(readDocument(restFile)));
  }
  if (existsSync(userFile)) return () => readSettings(userFile);
  return () => ({
    ...restSettings(undefined),
    roots: process.env.MCP_SERVERS?.trim() ? [] : [rootOf(WORKSPACE_FOLDER)],
  });
}

function fromFile(file: string, settings: Settings): Settings {
  const configFile = file === userConfigFile() ? undefined : file;
  const servers = settings.servers.map((server) => ({ ...server, configFile }));
  return { ...settings, servers, file, ownFiles: [file, ...settings.ownFiles] };
}

function rootOf(path: string): RootSettings {
  if (path === '') throw new UsageError('--root is empty. Give the path of a folder.');
  return { path: path === WORKSPACE_FOLDER ? path : absolutePath(path, process.cwd()), readOnly: false };
}
