// The patterns of clients' rules, in which `*` is any text and `?` is one character.

export const isWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

/** What a pattern starts with, before its first wildcard. */
export const literalStart = (pattern: string): string => pattern.replace(/[*?].*/s, '');

export const matches = (pattern: string, text: string): boolean => placesAfter(pattern, text).has(pattern.length);

/** The patterns that the rest of a name must match, if the name starts with `start`. `db_w*` after `db_` is `w*`. */
export function remainders(pattern: string, start: string): string[] {
  const rests = [...placesAfter(pattern, start)].map((place) => pattern.slice(place)).filter((rest) => rest !== '');
  if (rests.some((rest) => /^\*+$/.test(rest))) return ['*'];
  return rests.filter((rest) => !rests.includes(`*${rest}`));
}

/** Whether some name could match both. It errs towards yes. */
export function mayOverlap(one: string, other: string): boolean {
  if (!isWildcard(one)) return matches(other, one);
  if (!isWildcard(other)) return matches(one, other);
  return literalStart(one).startsWith(literalStart(other)) || literalStart(other).startsWith(literalStart(one));
}

/** Every place in the pattern that a match can have reached at the end of `text`. */
function placesAfter(pattern: string, text: string): Set<number> {
  const pastStars = (places: Set<number>): Set<number> => {
    for (const place of places) if (pattern[place] === '*') places.add(place + 1);
    return places;
  };
  let places = pastStars(new Set([0]));
  for (const character of text.split('')) {
    const next = new Set<number>();
    for (const place of places) {
      if (pattern[place] === '*') next.add(place);
      else if (pattern[place] === '?' || pattern[place] === character) next.add(place + 1);
    }
    places = pastStars(next);
  }
  return places;
}
