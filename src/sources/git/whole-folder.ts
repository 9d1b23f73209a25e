import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, ToolError } from '../../core/errors.js';
import { isWithin } from '../../system/paths/real-path.js';
import { hasEntry } from './open/disk.js';

/**
 * Has `fill` make a work tree under another name, and gives it the name `folder` only once it is whole. A failure
 * removes just that draft, so it costs nothing that another process has put at `folder` meanwhile.
 */
export async function makeWholeFolder<Result>(
  folder: string,
  fill: (draft: string) => Promise<Result>,
): Promise<Result> {
  // An empty folder that exists may be a root or a mount, so it stays, and holds the draft.
  const exists = hasEntry(folder);
  const parent = exists ? folder : dirname(folder);
  const firstMade = await mkdir(parent, { recursive: true });
  const draft = join(parent, `.toolpier-clone-${randomUUID().slice(0, 8)}`);
  try {
    const result = await fill(draft);
    await (exists ? moveEntries(draft, folder) : rename(draft, folder)).catch((error: unknown) => {
      throw codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST' ? noLongerEmpty(folder) : error;
    });
    return result;
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
    await removeEmptyFolders(parent, firstMade);
  }
}

/** Removes `folder` and its parents up to `outermost`, as far as they are empty. */
export async function removeEmptyFolders(folder: string, outermost: string | undefined): Promise<void> {
  if (outermost === undefined) return;
  for (let path = folder; isWithin(path, outermost); path = dirname(path)) await rmdir(path).catch(() => {});
}

async function moveEntries(draft: string, folder: string): Promise<void> {
  const names = await readdir(draft);
  if (names.some((name) => hasEntry(join(folder, name)))) throw noLongerEmpty(folder);
  const moved: string[] = [];
  try {
    // Only one of two clones can move its git folder in, so that goes first.
    for (const name of new Set(['.git', ...names])) {
      await rename(join(draft, name), join(folder, name));
      moved.push(name);
    }
  } catch (error) {
    for (const name of moved) await rename(join(folder, name), join(draft, name));
    throw error;
  }
}

const noLongerEmpty = (folder: string): ToolError =>
  new ToolError(`Something else has written to ${folder} meanwhile, so nothing was put there. Choose another folder.`);
