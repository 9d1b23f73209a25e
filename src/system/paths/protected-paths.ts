import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Logger } from '../../core/logger.js';
import { didYouMean } from '../../core/nearest.js';
import { type PathAccess, removes } from '../../core/roots.js';
import { isGitFolder } from './git-folder.js';
import { PROTECTED_NAMES, type ProtectedPlace, protectedPlaces } from './protected-list.js';
import { entryAt, foldPath, isWithin, namesIn, type Route, routeOf } from './real-path.js';

interface PathUse {
  /** This is the path as the caller wrote it. */
  readonly typed: string;
  readonly absolute: string;
  readonly route: Route;
  readonly access: PathAccess;
}

interface ProtectionOptions {
  ownFiles: readonly string[];
  secretFiles: readonly string[];
  /** The client apps' config files. A name applies in every folder, and `*` in it stands for any text. */
  clientFiles: { names: readonly string[]; places: readonly string[]; backupSuffix: string };
  unprotect: readonly string[];
  log: Logger;
}

/** Decides whether a use of a path would change, or show, something on the protected list. */
export class ProtectedPaths {
  readonly #names: readonly { name: string; parts: RegExp[] }[];
  readonly #places: readonly ProtectedPlace[];
  readonly #backupSuffix: string | undefined;

  constructor({ ownFiles, secretFiles, clientFiles, unprotect, log }: ProtectionOptions) {
    const backups = `*${clientFiles.backupSuffix}`;
    const names = [...PROTECTED_NAMES, ...clientFiles.names, backups];
    const secrets = secretFiles.slice(0, 1).map((name) => ({ name, paths: secretFiles, secret: true }));
    const allPlaces = [...protectedPlaces([...ownFiles, ...clientFiles.places]), ...secrets];
    const places = allPlaces.map((place) => ({ ...place, name: shortName(place.name) }));
    const unprotected = new Set(unprotect.map(shortName));
    const known = [...names, ...places.map((place) => place.name)];
    for (const name of [...unprotected].filter((entry) => !known.includes(entry))) {
      const fix = `Use the name that a refusal shows.${didYouMean(name, known)}`;
      log.warn(`files.unprotect: "${name}" is not a protected entry. ${fix}`);
    }
    this.#backupSuffix = unprotected.has(backups) ? undefined : clientFiles.backupSuffix;
    this.#places = places.filter((place) => !unprotected.has(place.name));
    this.#names = names.filter((name) => !unprotected.has(name)).map((name) => ({ name, parts: partsOf(name) }));
  }

  /** Throws a `denied` ToolError that names the entry. */
  check(use: PathUse, roots: readonly string[]): void {
    const entry = use.access === 'read' ? this.#secretShown(use) : this.#entryChanged(use, roots);
    if (entry === undefined) return;
    if (use.access === 'clear' && roots.includes(use.route.real)) {
      throw new ToolError(
        `Access denied - ${use.typed} holds the protected ${entry}, which this program could remove. Name what is inside it. The user can move that out of the root or, if the program only reads, give its tool "effect": "read".`,
        'denied',
      );
    }
    const reason =
      use.access === 'read'
        ? "it is toolpier's state, which holds credentials and what callers sent"
        : 'changing it could make a program run later';
    throw new ToolError(
      `Access denied - ${use.typed} is protected: ${reason}. The user can do this by hand, or add ${JSON.stringify(entry)} to files.unprotect in toolpier's config.`,
      'denied',
    );
  }

  /** Returns the paths that `check` looks at, besides the one in use. */
  consulted(access: PathAccess, roots: readonly string[]): string[] {
    const places = this.#places.flatMap(({ secret, paths }) => (secret || access !== 'read' ? paths : []));
    if (access === 'read') return places;
    const names = this.#names.flatMap(({ name }) => spellingsOf(name));
    return [...places, ...[homedir(), ...roots].flatMap((folder) => names.map((name) => join(folder, name)))];
  }

  /** Returns the fixed places, which need not exist, and each name whose first part exists in one of `folders`. */
  #placesIn(folders: readonly string[]): ProtectedPlace[] {
    const named = this.#names.map(({ name }) => {
      const spellings = spellingsOf(name);
      const [first = name] = name.split('/');
      const holders = folders.filter((folder) => entryAt(join(folder, first)));
      return { name, paths: holders.flatMap((folder) => spellings.map((spelling) => join(folder, spelling))) };
    });
    return [...this.#places, ...named];
  }

  pathsIn(folders: readonly string[]): { fixed: string[]; named: string[] } {
    const names = this.#names.flatMap(({ name }) => spellingsOf(name));
    const suffix = this.#backupSuffix;
    const withBackup = (path: string): string[] => (suffix && entryAt(path + suffix) ? [path, path + suffix] : [path]);
    return {
      fixed: this.#places.flatMap(({ paths }) => paths).flatMap(withBackup),
      named: folders.flatMap((folder) => names.map((name) => join(folder, name))).flatMap(withBackup),
    };
  }

  /** Decides as `check` does for `replace`, but looks at each folder only once, since a checkout has many paths. */
  entriesAmong(paths: readonly string[], roots: readonly string[]): Map<string, string> {
    const everywhere = routesOf(this.#placesIn([homedir(), ...roots]));
    const guardsGit = this.#names.some(({ name }) => name === '.git');
    const byFolder = new Map<string, PlaceRoute[]>();
    const routesAbove = (path: string): PlaceRoute[] => {
      const folder = dirname(path);
      if (folder === path || !roots.some((root) => isWithin(folder, root))) return everywhere;
      let routes = byFolder.get(folder);
      if (routes === undefined) {
        const named = this.#placesIn([folder]).filter((place) => !this.#places.includes(place));
        if (guardsGit && isGitFolder(folder)) named.push({ name: '.git', paths: [folder] });
        routes = [...routesAbove(folder), ...routesOf(named)];
        byFolder.set(folder, routes);
      }
      return routes;
    };
    const entries = new Map<string, string>();
    for (const path of paths) {
      const target = foldPath(path);
      const entry =
        this.#names.find(({ parts }) => hasParts(path, parts, 'replace')) ??
        routesAbove(path).find(
          ({ real, steps }) => isWithin(target, real) || steps.some((step) => isWithin(step, target)),
        );
      if (entry) entries.set(path, entry.name);
    }
    return entries;
  }

  secretPaths(): string[] {
    return this.#places.flatMap(({ secret, paths }) => (secret ? paths.map((path) => routeIfAny(path).real) : []));
  }

  #secretShown(use: PathUse): string | undefined {
    return this.#places.find((place) => place.secret && place.paths.some(reachedBy(use)))?.name;
  }

  #entryChanged(use: PathUse, roots: readonly string[]): string | undefined {
    const { absolute, route, access } = use;
    const named = this.#names.find(
      ({ parts }) =>
        [absolute, route.real].some((path) => hasParts(path, parts, access)) ||
        route.links.some((link) => hasParts(link, parts, 'write')),
    );
    if (named) return named.name;
    const above = foldersAbove(route.real, roots);
    // A bare repository is a `.git` by another name.
    if (this.#names.some(({ name }) => name === '.git') && above.some(isGitFolder)) return '.git';
    // A protected name in one of these folders may be a link to the path under another name.
    // A program that works in a root may reach the names in it, as it may in any other folder.
    const otherRoots = access === 'clear' ? roots.filter((root) => !isWithin(root, route.real)) : roots;
    const folders = new Set([homedir(), ...otherRoots, ...above]);
    const reached = reachedBy(use);
    return this.#placesIn([...folders]).find((place) => place.paths.some(reached))?.name;
  }
}

/** Where a protected path leads, and every link on the way there, as folded paths. */
interface PlaceRoute {
  readonly name: string;
  readonly real: string;
  readonly steps: readonly string[];
}

function routesOf(places: readonly ProtectedPlace[]): PlaceRoute[] {
  return places.flatMap(({ name, paths }) =>
    paths
      .map(routeIfAny)
      .map(({ real, links }) => ({ name, real: foldPath(real), steps: [...links, real].map(foldPath) })),
  );
}

/** Tests whether a use reaches what a protected path leads to or, by replacing it, any step of the way there. */
function reachedBy({ route, access }: PathUse): (path: string) => boolean {
  const target = foldPath(route.real);
  const stats = access === 'write' ? entryAt(route.real) : undefined;
  const hardLinked = stats?.isFile() && stats.nlink > 1 ? stats : undefined;
  return (path) => {
    const { real, links } = routeIfAny(path);
    if (isWithin(target, foldPath(real))) return true;
    if (removes(access)) return [...links, real].some((step) => isWithin(foldPath(step), target));
    const other = hardLinked && entryAt(real);
    return other !== undefined && other.ino === hardLinked?.ino && other.dev === hardLinked.dev;
  };
}

/** A protected name that is a loop of links leads nowhere, and must not stop every other write. */
export function routeIfAny(path: string): Route {
  try {
    return routeOf(path);
  } catch (error) {
    if (error instanceof ToolError) return { real: path, links: [] };
    throw error;
  }
}

/** A folder moved to `.cursor` brings its `mcp.json` along, so for `replace` a path may end within the parts. */
function hasParts(path: string, parts: readonly RegExp[], access: PathAccess): boolean {
  const names = namesIn(foldPath(path));
  return names.some((_, start) =>
    parts.every((part, index) => {
      const name = names[start + index];
      return name === undefined ? removes(access) : part.test(name);
    }),
  );
}

/** Claude Code reads these two of the names that its pattern covers. */
function spellingsOf(name: string): string[] {
  if (name.startsWith('*')) return [];
  return name.includes('*') ? [name.replace('*', ''), name.replace('*', '.local')] : [name];
}

function partsOf(name: string): RegExp[] {
  return name.split('/').map((part) => new RegExp(`^${part.replaceAll('.', '\\.').replace('*', '.*')}$`, 's'));
}

function foldersAbove(path: string, roots: readonly string[]): string[] {
  const parent = dirname(path);
  const inside = parent !== path && roots.some((root) => isWithin(parent, root)) && !roots.includes(path);
  if (!inside) return [];
  return entryAt(parent) ? [parent, ...foldersAbove(parent, roots)] : foldersAbove(parent, roots);
}

function shortName(path: string): string {
  return homedir().length > 1 && isWithin(path, homedir()) ? `~${path.slice(homedir().length)}` : path;
}
