// Finds lines by their bytes, so that what is skipped is neither decoded nor kept.

import { bytesAt, CHUNK_BYTES, chunksOf, type OpenFile } from '../../../system/disk/open-file.js';
import { PathProblem } from '../../../system/paths/path-problem.js';

/** The last `tail` lines, or else `limit` lines from line `offset`. A 0 counts as left out. */
export interface LineRange {
  tail?: number | undefined;
  offset?: number | undefined;
  limit?: number | undefined;
}

interface Lines {
  file: OpenFile;
  /** A line feed in the file's encoding. */
  newline: Buffer;
  signal: AbortSignal;
}

export async function bytesOfLines(lines: Lines, range: LineRange): Promise<{ start: number; end: number }> {
  const { tail, offset = 0, limit } = range;
  // A file that the system generates as it is read, as in /proc, reports no size.
  const size = lines.file.stats.size || Number.POSITIVE_INFINITY;
  if (tail) return { start: await startOfLast(lines, tail), end: size };
  let start = 0;
  if (offset > 1) {
    const skipped = await skip(lines, 0, offset - 1);
    if (skipped.count < offset - 1 || skipped.position === size) {
      throw new PathProblem(`has ${skipped.count} lines, so offset ${offset} is past its end. Use a smaller offset.`);
    }
    start = skipped.position;
  }
  return { start, end: limit ? (await skip(lines, start, limit)).position : size };
}

/** Skips up to `wanted` lines from `start`, and returns how many there were and where they end. */
async function skip(lines: Lines, start: number, wanted: number): Promise<{ position: number; count: number }> {
  const { file, newline, signal } = lines;
  let count = 0;
  let lineStart = start;
  let position = start;
  for await (const chunk of chunksOf(file.handle, start, Number.POSITIVE_INFINITY, signal)) {
    for (const end of lineEnds(chunk, newline)) {
      lineStart = position + end;
      if (++count === wanted) return { position: lineStart, count };
    }
    position += chunk.length;
  }
  return { position, count: position > lineStart ? count + 1 : count };
}

async function startOfLast({ file, newline, signal }: Lines, wanted: number): Promise<number> {
  const { size } = file.stats;
  let missing = wanted;
  for (let start = size - (size % CHUNK_BYTES); start >= 0; start -= CHUNK_BYTES) {
    signal.throwIfAborted();
    const chunk = await bytesAt(file.handle, start, Math.min(CHUNK_BYTES, size - start));
    const lineStarts = lineEnds(chunk, newline).filter((end) => start + end < size);
    const found = lineStarts.at(-missing);
    if (found !== undefined) return start + found;
    missing -= lineStarts.length;
  }
  return 0;
}

/** Finds the position after each line feed. In UTF-16 the same bytes at an odd position are parts of other characters. */
function lineEnds(chunk: Buffer, newline: Buffer): number[] {
  const ends: number[] = [];
  // Searching for a number is several times faster than for a buffer.
  const sought = newline.length === 1 ? newline.readUInt8() : newline;
  for (let at = chunk.indexOf(sought); at >= 0; at = chunk.indexOf(sought, at + 1)) {
    if (at % newline.length === 0) ends.push(at + newline.length);
  }
  return ends;
}
