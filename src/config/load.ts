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
import type { ToolsFile } from './tools-file.js';
import { toolsInFile } from './tools-in-file.js';

type SettingsReader = (diagnostics: Diagnostics) => Settings;

export interface LoadOptions {
  /** The value of `--config`. */
  file?: string | undefined;
  /** For `serve --http`: ./mcp-config.json may be the config. */
  lookForRestConfig?: boolean;
  /** The values of `--root`, which replace the config's roots. */
  roots?: readonly string[];
}

/** The file that toolpier's own config is in, or would be. */
export function configPath(file: string | undefined): string {
  const named = file ?? (process.env.TOOLPIER_CONFIG || undefined);
  return named === undefined ? userConfigFile() : absolutePath(named, process.cwd());
}

/** Chooses the config file and reads it; with none, returns the defaults. */
export function loadSettings(options: LoadOptions, diagnostics: Diagnostics): Settings {
  return settingsReader(options)(diagnostics);
}

/** Chooses the config file once, and returns a function that reads it anew each time. */
export function settingsReader({ file, lookForRestConfig = false, roots = [] }: LoadOptions): SettingsReader {
  const named = file ?? (process.env.TOOLPIER_CONFIG || undefined);
  const read: SettingsReader =
    named === undefined ? findSettings(lookForRestConfig) : (diagnostics) => readSettings(named, diagnostics);
  return roots.length > 0 ? (diagnostics) => ({ ...read(diagnostics), roots: roots.map(rootOf) }) : read;
}

/** Reads the file that the user named, in either format. */
export function readSettings(file: string, diagnostics: Diagnostics): Settings {
  if (file === '') throw new UsageError('--config is empty. Give the path of a file.');
  const path = absolutePath(file, process.cwd());
  const document = readDocument(path);
  const isRest = isRestFormat(document, basename(path) === REST_CONFIG_NAME);
  const settings = isRest ? restSettings(document, diagnostics) : ownSettings(document, dirname(path), diagnostics);
  return fromFile(path, settings);
}

/** Settings from a config given in code. Its relative paths start at `base`. */
export function settingsFrom(config: Config, base: string, diagnostics: Diagnostics): Settings {
  return ownSettings({ name: 'config', value: config }, resolve(base), diagnostics);
}

export function readToolsFile(path: string, diagnostics: Diagnostics): ToolsFile {
  return toolsInFile(path, diagnostics.log);
}

function findSettings(lookForRestConfig: boolean): SettingsReader {
  const userFile = userConfigFile();
  const restFile = resolve(REST_CONFIG_NAME);
  if (lookForRestConfig && existsSync(restFile)) {
    if (existsSync(userFile)) {
      throw new UsageError(`There are two configs, ${userFile} and ${restFile}. Choose one with --config.`);
    }
    // Nobody named this file, so whatever it holds, it is never read as a config that can start programs.
    return (diagnostics) => fromFile(restFile, restSettings(readDocument(restFile), diagnostics));
  }
  if (existsSync(userFile)) return (diagnostics) => readSettings(userFile, diagnostics);
  return (diagnostics) => ({
    ...restSettings(undefined, diagnostics),
    roots: process.env.MCP_SERVERS?.trim() ? [] : [rootOf(WORKSPACE_FOLDER)],
  });
}

function fromFile(file: string, settings: Settings): Settings {
  const configFile = file === userConfigFile() ? undefined : file;
  const servers = settings.servers.map((server) => ({ ...server, configFile }));
  const apis = settings.apis.map((api) => ({ ...api, configFile }));
  return { ...settings, servers, apis, file, ownFiles: [file, ...settings.ownFiles] };
}

function rootOf(path: string): RootSettings {
  if (path === '') throw new UsageError('--root is empty. Give the path of a folder.');
  return { path: path === WORKSPACE_FOLDER ? path : absolutePath(path, process.cwd()), readOnly: false };
}
