// Finds the places that one edit matches in a text, and the text that replaces each.

export const MAX_REPLACEMENTS = 100_000;
const PLACES_NAMED = 10;

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll: boolean;
}

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** An edit does not apply. The message continues a sentence that starts with "oldText". */
export class EditProblem extends Error {}

export class NotFound extends EditProblem {}

/** Looks for an exact match whatever the line ends, or else for whole lines whatever the white space around them. */
export function replacementsFor(content: string, edit: Edit): Replacement[] {
  const { oldText, newText, replaceAll } = edit;
  if (oldText === '') {
    if (content === '') return [{ start: 0, end: 0, text: newText }];
    throw new EditProblem('is empty. Give the text to replace, or use append_file.');
  }
  let found = exactMatches(content, edit);
  if (found.length === 0) found = matchesIgnoringLineEnds(content, edit);
  if (found.length === 0) found = matchesIgnoringIndents(content, edit);
  if (found.length === 0)
    throw new NotFound(`was not found.${whereItBegins(content, oldText)} Read the file, and copy the text.`);
  if (found.length > MAX_REPLACEMENTS)
    throw new EditProblem(`matches over ${MAX_REPLACEMENTS} places. Make it longer.`);
  if (found.length === 1 || replaceAll) return found;
  const count = found.length > PLACES_NAMED ? `over ${PLACES_NAMED}` : found.length;
  const lines = found.slice(0, PLACES_NAMED).map(({ start }) => countLines(content, 0, start) + 1);
  const problem = `matches ${count} places (lines ${lines.join(', ')}).`;
  throw new EditProblem(`${problem} Add surrounding lines, or set replaceAll.`);
}

export function countLines(text: string, start: number, end: number): number {
  const part = text.slice(start, end);
  let count = 0;
  for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) count++;
  return count;
}

/** A caller that writes carriage returns means them, and can so change line ends. */
function exactMatches(content: string, { oldText, newText, replaceAll }: Edit): Replacement[] {
  if (!oldText.includes('\r')) return [];
  return placesOf(content, oldText, replaceAll).map((start) => ({ start, end: start + oldText.length, text: newText }));
}

function matchesIgnoringLineEnds(content: string, { oldText, newText, replaceAll }: Edit): Replacement[] {
  const sought = withLineFeeds(oldText);
  const original = offsetsBeforeNormalizing(content);
  const lineEndAt = lineEndFinder(content);
  return placesOf(withLineFeeds(content), sought, replaceAll).map((place) => {
    const start = original(place);
    const end = original(place + sought.length);
    return { start, end, text: withLineEndsOf(content.slice(start, end), newText, lineEndAt(start)) };
  });
}

function matchesIgnoringIndents(content: string, { oldText, newText, replaceAll }: Edit): Replacement[] {
  const hasLastEnd = oldText.endsWith('\n');
  const oldLines = withLineFeeds(oldText).replace(/\n$/, '').split('\n');
  if (oldLines.every((line) => trim(line) === '')) return [];
  const lines = content.split('\n');
  const bare = `\n${lines.map(trim).join('\n')}\n`;
  const lineEndAt = lineEndFinder(content);
  let seen = 0;
  let line = 0;
  let start = 0;
  // Two matches in a row share the line end between them.
  return placesOf(bare, `\n${oldLines.map(trim).join('\n')}\n`, replaceAll, 1).map((place) => {
    for (let ahead = countLines(bare, seen, place); ahead > 0; ahead--) start += (lines[line++]?.length ?? 0) + 1;
    seen = place;
    const whole = lines.slice(line, line + oldLines.length).join('\n');
    const old = hasLastEnd ? content.slice(start, start + whole.length + 1) : whole.replace(/\r$/, '');
    const text = reindented(withLineFeeds(newText).split('\n'), oldLines, withLineFeeds(old).split('\n')).join('\n');
    return { start, end: start + old.length, text: withLineEndsOf(old, text, lineEndAt(start)) };
  });
}

/** Without `all`, matches that overlap count too, since any of them might be the one meant. */
function placesOf(text: string, sought: string, all: boolean, shared = 0): number[] {
  const step = all ? sought.length - shared : 1;
  const most = all ? MAX_REPLACEMENTS : PLACES_NAMED;
  const places: number[] = [];
  for (let at = text.indexOf(sought); at >= 0 && places.length <= most; at = text.indexOf(sought, at + step))
    places.push(at);
  return places;
}

/** Lines that the edit repeats stay as the file has them. The others get the file's indent for their level. */
function reindented(newLines: string[], oldLines: string[], fileLines: string[]): string[] {
  const asInFile = new Map(oldLines.map((line, at) => [line, fileLines[at] ?? line]));
  const indents = new Map(
    oldLines.flatMap((line, at) => (trim(line) ? [[indentOf(line), indentOf(fileLines[at] ?? '')]] : [])),
  );
  const longestFirst = [...indents.keys()].sort((a, b) => b.length - a.length);
  return newLines.map((line, at) => {
    const fromEnd = oldLines.length - newLines.length + at;
    const same = [at, fromEnd].find((index) => oldLines[index] === line);
    if (same !== undefined) return fileLines[same] ?? line;
    if (line === '') return line;
    const known = longestFirst.find((indent) => line.startsWith(indent));
    return asInFile.get(line) ?? (known === undefined ? line : indents.get(known) + line.slice(known.length));
  });
}

/** Returns `text` with the line ends of `old`: unchanged lines keep theirs, and new ones get `usual`. */
function withLineEndsOf(old: string, text: string, usual: string | undefined): string {
  if (usual === undefined || !text.includes('\n')) return text;
  const ends = old.match(/\r?\n/g) ?? [];
  const oldLines = old.split(/\r?\n/);
  const lines = text.split(/\r?\n/);
  const surplus = lines.length - oldLines.length;
  let head = 0;
  while (head < oldLines.length && oldLines[head] === lines[head]) head++;
  const endOf = (at: number): string => {
    if (at < head) return ends[at] ?? usual;
    return at - surplus >= head ? (ends[at - surplus] ?? usual) : usual;
  };
  return lines.map((line, at) => (at < lines.length - 1 ? line + endOf(at) : line)).join('');
}

/** Finds the line end used at an offset. The last line takes that of the one before. Offsets must not decrease. */
function lineEndFinder(content: string): (offset: number) => string | undefined {
  const last = content.lastIndexOf('\n');
  let next = -1;
  return (offset) => {
    if (last < 0) return undefined;
    if (next < offset) next = offset > last ? last : content.indexOf('\n', offset);
    return content[next - 1] === '\r' ? '\r\n' : '\n';
  };
}

/** Maps offsets in `withLineFeeds(content)` back to `content`, fastest when they do not decrease. */
function offsetsBeforeNormalizing(content: string): (offset: number) => number {
  const first = content.indexOf('\r\n');
  let removed = 0;
  let next = first;
  let previous = 0;
  return (offset) => {
    if (offset < previous) {
      removed = 0;
      next = first;
    }
    previous = offset;
    for (; next >= 0 && next - removed < offset; removed++) next = content.indexOf('\r\n', next + 2);
    return offset + removed;
  };
}

function whereItBegins(content: string, oldText: string): string {
  const first = oldText.split('\n').map(trim).find(Boolean);
  const at = first ? content.indexOf(first) : -1;
  return at < 0 ? '' : ` Its first line is at line ${countLines(content, 0, at) + 1}, but what follows differs.`;
}

const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');
const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? '';

/** `String.trim` will not do, because it takes some bytes of UTF-8 characters for white space. */
function trim(line: string): string {
  let end = line.length;
  while (end > 0 && ' \t\r'.includes(line.charAt(end - 1))) end--;
  return line.slice(Math.min(indentOf(line).length, end), end);
}
