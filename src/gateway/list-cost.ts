import { tokensOfTools } from '../core/tokens.js';
import type { CatalogEntry } from './catalog.js';

const counted = new WeakMap<CatalogEntry, number>();

/** What these tools cost a model in a list. Counting stops once it is past `most`. */
export function tokensOf(entries: readonly CatalogEntry[], most = Infinity): number {
  let sum = 0;
  for (const entry of entries) {
    const tokens = counted.get(entry) ?? tokensOfTools([entry.definition]);
    counted.set(entry, tokens);
    sum += tokens;
    if (sum > most) break;
  }
  return sum;
}
