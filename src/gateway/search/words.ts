import { stemmer } from 'stemmer';
import { ABBREVIATIONS, FILLER } from './vocabulary.js';

const LONGEST_WORD = 40;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** These scripts put no space between words, so each character is taken as one. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** The words of a text in lower case. `GitHub` and `listPods` give both the whole and its parts. */
export function wordsIn(text: string): string[] {
  const words: string[] = [];
  for (const word of text.replace(UNSPACED, ' $& ').match(/[\p{L}\p{N}]+/gu) ?? []) {
    const lower = word.toLowerCase();
    if (word.length <= LONGEST_WORD) words.push(lower);
    const parts = lower === word || ABBREVIATIONS.has(lower) ? [] : word.split(CAMEL_HUMP);
    if (parts.length > 1) for (const part of parts) words.push(part.slice(0, LONGEST_WORD).toLowerCase());
  }
  return words;
}

/** The forms in which words are compared: spelt out, stemmed, and without those that say nothing. */
export function termsOf(words: readonly string[], stem: (word: string) => string = stemmer): string[] {
  const terms: string[] = [];
  for (const word of words) {
    if (FILLER.has(word)) continue;
    for (const part of ABBREVIATIONS.get(word) ?? [word]) terms.push(stem(part));
  }
  return terms;
}

/** A term as the verb that a tool's summary or a query starts with. */
export const asVerb = (term: string): string => `> ${term}`;

/** Each term joined to the next, so that words which stand together count for more. */
export function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((term, at) => `${terms[at]} ${term}`);
}
