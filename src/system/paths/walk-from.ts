import { type Dirent, readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { remoteMountOf } from './mounts.js';
import { entryAt, isUnreachable } from './real-path.js';

const FOLDERS_PER_TURN = 200;
export const MAX_FOLDERS_WALKED = 200_000;

export type EntryKind = Pick<Dirent, 'isDirectory' | 'isFile' | 'isSymbolicLink'>;

/** Receives an entry with what it returned for the entry's folder. A folder is entered unless it returns undefined. */
export type Visitor<State> = (path: string, name: string, kind: EntryKind, above: State) => State | undefined;

export interface Walked {
  folders: number;
  /** False if the walk met too many folders, or a mount that does not answer. */
  isWhole: boolean;
}

/** Visits a real path and what lies below it, nearest first, without following links. The top has the name ''. */
export async function walkFrom<State>(top: string, start: State, visit: Visitor<State>): Promise<Walked> {
  const kind = entryAt(top);
  const state = kind && visit(top, '', kind, start);
  const queue = state !== undefined && kind?.isDirectory() ? [{ folder: top, state }] : [];
  let isWhole = true;
  for (const [count, { folder, state }] of queue.entries()) {
    if (count === MAX_FOLDERS_WALKED) return { folders: count, isWhole: false };
    if (count % FOLDERS_PER_TURN === FOLDERS_PER_TURN - 1) await nextTurn();
    const entries = await entriesIfAny(folder);
    if (!entries) isWhole = false;
    const prefix = join(folder, '/');
    for (const entry of entries ?? []) {
      const inner = visit(prefix + entry.name, entry.name, entry, state);
      if (inner !== undefined && entry.isDirectory()) queue.push({ folder: prefix + entry.name, state: inner });
    }
  }
  return { folders: queue.length, isWhole };
}

async function entriesIfAny(folder: string): Promise<Dirent[] | undefined> {
  const mount = remoteMountOf(folder);
  const [answer] = mount ? await Promise.allSettled([mount.ask()]) : [];
  if (answer?.status === 'rejected') return undefined;
  try {
    return mount ? await readdir(folder, { withFileTypes: true }) : readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (isUnreachable(error)) return [];
    throw error;
  }
}
