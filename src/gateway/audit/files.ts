// The audit log's files, which other toolpier processes append to and rotate as well. All of this is synchronous,
// since it also runs at exit.
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmdirSync,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { AuditSettings } from '../../config/settings.js';
import { codeOf } from '../../core/errors.js';
import { sleepSync } from '../../system/sleep-sync.js';

const LINE_BREAK = 0x0a;
/** A rotation takes milliseconds, so a lock of this age was left by a process that was killed. */
const STALE_LOCK_MS = 30_000;
const OTHER_WRITER_MS = 20;

/** The file, then those that it was rotated to, the newest first. */
export function auditFiles({ file, keep }: AuditSettings): string[] {
  return [file, ...Array.from({ length: keep }, (_, at) => `${file}.${at + 1}`)];
}

/** Appends in one write, which no other process's can split. Returns how many lines are whole in the file. */
export function appendLines(file: string, lines: readonly string[]): { count: number; error?: unknown } {
  let start = '';
  let written = 0;
  try {
    if (!existsSync(file)) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if (endsInTornLine(file)) start = '\n';
    const bytes = Buffer.from(`${start}${lines.join('\n')}\n`);
    const fd = openSync(file, 'a', 0o600);
    try {
      while (written < bytes.length) written += writeSync(fd, bytes, written);
    } finally {
      closeSync(fd);
    }
    return { count: lines.length };
  } catch (error) {
    return { count: wholeLinesIn(written - start.length, lines), error };
  }
}

/** A line that lacks only its line break is whole, since the next write adds that. */
function wholeLinesIn(bytes: number, lines: readonly string[]): number {
  let end = -1;
  return lines.filter((line) => {
    end += 1 + Buffer.byteLength(line);
    return end <= bytes;
  }).length;
}

/** A full disk or a crash leaves half a line, which would swallow the next. */
function endsInTornLine(file: string): boolean {
  const size = sizeIfUnfinished(file);
  if (size === undefined) return false;
  // Another process may be in the middle of a write.
  sleepSync(OTHER_WRITER_MS);
  return sizeIfUnfinished(file) === size;
}

function sizeIfUnfinished(file: string): number | undefined {
  let fd: number | undefined;
  try {
    if (!statSync(file).isFile()) return undefined;
    fd = openSync(file, 'r');
    const { size } = fstatSync(fd);
    const last = Buffer.alloc(1);
    return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== LINE_BREAK ? size : undefined;
  } catch {
    // A log that is missing, or that may only be written, is simply appended to.
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Rotates if `bytes` more would not fit. While another process rotates, nobody waits: a line is safe in either file. */
export function rotateIfFull(settings: AuditSettings, bytes: number): void {
  const isFull = (): boolean => {
    const stats = existsSync(settings.file) ? statSync(settings.file, { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() === true && stats.size > 0 && stats.size + bytes > settings.maxBytes;
  };
  const lock = `${settings.file}.rotating`;
  if (!isFull() || !tryLock(lock)) return;
  try {
    // Another process may have rotated just before the lock was taken.
    if (isFull()) shift(auditFiles(settings));
  } finally {
    unlock(lock);
  }
}

/** Only the files before the first gap move, so a rotation that broke off costs no further old file. */
function shift(files: readonly string[]): void {
  const gap = files.findIndex((file) => !existsSync(file));
  for (let at = gap === -1 ? files.length - 1 : gap; at > 0; at--) renameSync(files[at - 1] ?? '', files[at] ?? '');
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    const stats = statSync(lock, { throwIfNoEntry: false });
    if (stats && Math.abs(Date.now() - stats.mtimeMs) > STALE_LOCK_MS) unlock(lock);
    return false;
  }
}

function unlock(lock: string): void {
  try {
    rmdirSync(lock);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}
