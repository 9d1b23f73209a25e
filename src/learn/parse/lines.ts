import stripAnsi from 'strip-ansi';

/** Every later pattern works on one line, so this keeps their time in line with the text's length. */
const LINE_CHARS = 500;
const DESCRIPTION_CHARS = 200;
const TAB_WIDTH = 8;

export interface Line {
  indent: number;
  /** The text after the indent, which is empty for a blank line. */
  text: string;
}

/** Splits a help into plain lines, without colours, overstriking, tabs or frames. */
export function linesOf(help: string): Line[] {
  return help.split(/\r?\n/).map((raw) => {
    const plain = stripAnsi(raw.slice(0, 3 * LINE_CHARS))
      .replace(/.[\b]/g, '')
      .replace(/^[╭┌]─+ (.*?) ─.*/, '$1:')
      .replace(/[\u2500-\u257f]/g, ' ')
      .replace(/[^\P{Cc}\t]|\p{Surrogate}/gu, '')
      .split('\t')
      .reduce(
        (line, cell) =>
          line.padEnd(Math.max(line.length + 2, line.length + TAB_WIDTH - (line.length % TAB_WIDTH))) + cell,
      )
      .slice(0, LINE_CHARS)
      .trimEnd();
    const text = plain.trimStart();
    return { indent: plain.length - text.length, text };
  });
}

export const isHeading = ({ indent, text }: Line): boolean =>
  indent <= 2 && /^[A-Za-z](.{0,70}:|[A-Z /-]{2,40})$/.test(text);

/** Shortens a description, to a whole sentence if one fits, since a tool may have hundreds of them. */
export function shorten(description: string): string | undefined {
  const text = description.replace(/\s+/g, ' ').trim();
  if (text.length <= DESCRIPTION_CHARS) return text || undefined;
  const start = text.slice(0, DESCRIPTION_CHARS);
  return /^.{20,}?[.;](?= )/.exec(start)?.[0] ?? `${start.replace(/ \S*$/, '')}…`;
}

/** Splits at spaces that are outside all brackets. */
export function wordsOf(text: string): string[] {
  const words = [''];
  let depth = 0;
  for (const character of text) {
    if ('<[{('.includes(character)) depth++;
    else if ('>]})'.includes(character)) depth = Math.max(0, depth - 1);
    if (character === ' ' && depth === 0) words.push('');
    else words[words.length - 1] += character;
  }
  return words.filter(Boolean);
}
