// The MCP clients whose configs toolpier can read and write.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { JsonObject } from '../core/json.js';
import { isJsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';

/** How a client starts toolpier. */
export interface Startup {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** The variables that the config needs, and that the client must hand on. */
  variables: string[];
}

export interface Client {
  id: string;
  title: string;
  /** The user's own files, in order of preference. */
  files(): string[];
  /** The key that holds its servers. */
  key: string;
  /** How its values refer to variables. */
  dialect: 'none' | 'braces' | 'editor' | 'shell' | 'opencode';
  local(startup: Startup): JsonObject;
  remote?(url: string, headers: Record<string, string> | undefined): JsonObject;
}

const inHome = (path: string): string => join(homedir(), path);
const inXdg = (path: string): string => join(process.env.XDG_CONFIG_HOME || inHome('.config'), path);

function inApplicationData(path: string): string {
  if (process.platform === 'darwin') return inHome(join('Library/Application Support', path));
  return process.env.APPDATA ? join(process.env.APPDATA, path) : inXdg(path);
}

/** `refer` writes a reference to a variable, for a client that can fill one in. */
function started(
  { command, args, env, variables }: Startup,
  refer?: (name: string) => string,
): { command: string; args: string[]; env: JsonObject } {
  return {
    command,
    args,
    env: { ...env, ...(refer && Object.fromEntries(variables.map((name) => [name, refer(name)]))) },
  };
}

const asEnv = (name: string): string => `\${env:${name}}`;

export const CLIENTS: readonly Client[] = [
  {
    id: 'claude-code',
    title: 'Claude Code',
    files: () => [join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')],
    key: 'mcpServers',
    dialect: 'braces',
    // It hands on its whole environment.
    local: (startup) => ({ type: 'stdio', ...started(startup) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'claude-desktop',
    title: 'Claude Desktop',
    files: () => [inApplicationData('Claude/claude_desktop_config.json')],
    key: 'mcpServers',
    dialect: 'none',
    local: (startup) => started(startup),
  },
  {
    id: 'cursor',
    title: 'Cursor',
    files: () => [inHome('.cursor/mcp.json')],
    key: 'mcpServers',
    dialect: 'editor',
    local: (startup) => started(startup, asEnv),
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'vscode',
    title: 'VS Code',
    files: () => ['Code', 'Code - Insiders'].flatMap((edition) => withProfiles(inApplicationData(`${edition}/User`))),
    key: 'servers',
    dialect: 'editor',
    local: (startup) => ({ type: 'stdio', ...started(startup, asEnv) }),
    remote: (url, headers) => ({ type: 'http', url, headers }),
  },
  {
    id: 'codex',
    title: 'Codex',
    files: () => [join(process.env.CODEX_HOME || inHome('.codex'), 'config.toml')],
    key: 'mcp_servers',
    dialect: 'none',
    local: (startup) => ({ ...(startup.variables.length > 0 && { env_vars: startup.variables }), ...started(startup) }),
    remote: (url, headers) => ({ url, http_headers: headers }),
  },
  {
    id: 'gemini',
    title: 'Gemini CLI',
    files: () => [inHome('.gemini/settings.json')],
    key: 'mcpServers',
    dialect: 'shell',
    local: (startup) => started(startup, (name) => `\${${name}}`),
    remote: (url, headers) => ({ httpUrl: url, headers }),
  },
  {
    id: 'windsurf',
    title: 'Windsurf',
    files: () => [inHome('.codeium/windsurf/mcp_config.json'), inXdg('devin/mcp_config.json')],
    key: 'mcpServers',
    dialect: 'editor',
    local: (startup) => started(startup, asEnv),
    remote: (url, headers) => ({ serverUrl: url, headers }),
  },
  {
    id: 'zed',
    title: 'Zed',
    files: () => [inXdg('zed/settings.json')],
    key: 'context_servers',
    dialect: 'none',
    local: (startup) => started(startup),
    remote: (url, headers) => ({ url, headers }),
  },
  {
    id: 'opencode',
    title: 'opencode',
    files: () => [inXdg('opencode/opencode.json'), inXdg('opencode/opencode.jsonc')],
    key: 'mcp',
    dialect: 'opencode',
    local(startup) {
      const { command, args, env } = started(startup, (name) => `{env:${name}}`);
      return { type: 'local', command: [command, ...args], environment: env };
    },
    remote: (url, headers) => ({ type: 'remote', url, headers }),
  },
];

function withProfiles(folder: string): string[] {
  const profiles = join(folder, 'profiles');
  return [folder, ...(existsSync(profiles) ? readdirSync(profiles).map((name) => join(profiles, name)) : [])].map(
    (one) => join(one, 'mcp.json'),
  );
}

/** By its id or its title, however they are spaced. */
export function clientNamed(name: string): Client | undefined {
  const fold = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return CLIENTS.find(({ id, title }) => [id, title].some((known) => fold(known) === fold(name)));
}

export function noSuchClient(name: string): string {
  const ids = CLIENTS.map(({ id }) => id);
  return `There is no client "${name}".${didYouMean(name, ids)} The clients are ${ids.join(', ')}.`;
}

/** The file that `connect` writes. */
export function ownFileOf({ files }: Client): string {
  return files().find(existsSync) ?? files().find((file) => existsSync(dirname(file))) ?? files()[0] ?? '';
}

/** Whose format a named file is in: by its place, else by its keys. */
export function clientOfFile(path: string, value: JsonObject): Client {
  const place =
    /\.(cursor|gemini|codeium)\b/.exec(path)?.[1] ?? (/claude_desktop_config/.test(path) ? 'claude-desktop' : '');
  const fits = (client: Client | undefined): boolean => client !== undefined && isJsonObject(value[client.key]);
  const candidates = [clientNamed(place === 'codeium' ? 'windsurf' : place), ...CLIENTS];
  return candidates.find(fits) ?? (CLIENTS[0] as Client);
}
