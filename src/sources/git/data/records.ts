// Reads git's output in the forms that keep any name or message whole.
import { MAX_DATA_CHARS, tooMuchData } from '../../../core/data.js';
import type { CommandOptions, Repository } from '../repository.js';

/** With this format, every date is in UTC, so that a script can compare dates as strings. */
export const UTC_DATE = 'format-local:%Y-%m-%dT%H:%M:%SZ';

export async function wholeOutput(repository: Repository, args: string[], options?: CommandOptions): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  const onStdout = (chunk: Buffer): boolean => {
    chunks.push(chunk);
    size += chunk.length;
    return size <= MAX_DATA_CHARS;
  };
  await repository.git(args, { ...options, env: { TZ: 'UTC' }, onStdout });
  if (size > MAX_DATA_CHARS) throw tooMuchData('Ask for less in one call.');
  return Buffer.concat(chunks).toString();
}

/** Runs a command with a format made of `fields`, which maps each key to git's placeholder for it. */
export async function listRecords<Key extends string>(
  repository: Repository,
  kind: 'commits' | 'refs',
  fields: Record<Key, string>,
  argsWith: (format: string[]) => string[],
  options?: CommandOptions,
): Promise<Record<Key, string>[]> {
  const keys = Object.keys(fields);
  const placeholders = Object.values(fields);
  const format =
    kind === 'commits' ? ['-z', `--format=${placeholders.join('%x00')}`] : [`--format=${placeholders.join('%00')}%00`];
  const output = await wholeOutput(repository, argsWith(format), options);
  // A ref's record ends with a line break, which the next one's first field would get.
  const values = output.split('\0').map((value, at) => (at % keys.length === 0 ? value.replace(/^\n/, '') : value));
  return Array.from(
    { length: Math.floor(values.length / keys.length) },
    (_, row) => Object.fromEntries(keys.map((key, at) => [key, values[row * keys.length + at]])) as Record<Key, string>,
  );
}
