// These files make git or toolpier run programs later, so no tool may write them.
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../../core/errors.js';
import { absolutePath, stateFolder, userConfigFile } from './folders.js';
import { canReachNow } from './reach.js';

/** These are protected in every folder, with all that lies below them. */
export const PROTECTED_NAMES: readonly string[] = ['.git', 'mcp-config.json'];

/** A file or folder that is protected in one place. */
export interface ProtectedPlace {
  /** The absolute path that names the entry. */
  readonly name: string;
  readonly paths: readonly string[];
  /** A secret place cannot be read either. */
  readonly secret?: boolean;
}

export function protectedPlaces(otherPaths: readonly string[]): ProtectedPlace[] {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = process.env;
  const home = homedir();
  const xdgFolders = distinctPaths([join(home, '.config'), XDG_CONFIG_HOME]);
  const gitFiles = distinctPaths([
    join(home, '.gitconfig'),
    ...xdgFolders.map((folder) => join(folder, 'git/config')),
    '/etc/gitconfig',
    GIT_CONFIG_GLOBAL,
    GIT_CONFIG_SYSTEM,
  ]);
  const others = distinctPaths([dirname(userConfigFile()), userConfigFile(), ...otherPaths]);
  return [
    { name: stateFolder(), paths: [stateFolder()], secret: true },
    ...gitFiles.map((name) => ({ name, paths: withIncludes(name) })),
    ...others.map((name) => ({ name, paths: [name] })),
  ];
}

const MAX_INCLUDED_FILES = 100;
const INCLUDE_SECTION = /^\s*\[include(?:if\s.*?)?\]((?:.|\n(?!\s*\[))*)/gim;
const INCLUDE_PATH = /^\s*path\s*=\s*(?:"([^"]+)"|([^#;\r\n]*[^#;\s]))/gim;

/** Returns a git config file and the files that it includes, under any condition. */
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
    return canReachNow(file) && statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return '';
  }
}

function distinctPaths(paths: readonly (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => (path ? [resolve(path)] : [])))];
}
