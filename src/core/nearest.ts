const LONGEST_COMPARED = 100;

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>, mostEdits?: number): string | undefined {
  if (word.length > LONGEST_COMPARED) return undefined;
  const typed = fold(word);
  let best: string | undefined;
  let bestDistance = (mostEdits ?? Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    if (Math.abs(folded.length - typed.length) >= bestDistance) continue;
    const distance = editDistance(typed, folded);
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

/**
 * The names that `name` may stand for, the likeliest first. Beside a misspelling, that is one with a prefix more or
 * less, or with its words in another order.
 */
export function nearestNames(name: string, candidates: readonly string[], most: number): string[] {
  if (name.length > LONGEST_COMPARED) return [];
  const typed = new Set(nameWords(name).map(singular));
  const alike = candidates.flatMap((candidate) => {
    const words = new Set(nameWords(candidate).map(singular));
    const shared = [...words].filter((word) => typed.has(word)).length;
    const likeness = (2 * shared) / (words.size + typed.size);
    const isWhole = shared > 0 && shared === typed.size;
    return isWhole || likeness > 0.5 ? [{ candidate, rank: likeness + Number(isWhole) }] : [];
  });
  const ranked = alike.sort((a, b) => b.rank - a.rank);
  // A name that has every typed word beats one that is a few letters off, which may be of another tool altogether.
  const whole = ranked.filter(({ rank }) => rank > 1).map(({ candidate }) => candidate);
  const slip = nearest(name, candidates, 1);
  const all = [slip, ...whole, nearest(name, candidates), ...ranked.map(({ candidate }) => candidate)];
  return [...new Set(all)].filter((one) => one !== undefined).slice(0, most);
}

/** The words of a name in any case style, in lower case. */
export function nameWords(name: string): string[] {
  const spaced = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

const singular = (word: string): string => word.replace(/s$/, '');
const fold = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');

/** Two swapped letters count as one edit, since that is the commonest slip. */
function editDistance(a: string, b: string): number {
  const width = b.length + 1;
  const table = new Uint16Array((a.length + 1) * width);
  const at = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (table[i * width + j] ?? 0));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      table[i * width + j] = Math.min(
        replaced,
        at(i - 1, j) + 1,
        at(i, j - 1) + 1,
        swapped ? at(i - 2, j - 2) + 1 : replaced,
      );
    }
  }
  return at(a.length, b.length);
}
