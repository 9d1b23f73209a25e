// In a manual page an option has a line of its own, and its description lies deeper.

import type { Line } from './lines.js';
import { DESCRIPTION_KEPT, type OptionRow } from './option-rows.js';
import { FLAG, type Flag, parseSpec } from './option-spec.js';

/** A short option has its description on the same line. */
const BESIDE = /^(-\S{1,6}(?: [a-z]{1,4})?) +([A-Z][a-z]*,? +\S+ .*)$/;
const SYNONYM = /(?<= )(--[a-z-]+) is a synonym (?:of|for) (--[a-z-]+)/g;
const MAX_STACKED = 6;

export function manualRows(lines: readonly Line[]): OptionRow[] {
  const rows: OptionRow[] = [];
  let open: { row: OptionRow; indent: number } | undefined;
  for (const [at, { indent, text: whole }] of lines.entries()) {
    for (const [, name = '', other] of whole.matchAll(SYNONYM))
      rows.push({ flags: parseSpec(name, true, true)?.flags ?? [], description: `The same as ${other}` });
    if (whole === '') continue;
    if (open && indent > open.indent) {
      if (open.row.description.length < DESCRIPTION_KEPT) open.row.description += `\n${whole}`;
      continue;
    }
    open = undefined;
    const text = whole.replace(/^-<\w+>, /, '');
    const before = lines[at - 1];
    const isInProse = before?.text && before.indent === indent && !FLAG.test(before.text);
    if (!FLAG.test(text) || isInProse) continue;
    const [, head = text, description = ''] = BESIDE.exec(text) ?? [];
    if (description === '' && !isDescribedBelow(lines, at)) continue;
    const spec = parseSpec(head, true, false);
    if (spec?.rest !== '') continue;
    open = { row: { flags: spec.flags, description }, indent };
    rows.push(open.row);
  }
  if (rows.length === 0) return switchesInProse(lines);
  return rows.flatMap((row) => distinctOptions(row.flags).map((flags) => ({ ...row, flags })));
}

/** A manual without a list of options may still name some, as in "to list installed (--installed) versions". */
function switchesInProse(lines: readonly Line[]): OptionRow[] {
  return lines
    .flatMap(({ text }) => text.match(/(?<=\()--[a-z][a-z-]*(?=\))/g) ?? [])
    .map((name) => ({ flags: parseSpec(name, true, true)?.flags ?? [], description: '' }));
}

/** Several forms of an option may stand above one description. */
function isDescribedBelow(lines: readonly Line[], at: number): boolean {
  const indent = lines[at]?.indent ?? 0;
  const next = lines.slice(at + 1, at + MAX_STACKED).find((line) => line.indent !== indent || !FLAG.test(line.text));
  return next !== undefined && next.indent > indent;
}

/** `--author=<pattern>, --committer=<pattern>` share a description, and are two options. */
function distinctOptions(flags: readonly Flag[]): Flag[][] {
  const [first, ...others] = flags.filter(({ name }) => name.startsWith('--'));
  const short = flags.filter(({ name }) => !name.startsWith('--'));
  const isOwnName = ({ name }: Flag): boolean => name !== first?.name;
  return [[...short, ...(first ? [first] : [])], ...others.filter(isOwnName).map((flag) => [flag])];
}
