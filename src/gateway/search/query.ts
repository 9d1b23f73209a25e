import { CHANGING_VERBS, FILLER, OWN_ACCOUNT, PHRASES, READING_VERBS, SYNONYMS, VAGUE } from './vocabulary.js';
import { asVerb, pairsOf, termsOf, wordsIn } from './words.js';

const QUERY_WORDS = 64;
/** Up to the first number of terms, a query is keywords. From the second, it is prose. */
const [KEYWORD_TERMS, PROSE_TERMS] = [4, 9];
const IN_PROSE = { vague: 0.3, synonym: 0.5 };
/** Against 1 for a word as it was typed. */
const WEIGHT = { synonym: 0.75, verb: 0.5, impliedVerb: 0.8, otherNumber: 0.6, reading: 0.4, ownAccount: 0.5 };
const QUESTION = /^(what|which|who|whose|when|where|why|how (many|much)|is|are|has|have|did|does|was)\b/;

/** One thing that a query asks for, and the terms by which a tool may say it, each with a weight up to 1. */
export interface Idea {
  /** The term as it was typed. An idea that the query only implies has none, and makes no tool a hit. */
  readonly typed?: string;
  readonly terms: Map<string, number>;
}

export interface Query {
  readonly ideas: Idea[];
  readonly pairs: string[];
  readonly onlyReads: boolean;
}

const CHANGING = new Set(termsOf(CHANGING_VERBS));
const VAGUE_TERMS = new Set(termsOf(VAGUE));
const READING = new Set(termsOf(READING_VERBS));
const RELATED = new Map<string, Set<string>>();
for (const [words, meanings] of SYNONYMS) {
  for (const term of termsOf(words)) RELATED.set(term, new Set([...(RELATED.get(term) ?? []), ...termsOf(meanings)]));
}

export function parseQuery(text: string): Query {
  const words = joinPhrases(wordsIn(withKindsOfValues(text)));
  const terms = termsOf(words).slice(0, QUERY_WORDS);
  // In whole sentences most words are beside the point, and the first is seldom the verb.
  const prose = Math.min(1, Math.max(0, terms.length - KEYWORD_TERMS) / (PROSE_TERMS - KEYWORD_TERMS));
  const ideas = [...new Set(terms)].map((typed) => ideaOf(typed, prose));
  const isQuestion = QUESTION.test(words.join(' '));
  const first = isQuestion ? new Map<string, number>() : (ideas[0]?.terms ?? new Map<string, number>());
  const mayChange = [...first.keys()].some((term) => CHANGING.has(term));
  const onlyReads = isQuestion || (!mayChange && [...first.keys()].some((term) => READING.has(term)));
  const isPlural = words.some((word) => !FILLER.has(word) && /[^siu]s$/.test(word));

  const verbs = new Map(first);
  // "Which tickets" and "unread messages" ask for a list, with no verb that says so.
  for (const verb of onlyReads || (isPlural && !mayChange) ? READING : []) {
    const fit = (verb === 'list') === isPlural ? 1 : WEIGHT.otherNumber;
    if (first.get(verb) !== 1) verbs.set(verb, WEIGHT.impliedVerb * fit);
  }
  ideas.push({
    terms: new Map([...verbs].map(([verb, weight]) => [asVerb(verb), weight * WEIGHT.verb * (1 - prose)])),
  });
  if (isQuestion) ideas.push({ terms: weighted(READING, WEIGHT.reading) });
  if (words.some((word) => /^(my|mine|myself)$/.test(word)) || (isQuestion && words.includes('i')))
    ideas.push({ terms: weighted(termsOf(OWN_ACCOUNT), WEIGHT.ownAccount) });
  return { ideas, pairs: [...new Set(pairsOf(terms))], onlyReads };
}

function ideaOf(typed: string, prose: number): Idea {
  const between = (inKeywords: number, inProse: number): number => inKeywords + prose * (inProse - inKeywords);
  const weight = VAGUE_TERMS.has(typed) ? between(1, IN_PROSE.vague) : 1;
  const synonyms = weighted(RELATED.get(typed) ?? [], weight * between(WEIGHT.synonym, IN_PROSE.synonym));
  return { typed, terms: synonyms.set(typed, weight) };
}

function weighted(terms: Iterable<string>, weight: number): Map<string, number> {
  return new Map([...terms].map((term) => [term, weight]));
}

/** A tool's description speaks of a URL or a file, never of the one that the query names. */
function withKindsOfValues(text: string): string {
  return text.replace(/\S+/g, (word) => {
    if (/^https?:\/\//.test(word)) return 'url';
    return /\.(json|ya?ml|toml|txt|md|csv|tsx?|py|go|rs|java|log)$/.test(word) ? `${word.split('.')[0]} file` : word;
  });
}

function joinPhrases(words: readonly string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const meaning = PHRASES.get(`${joined.at(-1)} ${word}`);
    if (meaning) joined.pop();
    joined.push(meaning ?? word);
  }
  return joined;
}
