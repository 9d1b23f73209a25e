import type { FileHandle } from 'node:fs/promises';
import { ToolError } from '../../../core/errors.js';
import { bytesAt } from '../../../system/disk/open-file.js';

const LONGEST_MARK = 3;

let loading: Promise<typeof import('@exodus/bytes/encoding.js')> | undefined;

/** Loads the WHATWG Encoding Standard. The tables are large, so a start does not load them. */
export function encodings() {
  loading ??= import('@exodus/bytes/encoding.js');
  return loading;
}

/** Returns the standard name of a file's encoding, from its byte order mark or else from `label`. */
export async function encodingOf(handle: FileHandle, label = 'utf-8'): Promise<string> {
  const { getBOMEncoding, normalizeEncoding } = await encodings();
  const asked = normalizeEncoding(label);
  if (asked === null || asked === 'replacement') {
    const fix = 'Use a WHATWG label, such as utf-8, utf-16le, windows-1252, shift_jis or gbk.';
    throw new ToolError(`There is no encoding ${JSON.stringify(label)}. ${fix}`, 'invalid');
  }
  return getBOMEncoding(await bytesAt(handle, 0, LONGEST_MARK)) ?? asked;
}

/** Encodes `text` as UTF-16 if that is the encoding, else as UTF-8. */
export function encode(text: string, encoding: string): Buffer {
  if (encoding === 'utf-16be') return Buffer.from(text, 'utf16le').swap16();
  return Buffer.from(text, encoding === 'utf-16le' ? 'utf16le' : 'utf8');
}
