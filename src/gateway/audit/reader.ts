import { type FileHandle, open } from 'node:fs/promises';
import type { AuditSettings } from '../../config/settings.js';
import { codeOf } from '../../core/errors.js';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import { lineReader } from '../../system/line-reader.js';
import { auditFiles } from './log.js';

const CHUNK_BYTES = 1 << 18;
const LONGEST_LINE = 1 << 20;

/** Reads the audit log on from where it last stopped, across rotations. */
export class AuditReader {
  /** The file that is being read, by its inode, which a rotation keeps. */
  #place: { inode: number; offset: number } | undefined;

  /** Begins `backBytes` before the end. */
  constructor(
    private readonly settings: AuditSettings,
    private readonly backBytes = Infinity,
  ) {}

  /** The lines that have come since the last time, oldest first. One that is damaged is passed over. */
  async *read(): AsyncGenerator<JsonObject> {
    const handles = await Promise.all(auditFiles(this.settings).map((file) => open(file).catch(absentAsUndefined)));
    try {
      const files = await Promise.all(
        handles.toReversed().flatMap((handle) => (handle ? handle.stat().then((stats) => ({ handle, stats })) : [])),
      );
      const known = files.findIndex(({ stats }) => stats.ino === this.#place?.inode);
      let skip = this.#place ? 0 : Math.max(0, files.reduce((sum, { stats }) => sum + stats.size, 0) - this.backBytes);
      for (const { handle, stats } of files.slice(Math.max(0, known))) {
        const offset =
          stats.ino === this.#place?.inode && this.#place.offset <= stats.size
            ? this.#place.offset
            : Math.min(skip, stats.size);
        skip = Math.max(0, skip - stats.size);
        this.#place = { inode: stats.ino, offset };
        yield* linesFrom(handle, this.#place);
      }
      this.#place ??= { inode: -1, offset: 0 };
    } finally {
      await Promise.all(handles.map((handle) => handle?.close()));
    }
  }
}

/** Moves `place` past each whole line. */
async function* linesFrom(handle: FileHandle, place: { offset: number }): AsyncGenerator<JsonObject> {
  const found: JsonObject[] = [];
  const take = lineReader(LONGEST_LINE, {
    line(bytes) {
      const entry = parseJsonObject(String(bytes));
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
  return codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error);
}
