// Files that make git, toolpier or an MCP client run programs later, and so must not be written by a tool.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../../core/errors.js';
import { absolutePath, stateFolder, userConfigFile } from './folders.js';

/** Protected in every folder, with all that lies below them. `*` stands for any part of a name. */
export const PROTECTED_NAMES: readonly string[] = [
  '.git',
  'mcp-config.json',
  '.mcp.json',
  '.claude.json',
  '.claude/settings*.json',
  '.cursor/mcp.json',
  '.vscode/mcp.json',
  '.codex/config.toml',
  '.gemini/settings.json',
  'claude_desktop_config.json',
  'opencode.json',
  'opencode.jsonc',
];

/** A file or folder that is protected in one place. */
export interface ProtectedPlace {
  /** The absolute path that names the entry. */
  readonly name: string;
  readonly paths: readonly string[];
  /** It cannot be read either. */
  readonly secret?: boolean;
}

const CLIENT_FILES = [
  'Claude/claude_desktop_config.json',
  'Code/User/mcp.json',
  'Code/User/profiles',
  'Code - Insiders/User/mcp.json',
  'Code - Insiders/User/profiles',
  'devin/mcp_config.json',
  'opencode/opencode.json',
  'opencode/opencode.jsonc',
  'zed/settings.json',
];

export function protectedPlaces(ownFiles: readonly string[]): ProtectedPlace[] {
  const { XDG_CONFIG_HOME, APPDATA, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = process.env;
  const home = homedir();
  const xdgFolders = distinctPaths([join(home, '.config'), XDG_CONFIG_HOME]);
  const nativeFolder = process.platform === 'darwin' ? join(home, 'Library/Application Support') : APPDATA;
  const gitFiles = distinctPaths([
    join(home, '.gitconfig'),
    ...xdgFolders.map((folder) => join(folder, 'git/config')),
    '/etc/gitconfig',
    GIT_CONFIG_GLOBAL,
    GIT_CONFIG_SYSTEM,
  ]);
  const others = distinctPaths([
    dirname(userConfigFile()),
    userConfigFile(),
    ...ownFiles,
    join(home, '.codeium/windsurf/mcp_config.json'),
    ...distinctPaths([...xdgFolders, nativeFolder]).flatMap((folder) => CLIENT_FILES.map((file) => join(folder, file))),
  ]);
  return [
    { name: stateFolder(), paths: [stateFolder()], secret: true },
    ...gitFiles.map((name) => ({ name, paths: withIncludes(name) })),
    ...others.map((name) => ({ name, paths: [name] })),
  ];
}

const MAX_INCLUDED_FILES = 100;
const INCLUDE_SECTION = /^\s*\[include(?:if\s.*?)?\]((?:.|\n(?!\s*\[))*)/gim;
const INCLUDE_PATH = /^\s*path\s*=\s*(?:"([^"]+)"|([^#;\r\n]*[^#;\s]))/gim;

/** A git config file and those that it includes, under any condition. */
function withIncludes(file: string): string[] {
  const files = new Set([file]);
  for (const including of files) {
    if (files.size > MAX_INCLUDED_FILES) break;
    for (const [, section = ''] of textIfReadable(including).replaceAll('\r', '').matchAll(INCLUDE_SECTION)) {
      for (const [, quoted, bare = ''] of section.matchAll(INCLUDE_PATH)) {
        files.add(absolutePath(quoted ?? bare, dirname(including)));
      }
    }
  }
  return [...files];
}

function textIfReadable(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return '';
  }
}

function distinctPaths(paths: readonly (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => (path ? [resolve(path)] : [])))];
}
