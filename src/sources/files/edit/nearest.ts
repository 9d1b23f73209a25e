// Finds the lines of a file that are most like a text which is not in it.

const MAX_CHARS_SEARCHED = 4 << 20;
const MAX_LINES_COMPARED = 40;
const MAX_CANDIDATES = 20;
const MAX_COMPARED_CHARS = 500;
const LEAST_LIKENESS = 0.4;
const LINES_SHOWN = 12;
const LINE_CHARS_SHOWN = 300;

/** Returns a sentence and the nearest lines as the file has them, or nothing if none are near. */
export function nearestMatch(content: string, oldText: string): string {
  const lines = content.slice(0, MAX_CHARS_SEARCHED).split(/\r?\n/);
  const sought = oldText.trim().split(/\r?\n/);
  const start = likeliestStart(lines, sought.slice(0, MAX_LINES_COMPARED));
  if (start === undefined) return '';
  const found = lines.slice(start, start + sought.length);
  const differing = Math.max(
    0,
    found.findIndex((line, at) => line.trim() !== sought[at]?.trim()),
  );
  const first = Math.max(0, Math.min(differing - 2, found.length - LINES_SHOWN));
  const shown = found.slice(first, first + LINES_SHOWN).map((line, at) => {
    const text = line.slice(0, LINE_CHARS_SHOWN).replace(/\p{Surrogate}/gu, '');
    return `${start + first + at + 1}: ${text}${line.length > LINE_CHARS_SHOWN ? '…' : ''}`;
  });
  const difference = differing > 0 ? `, and differs at line ${start + differing + 1}` : '';
  return `\nThe nearest match is at line ${start + 1}${difference}:\n${shown.join('\n')}`;
}

/** The places that resemble the first or the longest line are compared in full. */
function likeliestStart(lines: string[], sought: string[]): number | undefined {
  const likenesses = sought.map(likenessTo);
  const lengths = sought.map((line) => line.trim().length);
  const starts = [...new Set([0, lengths.indexOf(Math.max(...lengths))])].flatMap((anchor) =>
    lines
      .map((line, at) => ({ start: Math.max(0, at - anchor), likeness: likenesses[anchor]?.(line) ?? 0 }))
      .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, MAX_CANDIDATES),
  );
  const scored = starts.map(({ start }) => ({
    start,
    score: likenesses.reduce((sum, likeness, at) => sum + likeness(lines[start + at] ?? ''), 0),
  }));
  return scored.sort((a, b) => b.score - a.score)[0]?.start;
}

/** Measures, from 0 to 1, how many pairs of neighbouring characters a line shares with `text`. */
function likenessTo(text: string): (line: string) => number {
  const wanted = pairsIn(text);
  return (line) => {
    const pairs = pairsIn(line);
    let shared = 0;
    for (const pair of pairs) if (wanted.has(pair)) shared++;
    // The text may be a part of a line, so what the line has besides counts for less.
    return shared / (0.8 * wanted.size + 0.2 * pairs.size);
  };
}

function pairsIn(line: string): Set<number> {
  const text = ` ${line.trim().slice(0, MAX_COMPARED_CHARS).toLowerCase()} `;
  const pairs = new Set<number>();
  for (let at = 1; at < text.length; at++) pairs.add((text.charCodeAt(at - 1) << 14) ^ text.charCodeAt(at));
  return pairs;
}
