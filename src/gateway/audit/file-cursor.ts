import type { FileHandle } from 'node:fs/promises';
import { type JsonObject, parseJsonObject } from '../../core/json.js';
import { digestOf } from '../../system/digest.js';
import { lineReader } from '../../system/line-reader.js';

const CHUNK_BYTES = 1 << 18;
const LONGEST_LINE = 1 << 20;
const LINE_START = '{"v":1,"time":"';
const LINE_BREAK = Buffer.from('\n');

export interface AuditLine {
  entry: JsonObject;
  /** Names the file, whatever it is rotated to. */
  file: string;
  /** Which of that file's entries it is. */
  number: number;
}

/** How far one file of the audit log has been read. */
export class FileCursor {
  readonly #file: string;
  /** Where the first line begins that has not been read. */
  #offset: number;
  /** The file's size when its end was last reached. */
  #end = 0;
  #entries = 0;
  #damaged = 0;
  /** Half a line is damage for now, but is read again when the file grows: its writer may not have finished. */
  #endsInHalfLine = false;

  constructor(identity: string, offset: number) {
    this.#file = digestOf(identity).slice(0, 8);
    this.#offset = offset;
  }

  get damaged(): number {
    return this.#damaged + Number(this.#endsInHalfLine);
  }

  get hasRead(): boolean {
    return this.#entries > 0;
  }

  async *readOn(handle: FileHandle, size: number): AsyncGenerator<AuditLine[]> {
    if (size <= this.#end) return;
    const found: AuditLine[] = [];
    let damaged = 0;
    const take = lineReader(LONGEST_LINE, {
      line: (bytes) => {
        const { entry, isDamaged } = parsed(String(bytes).trim());
        if (entry) found.push({ entry, file: this.#file, number: ++this.#entries });
        if (isDamaged) damaged++;
      },
      overlong: () => damaged++,
    });
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let position = this.#offset;
    while (position < size) {
      const { bytesRead } = await handle.read(buffer, 0, Math.min(CHUNK_BYTES, size - position), position);
      if (bytesRead === 0) break;
      const chunk = buffer.subarray(0, bytesRead);
      take(chunk);
      if (chunk.includes(LINE_BREAK)) this.#offset = position + chunk.lastIndexOf(LINE_BREAK) + 1;
      position += bytesRead;
      this.#damaged += damaged;
      damaged = 0;
      yield found.splice(0);
    }
    // A last line that lacks only its line break is whole.
    take(LINE_BREAK);
    this.#end = position;
    this.#endsInHalfLine = found.length === 0 && damaged > 0;
    if (this.#endsInHalfLine) return;
    this.#offset = position;
    this.#damaged += damaged;
    yield found;
  }
}

function parsed(line: string): { entry?: JsonObject | undefined; isDamaged: boolean } {
  if (line === '') return { isDamaged: false };
  const entry = parseJsonObject(line);
  if (entry) return { entry, isDamaged: false };
  // A line may have been appended to one that was torn.
  return { entry: parseJsonObject(line.slice(Math.max(0, line.lastIndexOf(LINE_START)))), isDamaged: true };
}
