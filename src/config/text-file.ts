import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../core/errors.js';

const MAX_FILE_MIB = 16;

/** The text of a file that configures toolpier, without its byte order mark. */
export function readTextFile(path: string): string {
  const bytes = readFileBytes(path);
  return explainingErrors(path, () => new TextDecoder('utf-8', { fatal: true }).decode(bytes));
}

export function readFileBytes(path: string): Buffer {
  return explainingErrors(path, () => {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file.');
    if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than the limit of ${MAX_FILE_MIB} MiB.`);
    return readFileSync(path);
  });
}

function explainingErrors<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${whyUnreadable(error)}`);
  }
}

function whyUnreadable(error: unknown): string {
  switch (codeOf(error)) {
    case 'ENOENT':
    case 'ENOTDIR':
      return 'there is no such file.';
    case 'EACCES':
      return 'permission denied.';
    case 'ERR_ENCODING_INVALID_ENCODED_DATA':
      return 'it is not UTF-8 text. Save it as UTF-8.';
    default:
      return messageOf(error);
  }
}
