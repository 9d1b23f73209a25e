import { isHeading, type Line } from './lines.js';
import { FLAG, type Flag, parseSpec } from './option-spec.js';

/** One option, as a help text shows it. */
export interface OptionRow {
  flags: Flag[];
  description: string;
  repeats?: boolean;
  /** Unset for an option of the command's own short help. */
  origin?: 'manual' | 'global';
  /** The subcommand that a parent's option goes before. */
  beforeWord?: string;
}

const GAP = / {2,}/;
/** With no description to go by, a line this much deeper than its row continues it. */
const DEEPER = 9;
export const DESCRIPTION_KEPT = 3000;
const GLOBAL_HEADING = /^(global|inherited|general) (options|flags)/i;
const LONE_PLACEHOLDER = /^([A-Z]+( RANGE)?|<[^<>]+>|\[[\w|-]+\|[\w|-]+\])$/;

/** Returns the rows of the option tables. A line of prose that merely begins with a flag is not a row. */
export function optionRows(lines: readonly Line[]): OptionRow[] {
  const candidates = lines.filter(({ text }) => FLAG.test(text));
  const count = (pattern: RegExp): number => candidates.filter(({ text }) => pattern.test(text)).length;
  const style = {
    angles: count(/^\S+( \S+)?[ =]</) > 2 * count(/^\S+( \S+)?[ =][A-Z]{2,}( {2}|$)/),
    column: usualColumn(candidates),
  };
  const rows: OptionRow[] = [];
  let open: { row: OptionRow; indent: number; column: number | undefined; isBeside: boolean } | undefined;
  let proseIndent = -1;
  let inExamples = false;
  let inGlobals = false;
  let carried = '';

  for (const line of lines) {
    const { indent, text } = line;
    if (text === '') {
      proseIndent = -1;
      continue;
    }
    const packed = open || inExamples ? [] : packedRows(text);
    rows.push(...packed);
    if (packed.length > 0) continue;
    const found = inExamples ? undefined : rowIn({ indent, text: carried + text }, style);
    const isShallowRow = found?.hasGap && open?.isBeside && indent < DEEPER;
    const continues =
      open && !isShallowRow && (found ? indent >= (open.column ?? open.indent + DEEPER) : indent > open.indent);
    carried = '';
    if (open && continues) {
      open.column ??= indent;
      if (open.row.description.length < DESCRIPTION_KEPT) open.row.description += `\n${text}`;
    } else if (found && (found.hasGap || indent !== proseIndent)) {
      const row: OptionRow = { flags: found.flags, description: found.description };
      if (inGlobals) row.origin = 'global';
      if (row.description === '' && text.endsWith(',') && row.flags.length < 10) carried = `${text} `;
      else rows.push(row);
      open = { row, indent, column: found.column, isBeside: found.column !== undefined };
      proseIndent = -1;
    } else {
      open = undefined;
      if (isHeading(line)) inGlobals = GLOBAL_HEADING.test(text);
      if (isHeading(line)) inExamples = /^examples?\b|defaults to/i.test(text);
      else if (inExamples && /^\S+,? (--\S+ )? +[A-Za-z]/.test(text) && FLAG.test(text)) inExamples = false;
      proseIndent = !isHeading(line) && text.split(' ').length > 4 && !text.endsWith(':') ? indent : -1;
    }
  }
  return rows;
}

/** find lists several options on a line, as in `-empty -name PATTERN -type [bcdf]`. They are not names for one. */
function packedRows(text: string): OptionRow[] {
  const specs = text.split(/ (?=-[a-z])/);
  if (specs.length < 3 || !specs.every((spec) => /^-[a-z][\w-]+( [A-Z[{;+][^\s,]*)*$/.test(spec))) return [];
  return specs.map((spec) => ({
    flags: parseSpec(spec.replace(/ (N\b|\[)\S*$/, ' VALUE'), true, false)?.flags ?? [],
    description: '',
  }));
}

interface Found extends OptionRow {
  hasGap: boolean;
  /** Where the description begins, if it is on this line. */
  column: number | undefined;
}

function rowIn({ indent, text: whole }: Line, style: { angles: boolean; column: number }): Found | undefined {
  // A star marks a required option in a framed table.
  const text = whole.replace(/^\* +(?=--)/, '');
  if (!FLAG.test(text)) return undefined;
  const cells = text.split(GAP);
  let used = 1;
  for (; used < cells.length; used++) {
    const cell = cells[used] ?? '';
    const isLast = used === cells.length - 1;
    const isMoreFlags = /,$/.test(cells[used - 1] ?? '')
      ? FLAG.test(cell)
      : parseSpec(cell, false, false)?.rest === '' && (!isLast || /^-\w( |$)/.test(text));
    if (!isMoreFlags && !(LONE_PLACEHOLDER.test(cell) && !isLast)) break;
  }
  const hasGap = used < cells.length;
  // A row that fills its column has one space before the description, where the others have a gap.
  const edge = style.column - indent;
  const hasOneSpace = cells.length === 1 && edge > 1 && text[edge - 1] === ' ';
  const isFull = hasOneSpace && fillsColumn(text.slice(0, edge - 1), text.slice(edge));
  const head = isFull ? text.slice(0, edge - 1) : cells.slice(0, used).join(' ');
  const after = isFull ? text.slice(edge) : cells.slice(used).join(' ');
  const spec = parseSpec(head, after !== '', style.angles);
  if (!spec) return undefined;
  const description = `${spec.rest} ${after}`.trim();
  const start = text.lastIndexOf(spec.rest || (cells[used] ?? after));
  const column = description === '' ? undefined : indent + Math.max(1, start);
  return { flags: spec.flags, description, hasGap: hasGap || spec.rest.startsWith('- '), column };
}

function fillsColumn(head: string, description: string): boolean {
  const isCutShort = /[<[{][^>\]}]*$|,$/.test(head) || /^[-<[{]|^[A-Z_]+\b(?! [a-z])/.test(description);
  return !isCutShort && description.includes(' ') && parseSpec(head, true, false)?.rest === '';
}

function usualColumn(candidates: readonly Line[]): number {
  const counts = new Map<number, number>();
  for (const { indent, text } of candidates) {
    const gap = GAP.exec(text);
    const column = gap && indent + gap.index + gap[0].length;
    if (column) counts.set(column, (counts.get(column) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}
