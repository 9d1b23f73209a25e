// Moves and copies between real paths. Neither overwrites. Each returns what the new place could not keep.
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, ToolError } from '../../../core/errors.js';
import { statsOf } from '../../../system/disk/entry.js';
import { atEntry } from '../../../system/disk/pin.js';
import { spareName } from '../../../system/drafts.js';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { Copy } from './copy.js';
import { atNewEntry } from './folder.js';
import { inTurn } from './queue.js';
import { checkRemovable, discard, PartlyDeleted, removeWhole, sweepBeside } from './remove.js';

export interface Transfer {
  source: string;
  destination: string;
  signal: AbortSignal;
}

export function move(transfer: Transfer): Promise<string[]> {
  return withBothPinned(transfer, async (from, to) => {
    try {
      await renameToNew(from, to);
      return [];
    } catch (error) {
      if (codeOf(error) !== 'EXDEV') throw error;
      return moveToOtherDisk(transfer, from, to);
    }
  });
}

export function copy(transfer: Transfer): Promise<string[]> {
  return withBothPinned(transfer, (from, to) => copyToNew(from, to, new Copy(false, transfer.signal)));
}

function withBothPinned<T>(transfer: Transfer, task: (from: string, to: string) => Promise<T>): Promise<T> {
  const { source, destination, signal } = transfer;
  return inTurn([source, destination], signal, () =>
    atEntry(source, (from) => atNewEntry(destination, (to) => task(from, to))),
  );
}

async function moveToOtherDisk({ source, destination, signal }: Transfer, from: string, to: string): Promise<string[]> {
  await sweepBeside(source, from);
  const version = await checkRemovable(source, from, signal);
  const lost = await copyToNew(from, to, new Copy(true, signal), async () => {
    if ((await checkRemovable(source, from, signal)) === version) return;
    throw new PathProblem('was changed by another program meanwhile. Try again when that has finished.');
  });
  try {
    await removeWhole(from);
  } catch (error) {
    if (error instanceof PartlyDeleted) {
      throw new ToolError(`All of ${source} is now at ${destination}, but the original ${error.message}`);
    }
    // The copy is taken back only while the original is known to be there.
    if (await statsOf(from)) await discard(to);
    else return lost;
    throw error;
  }
  return lost;
}

/** A rename would replace a file that another program has just put there. A new link never does. */
async function renameToNew(from: string, to: string): Promise<void> {
  const isLinked = (await fs.lstat(from)).isFile() && (await tryToLink(from, to));
  if (!isLinked) {
    if (await statsOf(to)) throw new PathProblem('is taken by another file. Try another name.');
    return fs.rename(from, to);
  }
  await fs.unlink(from).catch(async (error: unknown) => {
    if (codeOf(error) === 'ENOENT') return;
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
async function copyToNew(from: string, to: string, copy: Copy, lastCheck?: () => Promise<void>): Promise<string[]> {
  const draft = join(dirname(to), spareName(to, 'new'));
  try {
    await copy.entry(Buffer.from(from), Buffer.from(draft));
    await lastCheck?.();
    await renameToNew(draft, to);
    return [...copy.lost];
  } catch (error) {
    await discard(draft);
    throw error;
  }
}
