import { type FileHandle, open } from 'node:fs/promises';
import type { AuditSettings } from '../../config/settings.js';
import { codeOf } from '../../core/errors.js';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import { lineReader } from '../../system/line-reader.js';
import { auditFiles } from './files.js';

const CHUNK_BYTES = 1 << 18;
const LONGEST_LINE = 1 << 20;
/** Enough of the first line to hold its time. */
const HEAD_BYTES = 40;
const LINE_START = '{"v":1,"time":"';

interface OpenFile {
  handle: FileHandle;
  size: number;
  /** A rotation keeps the inode, but a new file may get that of a deleted one, so its start counts too. */
  identity: string;
}

/** Reads the audit log on from where it last stopped, across rotations. */
export class AuditReader {
  /** How far each file has been read. One that was just rotated may still get another process's lines. */
  #places: Map<string, { offset: number }> | undefined;

  /** Begins `backBytes` before the end. */
  constructor(
    private readonly settings: AuditSettings,
    private readonly backBytes = Infinity,
  ) {}

  /** The lines that have come since the last time, oldest first. One that is damaged is passed over. */
  async *read(): AsyncGenerator<JsonObject> {
    const files: OpenFile[] = [];
    try {
      // Rotation moves a file to a later name, so in this order it may be met twice, but is not missed.
      for (const path of auditFiles(this.settings)) {
        const handle = await open(path).catch(absentAsUndefined);
        if (handle) files.unshift(await described(handle));
      }
      const places = this.#placesIn(files);
      for (const { handle, size, identity } of files) {
        const place = places.get(identity);
        if (place && place.offset < size) yield* linesFrom(handle, place);
      }
    } finally {
      await Promise.all(files.map(({ handle }) => handle.close()));
    }
  }

  #placesIn(files: readonly OpenFile[]): Map<string, { offset: number }> {
    const known = this.#places;
    let skip = known ? 0 : Math.max(0, files.reduce((sum, { size }) => sum + size, 0) - this.backBytes);
    this.#places = new Map();
    for (const { identity, size } of files) {
      if (this.#places.has(identity)) continue;
      this.#places.set(identity, known?.get(identity) ?? { offset: Math.min(skip, size) });
      skip = Math.max(0, skip - size);
    }
    return this.#places;
  }
}

async function described(handle: FileHandle): Promise<OpenFile> {
  try {
    const { ino, size } = await handle.stat();
    const { buffer } = await handle.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    return { handle, size, identity: `${ino} ${buffer.toString('latin1')}` };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** Moves `place` past each whole line. */
async function* linesFrom(handle: FileHandle, place: { offset: number }): AsyncGenerator<JsonObject> {
  const found: JsonObject[] = [];
  const take = lineReader(LONGEST_LINE, {
    line(bytes) {
      const line = String(bytes);
      // A line may have been appended to one that was torn.
      const entry = parseJsonObject(line) ?? parseJsonObject(line.slice(Math.max(0, line.lastIndexOf(LINE_START))));
      if (entry) found.push(entry);
    },
    overlong: () => {},
  });
  for (let position = place.offset; ; ) {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    const chunk = buffer.subarray(0, bytesRead);
    take(chunk);
    if (chunk.includes('\n')) place.offset = position + chunk.lastIndexOf('\n') + 1;
    position += bytesRead;
    yield* found.splice(0);
  }
}

function absentAsUndefined(error: unknown): Promise<undefined> | undefined {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? undefined : Promise.reject(error);
}
