// Compares what a page shows with what the program printed.
import { expect } from 'vitest';

const TIME = String.raw`\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?`;
const DURATION = String.raw`[\d.]+ ms`;
const ID = String.raw`\b[0-9a-f]{7,40}\b`;
const ESTIMATE = String.raw`(?<=~|about )\d+`;
const VARYING = new RegExp(
  String.raw`(?<lines>^\.\.\.\n)|(?<words> ?\.\.\.)|(?<time>${TIME})|(?<duration>${DURATION})|(?<id>${ID})|(?<estimate>${ESTIMATE})|[^\w\s]`,
  'gm',
);
const PATTERNS = {
  lines: String.raw`(?:.*\n)*?`,
  words: '.*',
  time: TIME,
  duration: DURATION,
  id: `(${ID})`,
  estimate: String.raw`(\d+)`,
};

/** Columns move with the width of what is in them, so a run of spaces counts as one. */
const tidy = (text) =>
  `${text
    .trim()
    .replace(/[ \t]+/g, ' ')
    .replace(/ ?\n ?/g, '\n')}\n`;

/**
 * Returns each id that is shown with the one that was printed, or undefined if the texts differ. Times and ids may be
 * any, and an estimate of tokens may be off by a tenth. `...` stands for any words, and alone on a line for any lines.
 */
export function compare(shown, printed) {
  const captures = [];
  const pattern = tidy(shown).replace(VARYING, (text, ...rest) => {
    const kind = Object.keys(PATTERNS).find((name) => rest.at(-1)[name] !== undefined);
    if (kind === 'id' || kind === 'estimate') captures.push({ kind, text });
    return PATTERNS[kind] ?? `\\${text}`;
  });
  const match = new RegExp(`^${pattern}$`).exec(tidy(printed));
  if (!match) return undefined;
  const ids = [];
  for (const [index, { kind, text }] of captures.entries()) {
    const real = match[index + 1];
    if (kind === 'id') ids.push([text, real]);
    else if (Math.abs(real - text) > text / 10) return undefined;
  }
  return ids;
}

/** Like `compare`, but fails with the difference. */
export function expectShown(shown, printed, where) {
  const ids = compare(shown, printed);
  if (!ids) expect.soft(printed, where).toBe(shown);
  return ids ?? [];
}
