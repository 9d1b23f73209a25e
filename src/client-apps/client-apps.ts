// The MCP clients whose configs toolpier can read and write: where each keeps its servers, and how it starts toolpier.
// Every start loads this table, for the protected paths. How a client's entries are read is in `dialects/`.

import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import {
  claudeStateFile,
  inApplicationData,
  inClaudeFolder,
  inCodexFolder,
  inCopilotFolder,
  inEachFolderOf,
  inEveryConfigFolder,
  inGeminiFolder,
  inHome,
  inXdg,
} from './places.js';
import {
  asEnvReference,
  isWithheldByGemini,
  type Startup,
  started,
  startedWithValues,
  timeoutAbove,
} from './start-entry.js';

export type ClientId =
  'claude-code' | 'claude-desktop' | 'cursor' | 'vscode' | 'codex' | 'gemini' | 'windsurf' | 'zed' | 'opencode';

export interface ClientApp {
  id: ClientId;
  title: string;
  /** The user's own files, in order of preference. */
  files(): string[];
  /** Folders with a subfolder for each profile, which holds a file named like the first of `files`. */
  profileFolders?(): string[];
  /** Its config files in a project, relative to the project's folder. */
  projectFiles?: string[];
  /** Further files that decide what it starts, in any folder. `files.unprotect` accepts these spellings. */
  otherNames?: string[];
  /** The same as absolute paths, and where its files are when it is started with other variables. */
  otherPlaces?(): string[];
  /** The key that holds its servers. */
  key: string;
  local(startup: Startup): JsonObject;
  remote?(url: string, headers: Record<string, string> | undefined): JsonObject;
}

const VS_CODE_FOLDERS = ['Code/User', 'Code - Insiders/User'];
const OPENCODE_FILES = ['opencode.json', 'opencode.jsonc'];
const CODEX_STARTUP_SECONDS = 60;

function opencodeFiles(): string[] {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_DIR } = process.env;
  const folders = [inXdg('opencode'), inHome('.opencode'), ...(OPENCODE_CONFIG_DIR ? [OPENCODE_CONFIG_DIR] : [])];
  const files = folders.flatMap((folder) => OPENCODE_FILES.map((name) => resolve(folder, name)));
  return [
    ...new Set([...files, inXdg('opencode/config.json'), ...(OPENCODE_CONFIG ? [resolve(OPENCODE_CONFIG)] : [])]),
  ];
}

/** Earlier versions kept the backup beside a client's file, under its name with this ending. */
export const LEGACY_BACKUP_SUFFIX = '.before-toolpier';

export const CLIENT_APPS: readonly ClientApp[] = [
  {
    id: 'claude-code',
    title: 'Claude Code',
    files: () => [claudeStateFile()],
    projectFiles: ['.mcp.json'],
    otherNames: ['.claude.json', '.claude/settings*.json'],
    otherPlaces: () => [
      inClaudeFolder('plugins'),
      ...(process.env.CLAUDE_CONFIG_DIR ? [inClaudeFolder('settings.json')] : []),
    ],
    key: 'mcpServers',
    // It hands on its whole environment, and waits for a call for more than a day.
    local: (startup) => ({ type: 'stdio', ...started(startup) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'claude-desktop',
    title: 'Claude Desktop',
    files: () => [inApplicationData('Claude/claude_desktop_config.json')],
    otherNames: ['claude_desktop_config.json'],
    otherPlaces: () => inEveryConfigFolder('Claude/claude_desktop_config.json'),
    key: 'mcpServers',
    local: startedWithValues,
  },
  {
    id: 'cursor',
    title: 'Cursor',
    files: () => [inHome('.cursor/mcp.json')],
    projectFiles: ['.cursor/mcp.json'],
    otherPlaces: () => [inHome('.cursor/permissions.json'), inHome('.cursor/cli-config.json')],
    key: 'mcpServers',
    local: (startup) => started(startup, asEnvReference),
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'vscode',
    title: 'VS Code',
    files: () => [
      ...VS_CODE_FOLDERS.map((user) => inApplicationData(`${user}/mcp.json`)),
      inCopilotFolder('mcp-config.json'),
    ],
    profileFolders: () => VS_CODE_FOLDERS.map((user) => inApplicationData(`${user}/profiles`)),
    projectFiles: ['.vscode/mcp.json'],
    otherNames: ['mcp-config.json'],
    otherPlaces: () => VS_CODE_FOLDERS.flatMap((user) => inEveryConfigFolder(`${user}/mcp.json`, `${user}/profiles`)),
    key: 'servers',
    local: (startup) => ({ type: 'stdio', ...started(startup, asEnvReference) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'codex',
    title: 'Codex',
    files: () => [inCodexFolder('config.toml')],
    projectFiles: ['.codex/config.toml'],
    otherPlaces: () => [inCodexFolder('rules')],
    key: 'mcp_servers',
    local: (startup) => ({
      // Codex lists tools once, and waits only for a server that is required.
      required: true,
      startup_timeout_sec: CODEX_STARTUP_SECONDS,
      tool_timeout_sec: Math.ceil(startup.longestCallMs / 1000),
      env_vars: [...startup.variables, ...startup.inheritedVariables, ...startup.sessionVariables],
      ...started(startup),
    }),
    remote: (url, headers) => ({ url, http_headers: headers }),
  },
  {
    id: 'gemini',
    title: 'Gemini CLI',
    files: () => [inGeminiFolder('settings.json')],
    projectFiles: ['.gemini/settings.json'],
    otherNames: ['.gemini/mcp-server-enablement.json'],
    otherPlaces: () => [inGeminiFolder('extensions'), inGeminiFolder('policies')],
    key: 'mcpServers',
    local: (startup) => ({
      ...started(startup, (name) => (isWithheldByGemini(name) || !process.env[name] ? `\${${name}}` : undefined)),
      ...timeoutAbove(600_000, startup),
    }),
    remote: (url, headers) => ({ httpUrl: url, headers }),
  },
  {
    id: 'windsurf',
    title: 'Windsurf',
    files: () => [inHome('.codeium/windsurf/mcp_config.json'), inXdg('devin/mcp_config.json')],
    otherPlaces: () => inEveryConfigFolder('devin/mcp_config.json', 'devin/config.json'),
    key: 'mcpServers',
    local: (startup) => started(startup, asEnvReference),
    remote: (url, headers) => ({ serverUrl: url, headers }),
  },
  {
    id: 'zed',
    title: 'Zed',
    files: () => [inXdg('zed/settings.json')],
    projectFiles: ['.zed/settings.json'],
    otherPlaces: () => inEveryConfigFolder('zed/settings.json'),
    key: 'context_servers',
    local: (startup) => ({ ...startedWithValues(startup), timeout: Math.ceil(startup.longestCallMs / 1000) }),
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'opencode',
    title: 'opencode',
    files: opencodeFiles,
    projectFiles: [...OPENCODE_FILES, ...OPENCODE_FILES.map((name) => `.opencode/${name}`)],
    otherPlaces: () => inEveryConfigFolder(...OPENCODE_FILES.map((name) => `opencode/${name}`)),
    key: 'mcp',
    local(startup) {
      // It hands on its whole environment.
      const { command, args, env } = started(startup);
      return { type: 'local', command: [command, ...args], environment: env, ...timeoutAbove(60_000, startup) };
    },
    remote: (url, headers) => ({ type: 'remote', url, headers }),
  },
];

/** The files that no tool may write: names that count in every folder, and absolute paths. */
export function protectedClientFiles(): { names: string[]; places: string[] } {
  const all = CLIENT_APPS.flatMap(({ projectFiles = [], otherNames = [] }) => [...projectFiles, ...otherNames]);
  // A file has one entry, so that one item of `files.unprotect` frees it.
  const isCovered = (path: string): boolean => all.some((name) => path.endsWith(`/${name}`));
  const ownPlaces = CLIENT_APPS.flatMap((app) => [...app.files(), ...(app.profileFolders?.() ?? [])]);
  const otherPlaces = CLIENT_APPS.flatMap((app) => app.otherPlaces?.() ?? []);
  return {
    names: all.filter((name) => !isCovered(name)),
    places: [...ownPlaces.filter((path) => !isCovered(path)), ...otherPlaces],
  };
}

/** The user's own files of a client that exist, those of its profiles too. */
export function userFilesOf({ files, profileFolders }: ClientApp): string[] {
  const name = basename(files()[0] ?? '');
  const ofProfiles = (profileFolders?.() ?? []).flatMap((folder) => inEachFolderOf(folder, name));
  return [...files(), ...ofProfiles].filter(existsSync);
}

/** Finds a client app by its id or its title, however they are spaced. */
export function clientAppNamed(name: string): ClientApp | undefined {
  const fold = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return CLIENT_APPS.find(({ id, title }) => [id, title].some((known) => fold(known) === fold(name)));
}

export function noSuchClientApp(name: string): string {
  const ids = CLIENT_APPS.map(({ id }) => id);
  return `There is no client "${name}".${didYouMean(name, ids)} The clients are ${ids.join(', ')}.`;
}

/** The file that `connect` writes. */
export function userFileOf(client: ClientApp): string {
  const files = client.files();
  return userFilesOf(client)[0] ?? files.find((file) => existsSync(dirname(file))) ?? files[0] ?? '';
}

/** The project that a config file belongs to. Any file in a client's own folder, such as `.cursor`, counts. */
export function projectOf(path: string): string | undefined {
  const projectFiles = CLIENT_APPS.flatMap((app) => app.projectFiles ?? []);
  const folder = dirname(path);
  if (projectFiles.some((file) => dirname(file) === basename(folder))) return dirname(folder);
  return projectFiles.includes(basename(path)) ? folder : undefined;
}

const TELLING_PATHS: readonly [RegExp, ClientId][] = [
  [/\.cursor\b/, 'cursor'],
  [/\.gemini\b|gemini-extension/, 'gemini'],
  [/\.codeium\b/, 'windsurf'],
  [/claude_desktop_config/, 'claude-desktop'],
];

/** Tells whose format a named file is in, by its path or else by its keys. */
export function clientAppOfFile(path: string, value: JsonObject): ClientApp {
  const owner = CLIENT_APPS.find(({ files }) => files().includes(path));
  const told = TELLING_PATHS.filter(([pattern]) => pattern.test(path)).flatMap(([, id]) => clientAppNamed(id) ?? []);
  return (
    owner ?? [...told, ...CLIENT_APPS].find(({ key }) => isJsonObject(value[key])) ?? (CLIENT_APPS[0] as ClientApp)
  );
}
