import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isJsonObject } from '../../../core/json.js';
import { listWithRest } from '../../../core/wording.js';
import type { GlobTest } from '../globs.js';
import { printable } from './folder.js';
import { inFolder, inSubfolder } from './pin.js';

const TURN_MS = 5;
const MAX_DEPTH = 256;
const UNREADABLE_NAMED = 5;

export interface WalkEntry {
  name: string;
  /** The path is relative to the folder that the walk began in. */
  path: string;
  isFolder: boolean;
}

export interface Walk {
  signal: AbortSignal;
  hidden: readonly string[];
  /** A folder's path is tested both with and without a slash after it. */
  excluded: GlobTest | undefined;
  /** Receives one folder's entries, in order of name, and calls `enter` for each folder that it wants walked. */
  visit(entries: WalkEntry[], enter: (folder: WalkEntry) => Promise<void>, depth: number): Promise<void>;
}

/**
 * Walks a real folder without following links. Returns a note on the folders that could not be read, if any.
 * Folders are read synchronously, which is several times faster, and other calls get a turn every few milliseconds.
 */
export async function walk(top: string, { signal, hidden, excluded, visit }: Walk): Promise<string> {
  const unreadable: string[] = [];
  let turnEnd = performance.now() + TURN_MS;

  async function walkFolder(pinned: string, prefix: string, depth: number): Promise<void> {
    if (performance.now() > turnEnd) {
      await nextTurn(undefined, { signal });
      turnEnd = performance.now() + TURN_MS;
    }
    const all = readdirSync(pinned, { withFileTypes: true }).map(
      (entry): WalkEntry => ({ name: entry.name, path: prefix + entry.name, isFolder: entry.isDirectory() }),
    );
    const enter = async ({ name, path }: WalkEntry): Promise<void> => {
      if (depth >= MAX_DEPTH || hidden.includes(join(top, path))) {
        unreadable.push(path);
        return;
      }
      try {
        await inSubfolder(Buffer.from(join(pinned, name)), (inner) => walkFolder(String(inner), `${path}/`, depth + 1));
      } catch (error) {
        if (!(isJsonObject(error) && 'errno' in error)) throw error;
        unreadable.push(path);
      }
    };
    await visit(excluded ? withoutExcluded(all, excluded) : all, enter, depth);
  }

  await inFolder(top, (pinned) => walkFolder(pinned, '', 1));
  if (unreadable.length === 0) return '';
  return `\n[These folders could not be read: ${listWithRest(unreadable.map(printable), UNREADABLE_NAMED)}]`;
}

function withoutExcluded(entries: WalkEntry[], excluded: GlobTest): WalkEntry[] {
  const matches = excluded(entries.flatMap(({ path, isFolder }) => [path, isFolder ? `${path}/` : path]));
  return entries.filter((_, at) => !matches[2 * at] && !matches[2 * at + 1]);
}
