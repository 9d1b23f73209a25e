// env-paths asks for the home folder as it loads.
import './home.js';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import envPaths from 'env-paths';

const userFolders = (): ReturnType<typeof envPaths> => envPaths('toolpier', { suffix: '' });

export function userConfigFile(): string {
  return join(userFolders().config, 'config.json');
}

export function stateFolder(): string {
  // Only on Linux is the log folder meant for state; elsewhere cleaners empty it.
  return process.platform === 'linux' ? userFolders().log : userFolders().data;
}

/** Resolves a path as people write it: `~` is the home folder, and a relative one starts at `base`. */
export function absolutePath(path: string, base: string): string {
  return resolve(base, path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path);
}

/** Desktop clients start servers in `/` or the home folder, which nobody means to hand to a model. */
export function holdsHome(realFolder: string): boolean {
  const home = existsSync(homedir()) ? realpathSync(homedir()) : homedir();
  return join(home, sep).startsWith(join(realFolder, sep));
}
