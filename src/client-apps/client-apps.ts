// The MCP clients whose configs toolpier can read and write.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';

/** How a client starts toolpier. */
export interface Startup {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** The variables that the config needs, and that the client must hand on. */
  variables: string[];
}

export interface ClientApp {
  id: string;
  title: string;
  /** The user's own files, in order of preference. */
  files(): string[];
  /** Its config files in a project, relative to the project's folder. */
  projectFiles?: string[];
  /** No tool may write these in any folder. `files.unprotect` accepts them, so they keep their spelling. */
  protectedNames?: string[];
  /** No tool may write these absolute paths. */
  protectedPlaces?(): string[];
  /** The key that holds its servers. */
  key: string;
  /** How its values refer to variables. */
  variableSyntax: 'none' | 'braces' | 'editor' | 'shell' | 'opencode';
  local(startup: Startup): JsonObject;
  remote?(url: string, headers: Record<string, string> | undefined): JsonObject;
}

const inHome = (path: string): string => join(homedir(), path);
const inXdg = (path: string): string => join(process.env.XDG_CONFIG_HOME || inHome('.config'), path);

function inApplicationData(path: string): string {
  if (process.platform === 'darwin') return inHome(join('Library/Application Support', path));
  return process.env.APPDATA ? join(process.env.APPDATA, path) : inXdg(path);
}

const inEveryConfigFolder = (...paths: string[]): string[] =>
  paths.flatMap((path) => [inHome(join('.config', path)), inXdg(path), inApplicationData(path)]);

/** `refer` writes a reference to a variable, for a client that can fill one in. */
function started(
  { command, args, env, variables }: Startup,
  refer?: (name: string) => string,
): Omit<Startup, 'variables'> {
  const references = refer ? variables.map((name) => [name, refer(name)]) : [];
  return { command, args, env: { ...env, ...Object.fromEntries(references) } };
}

const asEnv = (name: string): string => `\${env:${name}}`;

const VS_CODE_FOLDERS = ['Code/User', 'Code - Insiders/User'];

/** Earlier versions kept the backup beside a client's file, under its name with this ending. */
export const LEGACY_BACKUP_SUFFIX = '.before-toolpier';

export const CLIENT_APPS: readonly ClientApp[] = [
  {
    id: 'claude-code',
    projectFiles: ['.mcp.json'],
    protectedNames: ['.mcp.json', '.claude.json', '.claude/settings*.json'],
    title: 'Claude Code',
    files: () => [join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')],
    key: 'mcpServers',
    variableSyntax: 'braces',
    // It hands on its whole environment.
    local: (startup) => ({ type: 'stdio', ...started(startup) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'claude-desktop',
    protectedNames: ['claude_desktop_config.json'],
    protectedPlaces: () => inEveryConfigFolder('Claude/claude_desktop_config.json'),
    title: 'Claude Desktop',
    files: () => [inApplicationData('Claude/claude_desktop_config.json')],
    key: 'mcpServers',
    variableSyntax: 'none',
    local: started,
  },
  {
    id: 'cursor',
    projectFiles: ['.cursor/mcp.json'],
    protectedNames: ['.cursor/mcp.json'],
    title: 'Cursor',
    files: () => [inHome('.cursor/mcp.json')],
    key: 'mcpServers',
    variableSyntax: 'editor',
    local: (startup) => started(startup, asEnv),
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'vscode',
    protectedPlaces: () =>
      VS_CODE_FOLDERS.flatMap((user) => inEveryConfigFolder(`${user}/mcp.json`, `${user}/profiles`)),
    projectFiles: ['.vscode/mcp.json'],
    protectedNames: ['.vscode/mcp.json'],
    title: 'VS Code',
    files: () => VS_CODE_FOLDERS.flatMap((user) => withProfiles(inApplicationData(user))),
    key: 'servers',
    variableSyntax: 'editor',
    local: (startup) => ({ type: 'stdio', ...started(startup, asEnv) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'codex',
    projectFiles: ['.codex/config.toml'],
    protectedNames: ['.codex/config.toml'],
    title: 'Codex',
    files: () => [join(process.env.CODEX_HOME || inHome('.codex'), 'config.toml')],
    key: 'mcp_servers',
    variableSyntax: 'none',
    local: (startup) => ({ ...(startup.variables.length > 0 && { env_vars: startup.variables }), ...started(startup) }),
    remote: (url, headers) => ({ url, http_headers: headers }),
  },
  {
    id: 'gemini',
    projectFiles: ['.gemini/settings.json'],
    protectedNames: ['.gemini/settings.json'],
    title: 'Gemini CLI',
    files: () => [inHome('.gemini/settings.json')],
    key: 'mcpServers',
    variableSyntax: 'shell',
    local: (startup) => started(startup, (name) => `\${${name}}`),
    remote: (url, headers) => ({ httpUrl: url, headers }),
  },
  {
    id: 'windsurf',
    protectedPlaces: () => [
      inHome('.codeium/windsurf/mcp_config.json'),
      ...inEveryConfigFolder('devin/mcp_config.json'),
    ],
    title: 'Windsurf',
    files: () => [inHome('.codeium/windsurf/mcp_config.json'), inXdg('devin/mcp_config.json')],
    key: 'mcpServers',
    variableSyntax: 'editor',
    local: (startup) => started(startup, asEnv),
    remote: (url, headers) => ({ serverUrl: url, headers }),
  },
  {
    id: 'zed',
    projectFiles: ['.zed/settings.json'],
    protectedPlaces: () => inEveryConfigFolder('zed/settings.json'),
    title: 'Zed',
    files: () => [inXdg('zed/settings.json')],
    key: 'context_servers',
    variableSyntax: 'none',
    local: started,
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'opencode',
    projectFiles: ['opencode.json', 'opencode.jsonc'],
    protectedNames: ['opencode.json', 'opencode.jsonc'],
    protectedPlaces: () => inEveryConfigFolder('opencode/opencode.json', 'opencode/opencode.jsonc'),
    title: 'opencode',
    files: () => [inXdg('opencode/opencode.json'), inXdg('opencode/opencode.jsonc')],
    key: 'mcp',
    variableSyntax: 'opencode',
    local(startup) {
      const { command, args, env } = started(startup, (name) => `{env:${name}}`);
      return { type: 'local', command: [command, ...args], environment: env };
    },
    remote: (url, headers) => ({ type: 'remote', url, headers }),
  },
];

function withProfiles(folder: string): string[] {
  const profiles = join(folder, 'profiles');
  const names = existsSync(profiles) ? readdirSync(profiles) : [];
  return [join(folder, 'mcp.json'), ...names.map((name) => join(profiles, name, 'mcp.json'))];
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
export function userFileOf({ files }: ClientApp): string {
  return files().find(existsSync) ?? files().find((file) => existsSync(dirname(file))) ?? files()[0] ?? '';
}

/** The project that a config file belongs to. Any file in a client's own folder, such as `.cursor`, counts. */
export function projectOf(path: string): string | undefined {
  const projectFiles = CLIENT_APPS.flatMap((app) => app.projectFiles ?? []);
  const folder = dirname(path);
  if (projectFiles.some((file) => dirname(file) === basename(folder))) return dirname(folder);
  return projectFiles.includes(basename(path)) ? folder : undefined;
}

/** Tells whose format a named file is in, by its path or else by its keys. */
export function clientAppOfFile(path: string, value: JsonObject): ClientApp {
  const place =
    /\.(cursor|gemini|codeium)\b/.exec(path)?.[1] ?? (/claude_desktop_config/.test(path) ? 'claude-desktop' : '');
  const fits = (client: ClientApp | undefined): boolean => client !== undefined && isJsonObject(value[client.key]);
  const candidates = [clientAppNamed(place === 'codeium' ? 'windsurf' : place), ...CLIENT_APPS];
  return candidates.find(fits) ?? (CLIENT_APPS[0] as ClientApp);
}
