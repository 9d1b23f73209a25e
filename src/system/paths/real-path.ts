import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { isAbsolute, join, parse, sep } from 'node:path';
import { codeOf, ToolError } from '../../core/errors.js';
import { remoteMountOf } from './mounts.js';

export interface Route {
  /** Where the path leads. It need not exist, and no folder in it is a link. */
  readonly real: string;
  /** Every link that was followed on the way. */
  readonly links: readonly string[];
}

const MAX_LINKS = 40;
const NOT_REACHABLE = new Set<unknown>(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ENAMETOOLONG', 'ENOTCONN']);

/**
 * Follows an absolute path name by name, as the system would, but also through dangling links and missing folders.
 * Synchronous, because a look-up costs far less than a turn in the thread pool, and calls then keep their order.
 * A path that may lead to a remote mount goes through `reach` first. The route ends early where `stopsAt` says so.
 */
export function routeOf(
  path: string,
  lastLink: 'follow' | 'keep' = 'follow',
  stopsAt?: (entry: string) => boolean,
): Route {
  const links: string[] = [];
  const ahead = namesIn(path).reverse();
  let real = parse(path).root;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (stopsAt?.(join(real, name))) return { real: join(real, name), links };
    const { entry, stats } = lookUp(real, name);
    if (!stats?.isSymbolicLink() || (lastLink === 'keep' && ahead.length === 0)) {
      real = entry;
      continue;
    }
    links.push(entry);
    if (links.length > MAX_LINKS) {
      throw new ToolError(`${path} leads through a loop of links, or more than ${MAX_LINKS}. Name the file itself.`);
    }
    const target = readlinkSync(entry);
    if (isAbsolute(target)) real = parse(target).root;
    ahead.push(...namesIn(target).reverse());
  }
  return { real, links };
}

/** Tells whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Returns one spelling for all the paths that some file system takes to be the same. */
export function foldPath(path: string): string {
  return path
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .toUpperCase()
    .toLowerCase()
    .normalize('NFC');
}

/** Returns what is at `path` without following a link, or undefined if nothing there can be reached. */
export function entryAt(path: string): Stats | undefined {
  return ifReachable(path, () => lstatSync(path, { throwIfNoEntry: false }));
}

export function namesIn(path: string): string[] {
  return path.slice(parse(path).root.length).split(sep).filter(Boolean);
}

function lookUp(folder: string, name: string): { entry: string; stats: Stats | undefined } {
  let entry = join(folder, name);
  let stats = entryAt(entry);
  if (!stats && /\P{ASCII}/u.test(name)) {
    entry = join(folder, otherUnicodeForm(folder, name) ?? name);
    stats = entryAt(entry);
  }
  // macOS and Windows find an entry under several spellings, and this returns the one on disk.
  if (process.platform !== 'linux' && stats && !stats.isSymbolicLink()) entry = realpathSync.native(entry);
  return { entry, stats };
}

function otherUnicodeForm(folder: string, name: string): string | undefined {
  const wanted = name.normalize();
  const matches = ifReachable(folder, () => readdirSync(folder))?.filter((other) => other.normalize() === wanted) ?? [];
  if (matches.length <= 1) return matches[0];
  throw new ToolError(`"${name}" matches several names that differ only in Unicode form. Copy one from a listing.`);
}

export function isUnreachable(error: unknown): boolean {
  return NOT_REACHABLE.has(codeOf(error));
}

function ifReachable<T>(path: string, look: () => T): T | undefined {
  if (remoteMountOf(path)?.isSilent) return undefined;
  try {
    return look();
  } catch (error) {
    if (isUnreachable(error)) return undefined;
    throw error;
  }
}
