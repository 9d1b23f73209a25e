// Replaces a file's content so that a kill or a full disk never loses the old one.
import { type FileHandle, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf } from '../../../core/errors.js';
import { renameIntoPlace, spareName } from '../../../system/atomic-write.js';
import { PathProblem } from '../explain.js';
import { chunksOf, type OpenFile } from './open-file.js';

// The folder is closed to us, the owner cannot be kept, or the file is itself a mount (as in containers).
const CANNOT_RENAME = new Set<unknown>(['EACCES', 'EPERM', 'EINVAL', 'EROFS', 'EBUSY', 'EXDEV']);

/** `file` is the one at `entry`, open for reading and writing. It keeps its mode, owner and hard links. */
export async function replaceContent(entry: string, file: OpenFile, content: Uint8Array): Promise<void> {
  if (file.stats.nlink > 1) return writeInPlace(entry, file, content);
  try {
    await renameIntoPlace(entry, content, file.stats);
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error))) throw error;
    await writeInPlace(entry, file, content);
  }
}

async function writeInPlace(entry: string, { handle, stats }: OpenFile, content: Uint8Array): Promise<void> {
  const backup = await openBackup(entry);
  let damaged = false;
  try {
    await overwrite(backup.handle, chunksOf(handle, 0, stats.size));
    damaged = true;
    try {
      await overwrite(handle, [content]);
    } catch (error) {
      await overwrite(handle, chunksOf(backup.handle, 0, stats.size));
      damaged = false;
      throw error;
    }
    damaged = false;
  } catch (error) {
    if (!damaged) throw error;
    throw new PathProblem(`was only partly written (${codeOf(error)}). Its old content is in ${backup.shown}.`);
  } finally {
    await backup.handle.close();
    if (!damaged) await rm(backup.path);
  }
}

async function openBackup(entry: string): Promise<{ handle: FileHandle; path: string; shown: string }> {
  const name = spareName(entry, 'old');
  const create = async (path: string, shown: string) => ({ handle: await open(path, 'wx+', 0o600), path, shown });
  try {
    return await create(join(dirname(entry), name), `${name}, beside it`);
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error))) throw error;
    return create(join(tmpdir(), name), join(tmpdir(), name));
  }
}

/** Writes over the old bytes before it cuts them off, so that putting them back needs no new space. */
async function overwrite(handle: FileHandle, chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
  let position = 0;
  for await (const chunk of chunks) {
    for (let done = 0; done < chunk.length; ) {
      done += (await handle.write(chunk, done, chunk.length - done, position + done)).bytesWritten;
    }
    position += chunk.length;
  }
  await handle.truncate(position);
  await handle.sync();
}
