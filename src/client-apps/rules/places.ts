// Where a client keeps its rules, and whose those files are.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { ConfigFile } from '../files/config-file.js';

export { inHome, inXdg } from '../places.js';

export interface Place {
  path: string;
  /** Only the user's files are edited. A repository's are committed, and an administrator's are not theirs. */
  owner: 'user' | 'repository' | 'administrator';
  /** The rules hold only in this folder. */
  project?: string | undefined;
}

export interface RuleFile extends Place {
  content: ConfigFile;
}

export const usersOwn = (path: string): Place => ({ path, owner: 'user' });
export const managed = (path: string): Place => ({ path, owner: 'administrator' });
export const committed = (project: string, path: string): Place => ({
  path: join(project, path),
  owner: 'repository',
  project,
});

/** A project's file that is meant to stay out of git. Git is not run, since nobody has vetted the repository. */
export function personal(project: string, path: string): Place {
  const index = join(repositoryOf(project) ?? project, '.git/index');
  const isTracked = existsSync(index) && readFileSync(index).includes(basename(path));
  return { path: join(project, path), owner: isTracked ? 'repository' : 'user', project };
}

export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** The files below a folder whose names have this ending, each with the folder's owner and project. */
export function placesIn(folder: Place, ending: string): Place[] {
  if (!statSync(folder.path, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(folder.path, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => ({ ...folder, path: join(folder.path, name) }));
}

export const onThisSystem = (linux: string, macOS: string): string => (process.platform === 'darwin' ? macOS : linux);
export const isWithin = (folder: string, outer: string): boolean => (folder + sep).startsWith(join(outer, sep));

export const itemsOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());
export const textsOf = (value: unknown): string[] => itemsOf(value).filter((item) => typeof item === 'string');
