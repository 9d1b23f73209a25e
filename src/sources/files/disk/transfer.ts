// Moving and copying between real paths. Neither overwrites, and neither follows a link inside a folder.

import { constants } from 'node:fs';
import {
  chmod,
  link,
  lstat,
  mkdir,
  open,
  readdir,
  readlink,
  rename,
  symlink,
  unlink,
  writeFile,
} from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { codeOf } from '../../../core/errors.js';
import { entryAt } from '../../../system/paths/real-path.js';
import { PathProblem } from '../explain.js';
import { makeParents } from './folder.js';
import { chunksOf, withFile } from './open-file.js';
import { atEntry, inSubfolder } from './pin.js';
import { inTurn } from './queue.js';
import { removeEntry } from './remove.js';
import { spareName } from './replace.js';

export interface Transfer {
  source: string;
  destination: string;
  signal: AbortSignal;
}

export function move(transfer: Transfer): Promise<void> {
  return between(transfer, async (from, to) => {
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
  return between(transfer, (from, to) => copyToNew(from, to, transfer.signal));
}

function between(
  { source, destination, signal }: Transfer,
  task: (from: string, to: string) => Promise<void>,
): Promise<void> {
  // Always in one order, so that two transfers in opposite directions do not wait for each other.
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
  const isLinked =
    (await lstat(from)).isFile() &&
    (await link(from, to).then(
      () => true,
      (error: unknown) => (codeOf(error) === 'EEXIST' ? Promise.reject(error) : false),
    ));
  if (!isLinked) return entryAt(to) ? Promise.reject(new PathProblem('is taken. Try another name.')) : rename(from, to);
  await unlink(from).catch(async (error: unknown) => {
    await unlink(to);
    throw error;
  });
}

/** Under a spare name first, so that half a copy is never taken for the whole. */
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
  const stats = await lstat(from);
  const mode = stats.mode & 0o777;
  if (stats.isSymbolicLink()) return symlink(await readlink(from, 'buffer'), to);
  if (!stats.isDirectory()) return copyBytes(from, to, mode, signal);
  await mkdir(to, 0o700);
  await inSubfolder(from, (source) =>
    inSubfolder(to, async (copied) => {
      for (const name of await readdir(source, 'buffer')) {
        const within = (folder: Buffer): Buffer => Buffer.concat([folder, Buffer.from(sep), name]);
        await copyEntry(within(source), within(copied), signal);
      }
      await chmod(copied, mode);
    }),
  );
}

function copyBytes(from: Buffer, to: Buffer, mode: number, signal: AbortSignal): Promise<void> {
  return withFile(from, constants.O_RDONLY, async ({ handle }) => {
    const copied = await open(to, 'wx', 0o600);
    try {
      await writeFile(copied, chunksOf(handle, 0, Infinity, signal));
      await copied.chmod(mode);
    } finally {
      await copied.close();
    }
  });
}
