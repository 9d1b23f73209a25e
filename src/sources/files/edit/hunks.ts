import { diffArrays } from 'diff';
import { countLines } from './match.js';
import type { Change, Revision } from './revision.js';

const CONTEXT_LINES = 4;
/** Past this many differing lines, a stretch is shown as replaced whole: the shortest diff takes quadratic time. */
const MOST_LINES_COMPARED = 100;

/** Returns the hunks of a unified diff. */
export function hunksOf({ original, text, changes }: Revision): string {
  const hunks: string[] = [];
  let charShift = 0;
  let lineShift = 0;
  let countedTo = 0;
  let line = 1;
  for (const { start, end, growth } of withContext(text, changes)) {
    const before = original.slice(start - charShift, end - charShift - growth);
    const rows = rowsOf(linesOf(before), linesOf(text.slice(start, end)));
    line += countLines(text, countedTo, start);
    countedTo = start;
    charShift += growth;
    let oldLine = line - lineShift;
    let newLine = line;
    let row = 0;
    const advanceTo = (target: number): void => {
      for (; row < target; row++) {
        if (!rows[row]?.startsWith('+')) oldLine++;
        if (!rows[row]?.startsWith('-')) newLine++;
      }
    };
    for (const [first, last] of groupsIn(rows)) {
      advanceTo(first);
      const starts = { old: oldLine, new: newLine };
      advanceTo(last);
      const header = `@@ -${rangeOf(starts.old, oldLine)} +${rangeOf(starts.new, newLine)} @@\n`;
      hunks.push(header, rows.slice(first, last).join(''));
    }
    lineShift = newLine - oldLine;
  }
  return hunks.join('');
}

/** Widens each change to whole lines with some around them, and joins those that then touch. */
function withContext(text: string, changes: readonly Change[]): Change[] {
  const widened: Change[] = [];
  let lineEnd = -1;
  for (const change of changes) {
    const last = widened.at(-1);
    // Many changes on one long line must not each search for its ends.
    if (last && change.end < lineEnd) {
      last.growth += change.growth;
      continue;
    }
    let { start, end } = change;
    lineEnd = text.indexOf('\n', end) + 1 || text.length;
    for (let count = 0; count <= CONTEXT_LINES && start > 0; count++) start = text.lastIndexOf('\n', start - 1);
    for (let count = 0; count <= CONTEXT_LINES; count++) end = text.indexOf('\n', end) + 1 || text.length;
    start = start > 0 ? start + 1 : 0;
    if (last && start <= last.end) Object.assign(last, { end, growth: last.growth + change.growth });
    else widened.push({ start, end, growth: change.growth });
  }
  return widened;
}

function rowsOf(before: string[], after: string[]): string[] {
  const marked = (mark: string, lines: string[]): string[] =>
    lines.map((line) => mark + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
  const parts = diffArrays(before, after, { maxEditLength: MOST_LINES_COMPARED });
  if (parts) return parts.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));

  let head = 0;
  let tail = 0;
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  const paired = (line: string, at: number): string[] =>
    line === added[at] ? marked(' ', [line]) : [...marked('-', [line]), ...marked('+', added.slice(at, at + 1))];
  const middle =
    removed.length === added.length ? removed.flatMap(paired) : marked('-', removed).concat(marked('+', added));
  return marked(' ', before.slice(0, head)).concat(middle, marked(' ', after.slice(after.length - tail)));
}

/** Returns the ranges of rows that have changes, with their context. */
function groupsIn(rows: readonly string[]): [number, number][] {
  const groups: [number, number][] = [];
  for (const [at, row] of rows.entries()) {
    if (row.startsWith(' ')) continue;
    const first = Math.max(0, at - CONTEXT_LINES);
    const end = Math.min(rows.length, at + CONTEXT_LINES + 1);
    const last = groups.at(-1);
    if (last && first <= last[1]) last[1] = end;
    else groups.push([first, end]);
  }
  return groups;
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const rangeOf = (start: number, end: number): string => `${end > start ? start : start - 1},${end - start}`;
