import { nearest } from '../../core/nearest.js';
import type { Source } from '../../core/source.js';
import type { Catalog, CatalogEntry } from '../catalog.js';
import { type Idea, parseQuery } from './query.js';
import { SourceIndex } from './source-index.js';

const SHORTEST_PREFIX = 4;
const SHORTEST_MISSPELT = 5;
const MOST_GUESSED_WORDS = 24;
/** Against 1 for a word as it was typed. */
const WEIGHT = { pair: 0.3, longerWord: 0.5, misspelt: 0.7, repeated: 0.3 };
/** What multiplies a tool's score. */
const FACTOR = { unwantedChange: 0.85, deprecated: 0.8 };
const RARITY_POWER = 0.55;
const SOURCE_SIZE_POWER = -0.04;

/** A source is indexed once, however many callers' catalogs have it, and again only when its own tools change. */
const indexes = new WeakMap<Source, SourceIndex>();

/** Finds a catalog's tools by the words of their names, descriptions and parameters. */
export class ToolIndex {
  readonly #parts: { index: SourceIndex; entries: readonly CatalogEntry[]; start: number }[] = [];
  readonly #size: number = 0;

  constructor(catalog: Pick<Catalog, 'entries' | 'entriesOf'>) {
    for (const source of new Set(catalog.entries.map((entry) => entry.source))) {
      const entries = catalog.entriesOf(source);
      const known = indexes.get(source);
      const index = known?.fits(entries) ? known : new SourceIndex(entries);
      indexes.set(source, index);
      this.#parts.push({ index, entries, start: this.#size });
      this.#size += entries.length;
    }
  }

  /** The best first, of the tools that `isWanted` accepts. */
  search(text: string, limit: number, isWanted: (entry: CatalogEntry) => boolean): CatalogEntry[] {
    const { ideas, pairs, onlyReads } = parseQuery(text);
    for (const idea of ideas.slice(0, MOST_GUESSED_WORDS)) this.#guess(idea);

    const scores = new Float32Array(this.#size);
    const covered = new Float32Array(this.#size);
    const counted = new Set<string>();
    for (const idea of ideas) this.#score(idea, scores, covered, counted);
    for (const pair of pairs) this.#score({ terms: new Map([[pair, WEIGHT.pair]]) }, scores, covered, counted);

    const best: { entry: CatalogEntry; score: number }[] = [];
    for (const { index, entries, start } of this.#parts) {
      // Among a thousand tools some match by chance, and would crowd out those of a small source.
      const ofSource = entries.length ** SOURCE_SIZE_POWER;
      entries.forEach((entry, place) => {
        let score = ofSource * (scores[start + place] ?? 0) * (1 + Math.min(1, covered[start + place] ?? 0));
        if (onlyReads && index.changes[place]) score *= FACTOR.unwantedChange;
        if (index.deprecated[place]) score *= FACTOR.deprecated;
        if (score <= (best[limit - 1]?.score ?? 0) || !isWanted(entry)) return;
        best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { entry, score });
        best.length = Math.min(best.length, limit);
      });
    }
    return best.map(({ entry }) => entry);
  }

  /** A tool scores for an idea once, by the best of its terms. `covered` is how much of its name the query has. */
  #score({ typed, terms }: Idea, scores: Float32Array, covered: Float32Array, counted: Set<string>): void {
    const gains = new Float32Array(this.#size);
    const shares = new Float32Array(this.#size);
    // A rare synonym must not count for more than the word that was typed.
    const ceiling = typed === undefined ? Infinity : this.#rarity(typed);
    for (const [term, weight] of terms) {
      const worth = weight * Math.min(ceiling, this.#rarity(term));
      const newShare = counted.has(term) ? WEIGHT.repeated : Math.sqrt(weight);
      counted.add(term);
      for (const { index, start } of this.#parts) {
        const postings = index.postings.get(term);
        postings?.tools.forEach((place, at) => {
          const tool = start + place;
          gains[tool] = Math.max(gains[tool] ?? 0, worth * (postings.strengths[at] ?? 0));
          shares[tool] = Math.max(shares[tool] ?? 0, newShare * (postings.shares[at] ?? 0));
        });
      }
    }
    for (let tool = 0; tool < this.#size; tool++) {
      if (typed === undefined && scores[tool] === 0) continue;
      scores[tool] = (scores[tool] ?? 0) + (gains[tool] ?? 0);
      covered[tool] = (covered[tool] ?? 0) + (shares[tool] ?? 0);
    }
  }

  /** A word may be the start of another. One that no tool has may be a slip of the hand. */
  #guess({ typed = '', terms }: Idea): void {
    if (typed.length < SHORTEST_PREFIX) return;
    const alike = this.#parts.flatMap(({ index }) => index.termsStartingWith(typed.charAt(0)));
    for (const term of alike)
      if (term.startsWith(typed) && !terms.has(term)) terms.set(term, WEIGHT.longerWord * (terms.get(typed) ?? 1));
    const isUnknown = ![...terms.keys()].some((term) => this.#toolsWith(term) > 0);
    const meant = isUnknown && typed.length >= SHORTEST_MISSPELT ? nearest(typed, alike, 1) : undefined;
    if (meant) terms.set(meant, WEIGHT.misspelt);
  }

  #toolsWith(term: string): number {
    return this.#parts.reduce((sum, { index }) => sum + (index.postings.get(term)?.tools.length ?? 0), 0);
  }

  /** Flatter than BM25's, since a verb that many tools share still tells them apart. */
  #rarity(term: string): number {
    return Math.log(1 + this.#size / (this.#toolsWith(term) + 0.5)) ** RARITY_POWER;
  }
}
