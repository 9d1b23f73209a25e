// Not write-file-atomic or atomically: both set signal handlers, which end a host that handles the signal with `once`.
import { constants, type Stats } from 'node:fs';
import { type FileHandle, open, rename, rm, stat, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../core/errors.js';
import { copyAttributes } from './attributes.js';
import { spareName, sweepDrafts } from './drafts.js';
import { PathProblem } from './paths/path-problem.js';
import { routeOf } from './paths/real-path.js';

// The folder is closed to us, the owner cannot be kept, or the file is itself a mount (as in containers).
const CANNOT_RENAME = new Set<unknown>(['EACCES', 'EPERM', 'EINVAL', 'ENOTSUP', 'EROFS', 'EBUSY', 'EXDEV']);
// These vouch for the old content, and the system drops or renews them on any write.
const BOUND_TO_CONTENT = new Set(['security.capability', 'security.ima', 'security.evm']);

/** Runs just before the file changes, and throws to call the change off. */
type LastCheck = () => void | Promise<void>;

/**
 * Writes a whole file, so that a kill or a full disk never loses its old content. A link is followed, and the folder
 * must exist. The file keeps its mode, owner, hard links and attributes, unless `mode` asks for a fresh file.
 */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { mode }: { mode?: number } = {},
): Promise<void> {
  const target = routeOf(resolve(path)).real;
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  await sweepDrafts(dirname(target), dirname(target), unlink);
  const stats = mode === undefined ? await stat(target).catch(undefinedIfMissing) : undefined;
  if (!stats) return renameIntoPlace(target, bytes, mode === undefined ? undefined : { mode });
  if (await replacedByRename(target, bytes, stats)) return;
  const handle = await open(target, constants.O_RDWR | constants.O_NONBLOCK);
  try {
    await writeInPlace(target, handle, bytes);
  } catch (error) {
    throw error instanceof PathProblem ? new Error(`${path} ${error.message}`) : error;
  } finally {
    await handle.close();
  }
}

/** The same for a caller that has checked the path, and holds the file there open for reading and writing. */
export async function replaceContent(
  entry: string,
  { handle, stats }: { handle: FileHandle; stats: Stats },
  content: Uint8Array,
  lastCheck?: LastCheck,
): Promise<void> {
  if (!(await replacedByRename(entry, content, stats, lastCheck)))
    await writeInPlace(entry, handle, content, lastCheck);
}

/** Returns false, with nothing changed, where a new file could not be all that the old one is. */
async function replacedByRename(
  path: string,
  content: Uint8Array,
  old: Stats,
  lastCheck?: LastCheck,
): Promise<boolean> {
  if (old.nlink > 1) return false;
  try {
    await renameIntoPlace(path, content, old, lastCheck);
    return true;
  } catch (error) {
    if (CANNOT_RENAME.has(codeOf(error))) return false;
    throw error;
  }
}

/** Writes a draft and gives it the name `path`. No link is followed. */
export async function renameIntoPlace(
  path: string,
  content: Uint8Array,
  permissions?: Stats | { mode: number },
  lastCheck?: LastCheck,
): Promise<void> {
  const draft = join(dirname(path), spareName(path, 'new'));
  const old = permissions && 'uid' in permissions ? permissions : undefined;
  const handle = await open(draft, 'wx', permissions ? 0o600 : 0o666);
  try {
    // The owner is set first, since a change of owner clears the set-id bits.
    if (old) await handle.chown(old.uid, old.gid);
    await handle.writeFile(content);
    const lost = old ? await copyAttributes(path, draft, (name) => !BOUND_TO_CONTENT.has(name)) : [];
    if (lost.length > 0) throw Object.assign(new Error(`Cannot keep ${lost.join(', ')}.`), { code: 'ENOTSUP' });
    if (permissions) await handle.chmod(permissions.mode);
    await handle.sync();
    await lastCheck?.();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
}

async function writeInPlace(
  entry: string,
  file: FileHandle,
  content: Uint8Array,
  lastCheck?: LastCheck,
): Promise<void> {
  const { mode } = await file.stat();
  const backup = await backUp(entry, file);
  let damaged = false;
  try {
    await lastCheck?.();
    damaged = true;
    try {
      await overwrite(file, [content]);
    } catch (error) {
      await overwrite(file, contentOf(backup.handle));
      damaged = false;
      throw error;
    }
    damaged = false;
    // A write clears the set-id bits, which only the owner may set again.
    if (mode & 0o6000) await file.chmod(mode).catch(() => {});
  } catch (error) {
    if (!damaged) throw error;
    throw new PathProblem(`was only partly written (${codeOf(error)}). Its old content is in ${backup.shown}.`);
  } finally {
    await backup.handle.close();
    if (!damaged) await rm(backup.path);
  }
}

interface Backup {
  handle: FileHandle;
  path: string;
  shown: string;
}

async function backUp(entry: string, file: FileHandle): Promise<Backup> {
  const name = spareName(entry, 'old');
  const backUpIn = async (folder: string, shown: string): Promise<Backup> => {
    // Half a copy must never be taken for the old content.
    const draft = join(folder, spareName(entry, 'new'));
    const handle = await open(draft, 'wx+', 0o600);
    try {
      await overwrite(handle, contentOf(file));
      await rename(draft, join(folder, name));
      return { handle, path: join(folder, name), shown };
    } catch (error) {
      await handle.close();
      await rm(draft);
      throw error;
    }
  };
  try {
    return await backUpIn(dirname(entry), `${name}, beside it`);
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error))) throw error;
    return backUpIn(tmpdir(), join(tmpdir(), name));
  }
}

async function* contentOf(handle: FileHandle): AsyncGenerator<Uint8Array> {
  for (let position = 0; ; ) {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.allocUnsafe(256 * 1024), position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** Writes over the old bytes before it cuts them off, so that putting them back needs no new space. */
async function overwrite(handle: FileHandle, chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
  let position = 0;
  for await (const chunk of chunks) {
    await writeAll(handle, chunk, position);
    position += chunk.length;
  }
  await handle.truncate(position);
  await handle.sync();
}

/** Writes `bytes` in as few system calls as it can, at `position` or else where the file stands. */
export async function writeAll(handle: FileHandle, bytes: Uint8Array, position?: number): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    const at = position === undefined ? null : position + done;
    done += (await handle.write(bytes, done, bytes.length - done, at)).bytesWritten;
  }
}

function undefinedIfMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}
