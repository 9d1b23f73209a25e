import { constants, fstatSync, type PathLike, readSync, type Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { PathProblem } from '../paths/path-problem.js';
import { statsOf } from './entry.js';
import { atEntry } from './pin.js';
import { isAllLocal } from './remote.js';

export interface OpenFile {
  readonly handle: FileHandle;
  /** These describe the file as it was when it was opened. */
  readonly stats: Stats;
}

// With these flags, opening does no harm if a link, a pipe or a terminal takes the file's place after the check.
const SAFE_OPEN_FLAGS = constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;
export const CHUNK_BYTES = 256 * 1024;
const SMALL_READ_BYTES = 32 * 1024;

/** Runs `task` with the regular file at `entry`, a path from `atEntry`. Anything else is refused unopened. */
export async function withFile<T>(entry: PathLike, flags: number, task: (file: OpenFile) => Promise<T>): Promise<T> {
  const seen = await statsOf(entry);
  if (seen) checkRegular(seen);
  const handle = await open(entry, flags | SAFE_OPEN_FLAGS);
  try {
    const stats = isAllLocal() ? fstatSync(handle.fd) : await handle.stat();
    checkRegular(stats);
    return await task({ handle, stats });
  } finally {
    // Closing can report an error only after a write, so a read does not wait for it.
    if (flags === constants.O_RDONLY) handle.close().catch(() => {});
    else await handle.close();
  }
}

/** Pins the folder of a real path, then runs `task` with the file there and its entry. */
export function withFileAt<T>(path: string, flags: number, task: (file: OpenFile, entry: string) => Promise<T>) {
  return atEntry(path, (entry) => withFile(entry, flags, (file) => task(file, entry)));
}

/** Reads the bytes from `start` up to `end` or the end of the file, a chunk at a time. */
export async function* chunksOf(
  handle: FileHandle,
  start: number,
  end: number,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  for (let position = start; position < end; ) {
    const chunk = await bytesAt(handle, position, Math.min(CHUNK_BYTES, end - position));
    signal?.throwIfAborted();
    if (chunk.length === 0) return;
    position += chunk.length;
    yield chunk;
  }
}

export function readWhole({ handle, stats }: OpenFile, maxBytes: number, fix: string): Promise<Buffer> {
  if (stats.size <= maxBytes) return handle.readFile();
  throw new PathProblem(`has ${stats.size} bytes, over this tool's limit of ${maxBytes >> 20} MiB. ${fix}`);
}

export async function bytesAt(handle: FileHandle, position: number, count: number): Promise<Buffer> {
  const buffer = Buffer.allocUnsafe(count);
  // A turn in the thread pool takes longer than reading a small file.
  if (count <= SMALL_READ_BYTES && isAllLocal())
    return buffer.subarray(0, readSync(handle.fd, buffer, 0, count, position));
  return buffer.subarray(0, (await handle.read(buffer, 0, count, position)).bytesRead);
}

function checkRegular(stats: Stats): void {
  if (stats.isFile()) return;
  if (stats.isDirectory()) throw new PathProblem('is a folder. Name a file; list_directory shows those in it.');
  throw new PathProblem(`is a ${specialKindOf(stats)}. Only regular files can be read and written.`);
}

function specialKindOf(stats: Stats): string {
  if (stats.isFIFO()) return 'named pipe';
  if (stats.isSocket()) return 'socket';
  return stats.isSymbolicLink() ? 'link' : 'device';
}
