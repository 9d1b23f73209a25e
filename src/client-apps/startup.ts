import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readDocument } from '../config/document.js';
import { variablesNeededBy } from '../config/inherited-variables.js';
import { entriesOf, MAX_TIMEOUT_MS } from '../config/values.js';
import { variablesIn } from '../config/variables.js';
import { KEYCHAIN_VARIABLES } from '../system/keychain/keychain.js';
import { DESKTOP_NAMES } from '../system/launcher/environment.js';
import { NETWORK_NAMES } from '../system/launcher/network-variables.js';
import type { Startup } from './start-entry.js';

const SESSION_VARIABLES = ['SSH_AUTH_SOCK', ...KEYCHAIN_VARIABLES, ...NETWORK_NAMES, ...DESKTOP_NAMES];
/** These say where toolpier's state and the files that it protects are, so it must see what `connect` sees. */
const PLACE_VARIABLES = [
  'XDG_STATE_HOME',
  'XDG_CONFIG_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'COPILOT_HOME',
];
const ALWAYS_HANDED_ON = ['HOME', 'PATH', 'USER'];
/** A clone or a push may take this long. */
const LONGEST_BUILT_IN_CALL_MS = 600_000;

/** A desktop app has no shell's PATH and starts servers anywhere, so every path is absolute. */
export function startupOf(configFile: string | undefined, config = contentOf(configFile)): Startup {
  // This module is built into a folder below the program.
  const program = fileURLToPath(new URL('../toolpier.cjs', import.meta.url));
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter)];
  const lasting = folders.filter((folder) => isAbsolute(folder) && !/node_modules|node-gyp|multishells/.test(folder));
  const places = PLACE_VARIABLES.filter((name) => process.env[name]).map((name) => [name, process.env[name]]);
  const variables = except(variablesIn(config), ALWAYS_HANDED_ON);
  return {
    command: lastingNode(lasting),
    args: [program, ...(configFile ? ['--config', configFile] : [])],
    env: { PATH: [...new Set(lasting)].join(delimiter), ...Object.fromEntries(places) },
    variables,
    inheritedVariables: except(variablesNeededBy(config), [...ALWAYS_HANDED_ON, ...variables, ...SESSION_VARIABLES]),
    sessionVariables: except(SESSION_VARIABLES, variables),
    longestCallMs: Math.min(Math.max(LONGEST_BUILT_IN_CALL_MS, longestTimeoutIn(config)), MAX_TIMEOUT_MS),
  };
}

function contentOf(configFile: string | undefined): unknown {
  return configFile && existsSync(configFile) ? readDocument(configFile).value : undefined;
}

const except = (names: string[], others: string[]): string[] =>
  [...new Set(names)].filter((name) => !others.includes(name));

/** A lazy server's first call also waits for its start. */
function longestTimeoutIn(value: unknown): number {
  const parts = Array.isArray(value) ? value.map((item, at) => [at, item] as const) : entriesOf(value);
  const isTimeout = (key: unknown): boolean => key === 'timeoutMs' || key === 'startupTimeoutMs';
  const own = parts.reduce((sum, [key, item]) => sum + (isTimeout(key) && typeof item === 'number' ? item : 0), 0);
  return parts.reduce((longest, [, item]) => Math.max(longest, longestTimeoutIn(item)), own);
}

/** A link such as /opt/homebrew/bin/node outlives an upgrade, and the path that it leads to does not. */
function lastingNode(folders: readonly string[]): string {
  const links = folders.slice(1).map((folder) => join(folder, basename(process.execPath)));
  return links.find((path) => existsSync(path) && realpathSync(path) === process.execPath) ?? process.execPath;
}
