import { type FileHandle, open } from 'node:fs/promises';
import type { AuditSettings } from '../../config/settings.js';
import { codeOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { type AuditLine, FileCursor } from './file-cursor.js';
import { auditFiles } from './files.js';

/** Enough of the first line to hold its time. */
const HEAD_BYTES = 40;

interface OpenFile {
  handle: FileHandle;
  size: number;
  /** A rotation keeps the inode, but a new file may get that of a deleted one, so its start counts too. */
  identity: string;
}

/** Reads the audit log on from where it last stopped, across rotations. */
export class AuditReader {
  /** Whether a file whose lines were read has since left the log. */
  hasLostFile = false;
  /** One for each file, since one that was just rotated may still get another process's lines. */
  #cursors: Map<string, FileCursor> | undefined;

  /** Begins `backBytes` before the end. */
  constructor(
    private readonly settings: AuditSettings,
    private readonly backBytes = Infinity,
  ) {}

  /** How many lines were passed over, because they could not be read. */
  get damaged(): number {
    return [...(this.#cursors?.values() ?? [])].reduce((sum, { damaged }) => sum + damaged, 0);
  }

  /** The entries that have come since the last time, oldest first. */
  async *read(): AsyncGenerator<JsonObject> {
    for await (const lines of this.batches()) for (const { entry } of lines) yield entry;
  }

  /** The same in batches. A reader that is left after any of them goes on with the next. */
  async *batches(): AsyncGenerator<AuditLine[]> {
    const files: OpenFile[] = [];
    try {
      // Rotation moves a file to a later name, so in this order it may be met twice, but is not missed.
      for (const path of auditFiles(this.settings)) {
        const handle = await open(path).catch(absentAsUndefined);
        if (handle) files.unshift(await described(handle));
      }
      const cursors = this.#cursorsIn(files);
      for (const { handle, size, identity } of files) yield* cursors.get(identity)?.readOn(handle, size) ?? [];
    } finally {
      await Promise.all(files.map(({ handle }) => handle.close()));
    }
  }

  #cursorsIn(files: readonly OpenFile[]): Map<string, FileCursor> {
    const known = this.#cursors;
    let skip = known ? 0 : Math.max(0, files.reduce((sum, { size }) => sum + size, 0) - this.backBytes);
    const cursors = new Map<string, FileCursor>();
    for (const { identity, size } of files) {
      if (cursors.has(identity)) continue;
      cursors.set(identity, known?.get(identity) ?? new FileCursor(identity, Math.min(skip, size)));
      skip = Math.max(0, skip - size);
    }
    for (const [identity, { hasRead }] of known ?? []) if (hasRead && !cursors.has(identity)) this.hasLostFile = true;
    this.#cursors = cursors;
    return cursors;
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

function absentAsUndefined(error: unknown): Promise<undefined> | undefined {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? undefined : Promise.reject(error);
}
