import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readDocument } from '../config/document.js';
import { variablesIn } from '../config/variables.js';
import type { Startup } from './client-apps.js';

/** A desktop app has no shell's PATH and starts servers anywhere, so every path is absolute. */
export function startupOf(configFile: string | undefined): Startup {
  // This module is built into a folder below the program.
  const program = fileURLToPath(new URL('../toolpier.cjs', import.meta.url));
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter)];
  const lasting = folders.filter((folder) => isAbsolute(folder) && !/node_modules|node-gyp|multishells/.test(folder));
  const { XDG_STATE_HOME } = process.env;
  const variables = configFile && existsSync(configFile) ? variablesIn(readDocument(configFile).value) : [];
  return {
    command: lastingNode(lasting),
    args: [program, ...(configFile ? ['--config', configFile] : [])],
    env: { PATH: [...new Set(lasting)].join(delimiter), ...(XDG_STATE_HOME && { XDG_STATE_HOME }) },
    variables: [...new Set(variables)].filter((name) => !['HOME', 'PATH', 'USER'].includes(name)),
  };
}

/** A link such as /opt/homebrew/bin/node outlives an upgrade, and the path that it leads to does not. */
function lastingNode(folders: readonly string[]): string {
  const links = folders.slice(1).map((folder) => join(folder, basename(process.execPath)));
  return links.find((path) => existsSync(path) && realpathSync(path) === process.execPath) ?? process.execPath;
}
