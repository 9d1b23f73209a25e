import { constants } from 'node:fs';
import { chunksOf, withFileAt } from '../../../system/disk/open-file.js';
import type { Spool } from '../../../system/spool.js';
import { createDecoder } from './decoder.js';
import { encode, encodingOf } from './encoding.js';
import { bytesOfLines, type LineRange } from './line-range.js';

export interface ReadOptions extends LineRange {
  encoding?: string | undefined;
  /** The heading is written before the text, once the file has proved readable. */
  heading?: string;
  signal: AbortSignal;
}

const LONGEST_LINE_END = '\r\n'.length;

/**
 * Writes the text of the file at a real path to `output`, until that is full. A range of lines comes without its
 * last line end. Returns a note on bytes that did not decode, or an empty string.
 */
export function readText(path: string, output: Spool, options: ReadOptions): Promise<string> {
  const { tail, offset, limit, heading = '', signal } = options;
  return withFileAt(path, constants.O_RDONLY, async (file) => {
    const encoding = await encodingOf(file.handle, options.encoding);
    const { start, end } = await bytesOfLines({ file, newline: encode('\n', encoding), signal }, options);
    const decoder = await createDecoder(encoding, start === 0);
    signal.throwIfAborted();
    output.write(heading);
    let ending = '';
    for await (const chunk of chunksOf(file.handle, start, end, signal)) {
      const text = ending + decoder.decode(chunk);
      ending = text.slice(-LONGEST_LINE_END);
      if (!output.write(text.slice(0, -LONGEST_LINE_END))) break;
    }
    if (!output.overflowed) ending += decoder.decode();
    output.write(tail || offset || limit ? ending.replace(/\r?\n$/, '') : ending);
    return decoder.note(tail ? undefined : offset || 1);
  });
}
