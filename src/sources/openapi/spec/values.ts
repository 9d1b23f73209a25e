// Real specs are not valid, so a value of the wrong type counts as absent.

const FLAGS = new Map<unknown, boolean>([
  [true, true],
  ['true', true],
  [false, false],
  ['false', false],
]);

export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
/** Generators also write a flag as text. */
export const flagOf = (value: unknown): boolean | undefined => FLAGS.get(value);
/** Takes one text as a list of one. */
export const textsOf = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');

/** Prose of at most `most` characters, which ends with a sentence or a word where it can. */
export function shortened(value: unknown, most: number): string {
  if (typeof value !== 'string' || most === 0) return '';
  const text = value
    .slice(0, 4 * most)
    .replace(/\[([^[\]]+)\]\([^()\s]+\)/g, '$1')
    .replace(/[\s\p{Cc}]+/gu, (space) => (space.includes('\n') ? '\n' : ' '))
    .trim();
  if (text.length <= most) return text;
  const start = text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '');
  const sentenceEnd = Math.max(start.lastIndexOf('. '), start.lastIndexOf('.\n'));
  if (sentenceEnd > most / 3) return start.slice(0, sentenceEnd + 1);
  const wordEnd = start.lastIndexOf(' ');
  return `${wordEnd > most / 2 ? start.slice(0, wordEnd) : start}…`;
}
