import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { eng } from 'stopword';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { CatalogEntry } from '../catalog.js';

const STOP_WORDS = new Set(eng);
const INDEXED_CHARS = 4000;
const QUERY_WORDS = 64;
const SHORTEST_PREFIX = 4;

/** Finds tools by the words of their names, descriptions and parameters. */
export class ToolIndex {
  readonly #index = new MiniSearch<{ id: number; name: string; description: string; parameters: string }>({
    fields: ['name', 'description', 'parameters'],
    tokenize: wordsIn,
    processTerm: (word) => stemmer(word),
  });

  constructor(private readonly entries: readonly CatalogEntry[]) {
    const documents = entries.map(({ restName, tool, definition }, id) => ({
      id,
      name: `${restName} ${typeof definition.title === 'string' ? definition.title : ''}`,
      description: tool.description.slice(0, INDEXED_CHARS),
      parameters: parameterText(definition.inputSchema).slice(0, INDEXED_CHARS),
    }));
    this.#index.addAll(documents);
  }

  /** The best first. */
  search(query: string): CatalogEntry[] {
    const words = [...new Set(wordsIn(query))];
    // "get" and "all" say nothing in a sentence, and may be all that a short query has.
    const telling = words.filter((word) => !STOP_WORDS.has(word));
    const hits = this.#index.search(
      (telling.length > 0 && words.length > 2 ? telling : words).slice(0, QUERY_WORDS).join(' '),
      {
        boost: { name: 1.5, parameters: 0.5 },
        prefix: (term) => term.length >= SHORTEST_PREFIX,
      },
    );
    // The library multiplies by the number of words that match, which in a long query favours the common ones.
    const ranked = hits.map(({ id, score, queryTerms }) => ({ id: Number(id), score: score / queryTerms.length }));
    return ranked.sort((a, b) => b.score - a.score).flatMap(({ id }) => this.entries[id] ?? []);
  }
}

function wordsIn(text: string): string[] {
  const whole = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return whole.flatMap((word) => {
    const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
    return (parts.length > 1 ? [word, ...parts] : parts).map((part) => part.toLowerCase());
  });
}

function parameterText({ properties }: JsonObject): string {
  const about = (schema: unknown): unknown[] => (isJsonObject(schema) ? [schema.description, schema.enum].flat() : []);
  return Object.entries(isJsonObject(properties) ? properties : {})
    .flatMap(([name, schema]) => [name, ...about(schema)])
    .filter((word) => typeof word === 'string')
    .join(' ');
}
