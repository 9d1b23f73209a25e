/** Joins the first `most` items with commas and counts the rest: "a, b and 3 more". */
export function listWithRest(items: readonly string[], most: number): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
