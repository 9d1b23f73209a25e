import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Root } from '../../core/roots.js';
import { findProgram } from '../launcher/find-program.js';
import { routeIfAny } from '../paths/protected-paths.js';
import { entryAt, isWithin } from '../paths/real-path.js';

/** What a sandbox lets through besides the roots. */
export interface SandboxGrants {
  network: boolean;
  read: readonly string[];
  write: readonly string[];
  capabilities: readonly string[];
}

interface Confinement {
  /** The program is given as a path, not as a bare name. */
  program: string;
  searchPath: string;
  /** The files and folders of certificates that the program's variables name. */
  authorities?: readonly string[];
  cwd: string;
  folders: readonly Root[];
  /** Files and folders that cannot be read, wherever they are. */
  secrets: readonly string[];
  /** Further mounts inside the writable folders. */
  guards: readonly string[];
  grants: SandboxGrants;
}

/** Sockets in these folders would let a program out, so each is replaced by an empty folder. */
const SHARED_FOLDERS = ['/tmp', '/var/tmp', '/run'];

/** Dot files in the home folder are hidden, since many hold secrets. These stay visible, because programs need them. */
const HARMLESS_IN_HOME =
  `.gitconfig .config/git/config .config/git/ignore .local/bin .local/lib .local/pipx .local/share/pipx
  .local/share/uv/python .local/share/uv/tools .local/share/mise .cargo/bin .cargo/registry .rustup .nvm .volta .asdf .pyenv .rbenv
  .sdkman/candidates .bun/bin .deno/bin .docker/cli-plugins`.split(/\s+/);

/** Returns the command line that runs a program under bubblewrap, without the program's own arguments. */
export function bubblewrapLine(confinement: Confinement): string[] {
  const { program, cwd, folders, secrets, guards, grants } = confinement;
  const home = routeIfAny(homedir()).real;
  const emptied = [...SHARED_FOLDERS, home].filter((folder) => folder !== '/' && entryAt(folder)?.isDirectory());
  const isEmptied = (path: string): boolean => emptied.some((folder) => isWithin(path, folder));

  const granted: Root[] = [
    ...grants.read.map((path) => ({ path, readOnly: true })),
    ...grants.write.map((path) => ({ path, readOnly: false })),
    ...folders.toSorted((a, b) => Number(a.readOnly) - Number(b.readOnly)),
  ];
  const authorities = (confinement.authorities ?? []).flatMap((path) => [resolve(path), routeIfAny(path).real]);
  const forNetwork = [routeIfAny('/etc/resolv.conf').real, ...authorities];
  const wanted = [...programFolders(confinement), ...plainInHome(home), cwd, ...forNetwork];
  // An emptied folder is never shown whole, even when a program lies directly in the home folder.
  const needed = [...new Set(wanted)]
    .filter((path) => isEmptied(path) && !emptied.some((folder) => isWithin(folder, path)))
    .filter((path) => entryAt(path) && !granted.some((root) => isWithin(path, root.path)));
  const outermost = needed.filter((path) => !needed.some((other) => other !== path && isWithin(path, other)));
  const shown = [...outermost.map((path) => ({ path, readOnly: true })), ...granted];
  const mounts = [
    ...emptied.map((path) => ({ path, args: ['--tmpfs', path] })),
    ...shown.map(({ path, readOnly }) => ({ path, args: [readOnly ? '--ro-bind-try' : '--bind-try', path, path] })),
  ];
  const isVisible = (path: string): boolean => !isEmptied(path) || shown.some((root) => isWithin(path, root.path));
  return [
    ...[findProgram('bwrap') ?? 'bwrap', '--die-with-parent', '--unshare-all'],
    ...(grants.network ? ['--share-net'] : []),
    ...['--cap-drop', 'ALL', ...grants.capabilities.flatMap((name) => ['--cap-add', name])],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    // An inner mount must come after the one that it lies in.
    ...mounts.sort((a, b) => a.path.length - b.path.length).flatMap(({ args }) => args),
    ...guards,
    ...secrets.filter((path) => isVisible(path) && !grants.read.includes(path)).flatMap(masked),
    ...['--chdir', cwd, '--', program],
  ];
}

function masked(path: string): string[] {
  const stats = entryAt(path);
  if (!stats) return [];
  return stats.isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path];
}

/** Returns the program, the folders on PATH, and the libraries that lie beside each. */
function programFolders({ program, searchPath }: Confinement): string[] {
  const real = routeIfAny(program).real;
  const binFolders = [dirname(program), dirname(real), ...searchPath.split(delimiter).filter(isAbsolute)];
  const packages = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
  const prefixes = binFolders.filter((folder) => basename(folder) === 'bin').map((folder) => join(folder, '..'));
  const libraries = prefixes.flatMap((prefix) => ['lib', 'libexec', 'pyvenv.cfg'].map((name) => join(prefix, name)));
  return [program, real, ...packages, ...binFolders, ...libraries].map((path) => resolve(path));
}

function plainInHome(home: string): string[] {
  const entries = entryAt(home)?.isDirectory() ? readdirSync(home, { withFileTypes: true }) : [];
  // A mount follows a link, which may lead to a hidden folder.
  const names = entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => name);
  const plain = names.filter((name) => !name.startsWith('.') && name !== 'snap');
  return [...plain, ...HARMLESS_IN_HOME].map((name) => join(home, name));
}
