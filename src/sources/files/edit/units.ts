import { isUtf8 } from 'node:buffer';
import { PathProblem } from '../../../system/paths/path-problem.js';
import { encode, encodings } from '../text/encoding.js';

/** Converts a file's bytes to a string of code units and back without loss, whether or not they are valid text. */
export interface Units {
  read(bytes: Buffer): string;
  write(units: string): Uint8Array;
  fromText(text: string): string;
  /** Decodes units for display. `damaged` says that some bytes did not decode. */
  toText(units: string): { text: string; damaged: boolean };
  /** The mark is not part of the first line. */
  byteOrderMark: string;
}

/** One unit is one byte. No character's bytes can be found inside another's. */
const UTF8: Units = {
  read: (bytes) => bytes.toString('latin1'),
  write: (units) => Buffer.from(units, 'latin1'),
  fromText: (text) => Buffer.from(text).toString('latin1'),
  toText(units) {
    const bytes = Buffer.from(units, 'latin1');
    return { text: bytes.toString(), damaged: !isUtf8(bytes) };
  },
  byteOrderMark: '\xef\xbb\xbf',
};

export async function unitsOf(encoding: string): Promise<Units> {
  if (encoding === 'utf-8') return UTF8;
  const { read, write } = await codecOf(encoding);
  const lossless = (bytes: Buffer): string => {
    const units = read(bytes);
    if (bytes.equals(write(units))) return units;
    throw new Error('The bytes do not survive decoding.');
  };
  return {
    read: (bytes) =>
      orThrow(() => lossless(bytes), `is not all valid ${encoding}. Leave encoding out, or give the right one.`),
    write: (units) => orThrow(() => write(units), `is in ${encoding}, which lacks a character of newText. Remove it.`),
    fromText: (text) => text,
    toText: (units) => ({ text: units.replace(/\p{Surrogate}/gu, '\uFFFD'), damaged: /\p{Surrogate}/u.test(units) }),
    byteOrderMark: '\uFEFF',
  };
}

async function codecOf(encoding: string): Promise<Pick<Units, 'read' | 'write'>> {
  if (encoding.startsWith('utf-16')) {
    const read = (bytes: Buffer) => (encoding === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
    return { read, write: (units) => encode(units, encoding) };
  }
  const { TextDecoder } = await encodings();
  const isMultibyte = /^(big5|euc-|gb|iso-2022|shift_jis)/.test(encoding);
  const write = isMultibyte
    ? (await import('@exodus/bytes/multi-byte.js')).createMultibyteEncoder(encoding)
    : (await import('@exodus/bytes/single-byte.js')).createSinglebyteEncoder(encoding);
  return { read: (bytes) => new TextDecoder(encoding, { fatal: true }).decode(bytes), write };
}

function orThrow<T>(task: () => T, problem: string): T {
  try {
    return task();
  } catch {
    throw new PathProblem(problem);
  }
}
