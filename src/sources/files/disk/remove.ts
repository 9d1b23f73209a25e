import { createHash } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, chmod, lstat, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../../core/errors.js';
import { statsOf, versionOf, within } from '../../../system/disk/entry.js';
import { atEntry, inSubfolder } from '../../../system/disk/pin.js';
import { spareName, sweepDrafts } from '../../../system/drafts.js';
import { mountsWithin } from '../../../system/paths/mounts.js';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { inTurn } from './queue.js';

type EntryKind = 'file' | 'directory';

const STICKY = 0o1000;
// A full disk may have no room for another name, and a container cannot rename a folder of its image.
const CANNOT_SET_ASIDE = new Set<unknown>(['ENOSPC', 'EDQUOT', 'EXDEV']);

/** Some of a folder is gone, and some is not. */
export class PartlyDeleted extends PathProblem {}

/** Deletes the entry at a real path, never following a link, and returns what kind it was. */
export function remove(path: string, recursive: boolean, signal: AbortSignal): Promise<EntryKind> {
  return inTurn([path], signal, () =>
    atEntry(path, async (entry) => {
      await sweepBeside(path, entry);
      const isFolder = (await lstat(entry)).isDirectory();
      if (isFolder && recursive) {
        await checkRemovable(path, entry, signal);
        await removeWhole(entry);
      } else await (isFolder ? rmdir : unlink)(entry);
      return isFolder ? 'directory' : 'file';
    }),
  );
}

/** Throws unless all at `entry` can be deleted. Returns a digest that differs once anything there has changed. */
export async function checkRemovable(path: string, entry: string, signal: AbortSignal): Promise<string> {
  const [mount] = mountsWithin(path);
  if (mount) throw new PathProblem(`cannot be removed while ${mount.path} is a mount point. Unmount that first.`);
  const digest = createHash('sha256');

  async function check(inner: Buffer, shown: string, parent: Stats): Promise<void> {
    signal.throwIfAborted();
    const stats = await lstat(inner);
    digest.update(`${shown}\0${versionOf(stats)}\0`);
    const user = process.geteuid?.() ?? 0;
    if (parent.mode & STICKY && ![0, parent.uid, stats.uid].includes(user)) throw cannotDelete(shown, 'EPERM');
    if (!stats.isDirectory()) return;
    await inSubfolder(inner, async (pinned) => {
      const refuse = (error: unknown) => Promise.reject(cannotDelete(shown, codeOf(error)));
      const names = await readdir(pinned, 'buffer').catch(refuse);
      if (names.length > 0) await access(pinned, constants.W_OK | constants.X_OK).catch(refuse);
      for (const name of names) await check(within(pinned, name), `${shown}/${name}`, stats);
    });
  }

  await access(dirname(entry), constants.W_OK);
  await check(Buffer.from(entry), basename(path), await lstat(`${dirname(entry)}/.`));
  return digest.digest('hex');
}

function cannotDelete(what: string, code: string | undefined): PathProblem {
  return new PathProblem(
    `cannot be removed whole, so all of it stays. Check the owner and permissions of ${what}. (${code})`,
  );
}

/** A folder leaves its place in one step, and is then emptied whether or not the call is cancelled. */
export async function removeWhole(entry: string): Promise<void> {
  if (!(await lstat(entry)).isDirectory()) return unlink(entry);
  let doomed = join(dirname(entry), spareName(entry, 'deleted'));
  await rename(entry, doomed).catch((error: unknown) => {
    if (!CANNOT_SET_ASIDE.has(codeOf(error))) throw error;
    doomed = entry;
  });
  try {
    await removeTree(Buffer.from(doomed), false);
  } catch (error) {
    const isBack =
      doomed === entry ||
      (await rename(doomed, entry).then(
        () => true,
        () => false,
      ));
    const place = isBack ? 'still there' : `in ${basename(doomed)}, beside it`;
    throw new PartlyDeleted(`was only partly deleted (${codeOf(error)}). What is left is ${place}.`);
  }
}

/** Deletes a draft, which may be the copy of a read-only folder, or may not exist. */
export async function discard(draft: string): Promise<void> {
  const stats = await statsOf(draft);
  if (stats) await (stats.isDirectory() ? removeTree(Buffer.from(draft), true) : unlink(draft));
}

/** Clears away the drafts of killed processes from the folder of a real path, whose pinned entry is given. */
export function sweepBeside(path: string, entry: string): Promise<void> {
  return sweepDrafts(dirname(path), dirname(entry), discard);
}

// `fs.rm` will not do: it follows a folder that is swapped for a link on the way down.
async function removeTree(folder: Buffer, isDraft: boolean): Promise<void> {
  await inSubfolder(folder, async (pinned) => {
    if (isDraft) await chmod(pinned, 0o700).catch(() => {});
    for (const child of await readdir(pinned, { withFileTypes: true, encoding: 'buffer' })) {
      if (child.isDirectory()) await removeTree(within(pinned, child.name), isDraft);
      else await unlink(within(pinned, child.name));
    }
  });
  await rmdir(folder);
}
