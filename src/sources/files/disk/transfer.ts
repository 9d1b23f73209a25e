// Moves and copies between real paths. Neither overwrites, and neither follows a link inside a folder.
import { constants } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { codeOf } from '../../../core/errors.js';
import { spareName } from '../../../system/atomic-write.js';
import { entryAt } from '../../../system/paths/real-path.js';
import { PathProblem } from '../explain.js';
import { makeParents } from './folder.js';
import { chunksOf, withFile } from './open-file.js';
import { atEntry, inSubfolder } from './pin.js';
import { inTurn } from './queue.js';
import { removeEntry } from './remove.js';

export interface Transfer {
  source: string;
  destination: string;
  signal: AbortSignal;
}

export function move(transfer: Transfer): Promise<void> {
  return withBothPinned(transfer, async (from, to) => {
    try {
      await renameToNew(from, to);
    } catch (error) {
      if (codeOf(error) !== 'EXDEV') throw error;
      await copyToNew(from, to, transfer.signal);
      await removeEntry(from, true);
    }
  });
}

export function copy(transfer: Transfer): Promise<void> {
  return withBothPinned(transfer, (from, to) => copyToNew(from, to, transfer.signal));
}

function withBothPinned(transfer: Transfer, task: (from: string, to: string) => Promise<void>): Promise<void> {
  const { source, destination, signal } = transfer;
  // The paths are queued in sorted order, so that two transfers in opposite directions cannot deadlock.
  const [first = '', second = ''] = [source, destination].sort();
  return inTurn(first, signal, () =>
    inTurn(second, signal, () =>
      atEntry(source, async (from) => {
        await makeParents(destination);
        await atEntry(destination, (to) => task(from, to));
      }),
    ),
  );
}

/** A rename would replace a file that another program has just put there. A new link never does. */
async function renameToNew(from: string, to: string): Promise<void> {
  const isLinked = (await fs.lstat(from)).isFile() && (await tryToLink(from, to));
  if (!isLinked) {
    if (entryAt(to)) throw new PathProblem('is taken by another file. Try another name.');
    return fs.rename(from, to);
  }
  await fs.unlink(from).catch(async (error: unknown) => {
    await fs.unlink(to);
    throw error;
  });
}

/** Returns false where no hard link can be made, as between two disks. */
async function tryToLink(from: string, to: string): Promise<boolean> {
  try {
    await fs.link(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw error;
    return false;
  }
}

/** Copies under a temporary name first, so that half a copy is never taken for the whole. */
async function copyToNew(from: string, to: string, signal: AbortSignal): Promise<void> {
  const draft = join(dirname(to), spareName(to, 'new'));
  try {
    await copyEntry(Buffer.from(from), Buffer.from(draft), signal);
    await renameToNew(draft, to);
  } catch (error) {
    if (entryAt(draft)) await removeEntry(draft, true);
    throw error;
  }
}

async function copyEntry(from: Buffer, to: Buffer, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const stats = await fs.lstat(from);
  const mode = stats.mode & 0o777;
  if (stats.isSymbolicLink()) return fs.symlink(await fs.readlink(from, 'buffer'), to);
  if (!stats.isDirectory()) return copyBytes(from, to, mode, signal);
  await fs.mkdir(to, 0o700);
  await inSubfolder(from, (source) =>
    inSubfolder(to, async (copied) => {
      for (const name of await fs.readdir(source, 'buffer')) {
        const within = (folder: Buffer): Buffer => Buffer.concat([folder, Buffer.from(sep), name]);
        await copyEntry(within(source), within(copied), signal);
      }
      await fs.chmod(copied, mode);
    }),
  );
}

function copyBytes(from: Buffer, to: Buffer, mode: number, signal: AbortSignal): Promise<void> {
  return withFile(from, constants.O_RDONLY, async ({ handle }) => {
    const copied = await fs.open(to, 'wx', 0o600);
    try {
      await fs.writeFile(copied, chunksOf(handle, 0, Infinity, signal));
      await copied.chmod(mode);
    } finally {
      await copied.close();
    }
  });
}
