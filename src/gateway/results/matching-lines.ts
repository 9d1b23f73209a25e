import { setImmediate as letOthersRun } from 'node:timers/promises';
import { messageOf, ToolError } from '../../core/errors.js';
import type { LongText } from '../../core/result.js';
import { boundedMatcher } from '../../system/bounded-match.js';

const CHUNK_CHARS = 1 << 18;

interface Search {
  offset: number;
  limit: number;
  signal: AbortSignal;
}

/** The lines that match, up to `limit` characters of them, and where to go on if that was not all. */
export async function matchingLines(
  text: LongText,
  pattern: string,
  { offset, limit, signal }: Search,
): Promise<{ lines: string[]; resumeAt?: number }> {
  const expression = compile(pattern);
  const matchesOf = boundedMatcher((line) => expression.test(line), 'avoid repeats inside repeats, and a leading ".*"');
  const lines: string[] = [];
  let room = limit;
  for (let position = offset, chunk = chunkAt(text, position); chunk !== ''; chunk = chunkAt(text, position)) {
    const candidates = chunk.split(/(?<=\n)/);
    const bare = candidates.map((line) => line.replace(/\r?\n$/, ''));
    const matches = matchesOf(bare);
    for (const [index, line] of bare.entries()) {
      if (matches[index]) {
        if (line.length > room && lines.length > 0) return { lines, resumeAt: position };
        lines.push(
          line.length > limit ? `${line.slice(0, limit)} [This line starts at offset ${position}, and goes on.]` : line,
        );
        room -= line.length + 1;
      }
      position += candidates[index]?.length ?? 0;
    }
    await letOthersRun(undefined, { signal });
  }
  return { lines };
}

/** Whole lines, unless one line is longer than a chunk. */
function chunkAt(text: LongText, position: number): string {
  const chunk = text.read(position, CHUNK_CHARS);
  return chunk.slice(0, chunk.lastIndexOf('\n') + 1 || chunk.length);
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw new ToolError(
      `pattern: ${messageOf(error)}. Put a backslash before any of ( ) [ ] { } * + ? that is meant literally.`,
      'invalid',
    );
  }
}
