// Synchronous on purpose: every call looks at a few tiny files, and the thread pool would cost more than they do.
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

/** Also true of a dangling link. */
export const hasEntry = (path: string): boolean => orUndefined(() => entryAt(path)) !== undefined;

export const realPathOf = (path: string): string | undefined => orUndefined(() => realpathSync.native(path));

/** Unlike `resolve`, leaves `..` to the system, which follows links first, as git does. */
export const from = (base: string, path: string): string => (isAbsolute(path) ? path : base + sep + path);

/** The text of a file of git's that holds paths or config, without its last line end. */
export function smallFile(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_SMALL_FILE_BYTES) {
    throw new ToolError(`${path} is larger than ${MAX_SMALL_FILE_BYTES >> 20} MiB. Check that it is not damaged.`);
  }
  return orUndefined(() => readFileSync(path, 'utf8'))?.replace(/\r?\n$/, '');
}

/** Changes when a file is replaced, as the index always is. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** Remembers small files, present or not. It compares their text, since two writes can share a timestamp. */
export class Snapshot {
  readonly #texts: Map<string, string | undefined>;

  constructor(paths: Iterable<string>) {
    this.#texts = new Map([...paths].map((path) => [path, smallFile(path)]));
  }

  covers(paths: readonly string[]): boolean {
    return paths.every((path) => this.#texts.has(path));
  }

  isCurrent(): boolean {
    return [...this.#texts].every(([path, text]) => smallFile(path) === text);
  }
}

/** A name that did not decode cannot be handed back to git or the system, so what it names cannot be checked. */
export function requireDecoded(name: string, where: string): void {
  if (!name.includes('\uFFFD')) return;
  throw new ToolError(`${where} names "${name}", which is not UTF-8 and so cannot be checked. Rename it.`, 'denied');
}
