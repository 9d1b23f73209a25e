// Copies a file, a link or a folder. No link is followed.
import { constants, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { writeAll } from '../../../system/atomic-write.js';
import { copyAttributes } from '../../../system/attributes.js';
import { within } from '../../../system/disk/entry.js';
import { chunksOf, type OpenFile, withFile } from '../../../system/disk/open-file.js';
import { inSubfolder } from '../../../system/disk/pin.js';
import { PathProblem } from '../../../system/paths/path-problem.js';

const BLOCK = Buffer.alloc(4096);
const STAT_BLOCK_BYTES = 512;
const SET_ID_BITS = 0o6000;

/** One copy. It keeps permissions, attributes and holes. An exact one also keeps owners, times and hard links. */
export class Copy {
  /** What the new place could not keep. */
  readonly lost = new Set<string>();
  readonly #firstNames = new Map<string, { path: Buffer; inode: number }>();

  constructor(
    private readonly isExact: boolean,
    private readonly signal: AbortSignal,
  ) {}

  /** `lasting` is a path to `to` that still holds when the folders on the way are no longer pinned. */
  async entry(from: Buffer, to: Buffer, lasting = to): Promise<void> {
    this.signal.throwIfAborted();
    const stats = await fs.lstat(from);
    if (stats.isSymbolicLink()) return this.#link(from, to, stats);
    if (stats.isDirectory()) return this.#folder(from, to, lasting, stats);
    if (!this.isExact || stats.nlink === 1) return this.#file(from, to);
    const key = `${stats.dev} ${stats.ino}`;
    if (await this.#linkedToFirst(key, to)) return;
    await this.#file(from, to);
    this.#firstNames.set(key, { path: lasting, inode: (await fs.lstat(to)).ino });
  }

  async #linkedToFirst(key: string, to: Buffer): Promise<boolean> {
    const first = this.#firstNames.get(key);
    if (!first || !(await this.#keep('hard links', fs.link(first.path, to)))) return false;
    if ((await fs.lstat(to)).ino === first.inode) return true;
    throw new PathProblem('was changed by another program meanwhile. Try again.');
  }

  async #link(from: Buffer, to: Buffer, stats: Stats): Promise<void> {
    await fs.symlink(await fs.readlink(from, 'buffer'), to);
    if (!this.isExact) return;
    await this.#keep('owners', fs.lchown(to, stats.uid, stats.gid));
    await this.#keep('times', fs.lutimes(to, ...timesOf(stats)));
  }

  async #folder(from: Buffer, to: Buffer, lasting: Buffer, stats: Stats): Promise<void> {
    await fs.mkdir(to, 0o700);
    await inSubfolder(from, (source) =>
      inSubfolder(to, async (copied) => {
        for (const name of await fs.readdir(source, 'buffer')) {
          await this.entry(within(source, name), within(copied, name), within(lasting, name));
        }
        const handle = await fs.open(copied, constants.O_RDONLY | constants.O_DIRECTORY);
        await this.#finish(`${source}/.`, `${copied}/.`, handle, stats).finally(() => handle.close());
      }),
    );
  }

  #file(from: Buffer, to: Buffer): Promise<void> {
    return withFile(from, constants.O_RDONLY, async (file) => {
      const copied = await fs.open(to, 'wx', 0o600);
      try {
        await copyBytes(file, copied, this.signal);
        await this.#finish(String(from), String(to), copied, file.stats);
        // The original is about to be deleted, and a remote disk may only now say that it is full.
        if (this.isExact) await copied.sync();
      } finally {
        await copied.close();
      }
    });
  }

  /** The owner is set first, since a change of owner clears the set-id bits and capabilities. */
  async #finish(from: string, to: string, copied: fs.FileHandle, stats: Stats): Promise<void> {
    const hasOwner = this.isExact && (await this.#keep('owners', copied.chown(stats.uid, stats.gid)));
    const isWanted = (name: string): boolean => this.isExact || !/^(security|trusted)\./.test(name);
    for (const name of await copyAttributes(from, to, isWanted)) this.lost.add(`the attribute ${name}`);
    // A set-id program must not come to run as another user.
    const exactBits = hasOwner || stats.isDirectory() ? 0o7777 : 0o7777 & ~SET_ID_BITS;
    await this.#keep('permissions', copied.chmod(stats.mode & (this.isExact ? exactBits : 0o777)));
    if (this.isExact) await this.#keep('times', copied.utimes(...timesOf(stats)));
  }

  async #keep(what: string, attempt: Promise<void>): Promise<boolean> {
    try {
      await attempt;
      return true;
    } catch {
      this.lost.add(what);
      return false;
    }
  }
}

/** Node.js takes a negative number for the present, but a negative string for a time before 1970. */
const timesOf = ({ atimeMs, mtimeMs }: Stats): [string, string] => [String(atimeMs / 1000), String(mtimeMs / 1000)];

async function copyBytes({ handle, stats }: OpenFile, copied: fs.FileHandle, signal: AbortSignal): Promise<void> {
  const hasHoles = stats.blocks * STAT_BLOCK_BYTES < stats.size;
  let position = 0;
  for await (const chunk of chunksOf(handle, 0, Infinity, signal)) {
    const stretches = hasHoles ? dataIn(chunk) : [{ start: 0, end: chunk.length }];
    for (const { start, end } of stretches) await writeAll(copied, chunk.subarray(start, end), position + start);
    position += chunk.length;
  }
  if (hasHoles) await copied.truncate(position);
}

/** Finds the runs of blocks that are not all zeros. */
function dataIn(chunk: Buffer): { start: number; end: number }[] {
  const stretches: { start: number; end: number }[] = [];
  for (let start = 0; start < chunk.length; start += BLOCK.length) {
    const end = Math.min(start + BLOCK.length, chunk.length);
    if (chunk.compare(BLOCK, 0, end - start, start, end) === 0) continue;
    const last = stretches.at(-1);
    if (last?.end === start) last.end = end;
    else stretches.push({ start, end });
  }
  return stretches;
}
