// These helpers are synchronous, because for a few tiny files the thread pool would cost more than the reads.
import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, sep } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { entryAt } from '../../../system/paths/real-path.js';

const MAX_SMALL_FILE_BYTES = 4 << 20;

function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string): Stats | undefined => orUndefined(() => statSync(path, { throwIfNoEntry: false }));

/** A dangling link counts as an entry. */
export const hasEntry = (path: string): boolean => orUndefined(() => entryAt(path)) !== undefined;

export const realPathOf = (path: string): string | undefined => orUndefined(() => realpathSync.native(path));

/** Unlike `resolve`, this function leaves `..` to the system, which follows links first, as git does. */
export const pathFrom = (base: string, path: string): string => (isAbsolute(path) ? path : base + sep + path);

/** Returns the text of one of git's pointer or config files, without its last line end. */
export function readSmallFile(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_SMALL_FILE_BYTES) {
    throw new ToolError(`${path} is larger than ${MAX_SMALL_FILE_BYTES >> 20} MiB. Check that it is not damaged.`);
  }
  return orUndefined(() => readFileSync(path, 'utf8'))?.replace(/\r?\n$/, '');
}

/** Returns a value that changes when the file is replaced, which is how git always writes the index. */
export function fileStamp(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** Remembers small files, present or not. Their text is compared, since two writes can share a timestamp. */
export class Snapshot {
  readonly #texts: Map<string, string | undefined>;

  constructor(paths: Iterable<string>) {
    this.#texts = new Map([...paths].map((path) => [path, readSmallFile(path)]));
  }

  covers(paths: readonly string[]): boolean {
    return paths.every((path) => this.#texts.has(path));
  }

  isCurrent(): boolean {
    return [...this.#texts].every(([path, text]) => readSmallFile(path) === text);
  }
}

/** A name that did not decode cannot be handed back to git or the system, so what it names cannot be checked. */
export function requireUtf8(name: string, where: string): void {
  if (!name.includes('\uFFFD')) return;
  throw new ToolError(`${where} names "${name}", which is not UTF-8 and so cannot be checked. Rename it.`, 'denied');
}
