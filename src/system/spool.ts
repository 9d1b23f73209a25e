import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../core/errors.js';
import type { LongText } from '../core/result.js';

const MEMORY_CHARS = 1 << 20;
export const MAX_SPOOL_CHARS = 64 << 20;

/**
 * Collects text in bounded memory: the start stays in memory and the rest goes to a nameless temporary file.
 * The file is UTF-16, so an offset in characters needs no index. Returning a spool from a tool hands it to the
 * gateway; otherwise its maker disposes of it.
 */
export class Spool implements LongText {
  length = 0;
  overflowed = false;
  #head = '';
  #file: number | undefined;

  /** Returns false once no more is kept, so that a writer which can stop does. */
  write(text: string): boolean {
    if (this.overflowed) return false;
    const kept = text.slice(0, MAX_SPOOL_CHARS - this.length);
    const inMemory = kept.slice(0, MEMORY_CHARS - this.#head.length);
    this.#head += inMemory;
    this.length += inMemory.length;
    this.overflowed = !this.#spill(kept.slice(inMemory.length)) || kept.length < text.length;
    return !this.overflowed;
  }

  read(offset: number, count: number): string {
    const end = Math.min(offset + count, this.length);
    const head = this.#head.slice(offset, end);
    const start = Math.max(offset, MEMORY_CHARS);
    if (this.#file === undefined || end <= start) return head;
    const bytes = Buffer.allocUnsafe((end - start) * 2);
    const read = readSync(this.#file, bytes, 0, bytes.length, (start - MEMORY_CHARS) * 2);
    return head + bytes.toString('utf16le', 0, read);
  }

  dispose(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #spill(text: string): boolean {
    if (text === '') return true;
    try {
      this.#file ??= openNameless();
      writeFileSync(this.#file, text, 'utf16le');
      this.length += text.length;
      return true;
    } catch (error) {
      // A full or read-only disk ends the text early, and the reader is told so.
      if (codeOf(error) === undefined) throw error;
      return false;
    }
  }
}

/** Runs `task` with a new spool, which is disposed of if the task fails. */
export async function spooling<T>(task: (spool: Spool) => Promise<T>): Promise<T> {
  const spool = new Spool();
  try {
    return await task(spool);
  } catch (error) {
    spool.dispose();
    throw error;
  }
}

function openNameless(): number {
  const path = join(tmpdir(), `toolpier-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}
