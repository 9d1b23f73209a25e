import { stemmer } from 'stemmer';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { CatalogEntry } from '../catalog.js';
import { CHANGING_VERBS } from './vocabulary.js';
import { asVerb, pairsOf, termsOf, wordsIn } from './words.js';

const INDEXED_CHARS = 4000;
const SUMMARY_CHARS = 200;
const FIELD_WEIGHT = { name: 1.6, summary: 1.6, rest: 0.4, parameters: 0.4, source: 1 };
/** BM25's `k1` and `b`. */
const SATURATION = 1;
const LENGTH_EFFECT = 0.35;
const CHANGING = new Set(termsOf(CHANGING_VERBS));

/** The tools that have one term, as parallel lists. */
export interface Postings {
  readonly tools: number[];
  /** How much the tool is about the term, from 0 to 1. */
  readonly strengths: number[];
  /** The term's share of the tool's name and of its summary. */
  readonly shares: number[];
}

/** The terms of one source's tools, which are known by their place in its list. */
export class SourceIndex {
  readonly postings = new Map<string, Postings>();
  /** By place: whether the tool's name or verb says that it changes something. */
  readonly changes: boolean[] = [];
  readonly deprecated: boolean[] = [];
  readonly #byInitial = new Map<string, string[]>();
  readonly #texts: readonly (readonly unknown[])[];

  constructor(entries: readonly CatalogEntry[]) {
    this.#texts = entries.map(textsOf);
    const stems = new Map<string, string>();
    const stem = (word: string): string => {
      if (!stems.has(word)) stems.set(word, stemmer(word));
      return stems.get(word) ?? word;
    };
    for (const [place, entry] of entries.entries()) this.#add(place, entry, (text) => termsOf(wordsIn(text), stem));
    for (const term of this.postings.keys()) {
      if (term.includes(' ')) continue;
      const terms = this.termsStartingWith(term.charAt(0));
      terms.push(term);
      this.#byInitial.set(term.charAt(0), terms);
    }
  }

  termsStartingWith(letter: string): string[] {
    return this.#byInitial.get(letter) ?? [];
  }

  /** Whether these tools would give the same index. */
  fits(entries: readonly CatalogEntry[]): boolean {
    const isSame = (entry: CatalogEntry, place: number): boolean =>
      textsOf(entry).every((text, at) => text === this.#texts[place]?.[at]);
    return entries.length === this.#texts.length && entries.every(isSame);
  }

  #add(place: number, { restName, tool, source, definition }: CatalogEntry, termsIn: (text: string) => string[]): void {
    const description = tool.description.slice(0, INDEXED_CHARS).trim();
    const sentence = description.slice(0, SUMMARY_CHARS).split(/[.!?](?:\s|$)|\n/, 1)[0] ?? '';
    const prefix = source.prefix?.text ?? '';
    const name = termsIn(restName.startsWith(prefix) ? restName.slice(prefix.length) : restName);
    const summary = termsIn(sentence);
    const title = termsIn(typeof definition.title === 'string' ? definition.title.slice(0, SUMMARY_CHARS) : '');

    // BM25F: a term counts by its field, and for less in a field that is longer than usual.
    const counts = new Map<string, number>();
    const count = (terms: readonly string[], weight: number, usualLength: number): void => {
      const each = weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * terms.length) / usualLength);
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + each);
    };
    count([...new Set([...name, ...title])], FIELD_WEIGHT.name, 4);
    count(summary, FIELD_WEIGHT.summary, 6);
    count(termsIn(description.slice(sentence.length)), FIELD_WEIGHT.rest, 25);
    count(termsIn(parameterText(definition.inputSchema).slice(0, INDEXED_CHARS)), FIELD_WEIGHT.parameters, 25);
    const ofSource = termsIn(`${source.name} ${prefix}`);
    for (const term of ofSource) counts.set(term, (counts.get(term) ?? 0) + FIELD_WEIGHT.source);
    for (const pair of [...pairsOf(name), ...pairsOf(summary)]) counts.set(pair, 1);
    const verb = summary.find((term) => !ofSource.includes(term)) ?? name[0];
    if (verb) counts.set(asVerb(verb), 1);

    const [inName, inSummary] = [new Set(name), new Set(summary)];
    const shareOf = (term: string, terms: Set<string>): number => (terms.has(term) ? 1 / terms.size : 0);
    for (const [term, times] of counts) {
      const postings = this.postings.get(term) ?? { tools: [], strengths: [], shares: [] };
      postings.tools.push(place);
      postings.strengths.push(times / (times + SATURATION));
      postings.shares.push((shareOf(term, inName) + shareOf(term, inSummary)) / 2);
      this.postings.set(term, postings);
    }
    // Many servers give no hints, so the effect alone would call all of their tools destructive.
    this.changes.push(tool.effect !== 'read' && [...name, summary[0] ?? ''].some((term) => CHANGING.has(term)));
    this.deprecated.push(/\b(deprecated|legacy)\b/i.test(sentence) || /\bDEPRECATED\b/.test(description));
  }
}

function textsOf({ restName, tool, definition }: CatalogEntry): unknown[] {
  return [restName, tool.description, tool.effect, definition.title, tool.inputSchema];
}

function parameterText({ properties }: JsonObject): string {
  const about = (schema: unknown): unknown[] => (isJsonObject(schema) ? [schema.description, schema.enum].flat() : []);
  return Object.entries(isJsonObject(properties) ? properties : {})
    .flatMap(([name, schema]) => [name, ...about(schema)])
    .filter((word) => typeof word === 'string')
    .join(' ');
}
