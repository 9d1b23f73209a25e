import { styleText } from 'node:util';
import { withoutControlCharacters } from '../system/log.js';

type Format = Parameters<typeof styleText>[0];

/** Colour for standard output, only on a terminal, and never under NO_COLOR. */
export function painted(format: Format, text: string): string {
  const { NO_COLOR, TERM } = process.env;
  return process.stdout.isTTY && !NO_COLOR && TERM !== 'dumb' ? styleText(format, text) : text;
}

export function paintedDifference(difference: string): string {
  return withoutControlCharacters(difference).replace(/^[+-].*/gm, (line) =>
    painted(line.startsWith('+') ? 'green' : 'red', line),
  );
}
