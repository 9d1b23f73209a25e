// Checks a document against a schema, and explains what zod finds for the person who wrote the file.
import * as z from 'zod';
import { didYouMean } from '../core/nearest.js';
import { type ConfigProblem, type Document, type KeyPath, problemsError } from './document.js';
import { EntryError } from './variables.js';

type Issue = z.core.$ZodIssue;

/** The keys that would have been right, by the `keys` of an issue about unknown ones. */
const knownKeys = new WeakMap<readonly string[], string[]>();

/** Returns the checked value, or throws one UsageError for its problems and those found `earlier`. */
export function validate<Output>(schema: z.ZodType<Output>, document: Document, earlier: ConfigProblem[] = []): Output {
  const result = schema.safeParse(document.value, { error: messageFor });
  if (result.success && earlier.length === 0) return result.data;
  const found = result.error?.issues.flatMap((issue) => problemsOf(issue, [])) ?? [];
  throw problemsError(document, [...earlier, ...found]);
}

/** Collects the problems that show only once variables are filled in, so that they are reported together. */
export class ProblemList {
  readonly #problems: ConfigProblem[] = [];

  constructor(private readonly document: Document) {}

  /** Returns what `read` returns, or records its EntryError under `path`. */
  at<Value>(path: KeyPath, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof EntryError)) throw error;
      this.#problems.push({ path, message: error.message });
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.#problems.length > 0) throw problemsError(this.document, this.#problems);
  }
}

function problemsOf(issue: Issue, parent: KeyPath): ConfigProblem[] {
  const path = [...parent, ...(issue.path as KeyPath)];
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = (knownKeys.get(issue.keys) ?? []).filter((key) => key !== '$schema');
      const fix = (key: string): string => didYouMean(key, known) || ` Expected one of: ${known.join(', ')}.`;
      return issue.keys.map((key) => ({ path: [...path, key], message: `unknown key.${fix(key)}` }));
    }
    case 'invalid_key':
      return [{ path, message: issue.issues[0]?.message ?? issue.message, hideKey: true }];
    case 'invalid_union': {
      const meant = issue.errors.find((branch) => !branch.some(isWrongKind));
      return meant ? meant.flatMap((inner) => problemsOf(inner, path)) : [{ path, message: issue.message }];
    }
    default:
      return [{ path, message: issue.message }];
  }
}

const isWrongKind = (issue: Issue): boolean =>
  issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_value');

function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      if (issue.inst instanceof z.ZodObject) knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      return undefined;
    case 'invalid_type':
      return mismatch(expectation(issue), issue.input);
    case 'invalid_value': {
      const hint = typeof issue.input === 'string' ? didYouMean(issue.input, issue.values.map(String)) : '';
      return `${issue.input === undefined ? 'missing; ' : ''}expected ${expectation(issue)}.${hint}`;
    }
    case 'invalid_union': {
      const kinds = issue.errors.flatMap((branch) => branch.filter(isWrongKind).map(expectation));
      return kinds.length > 0 ? mismatch(kinds.join(', ').replace(/, (?=[^,]*$)/, ' or '), issue.input) : undefined;
    }
    case 'too_small':
      if (issue.origin !== 'number') return issue.minimum === 1 ? 'must not be empty.' : undefined;
      return `expected a number ${issue.inclusive ? 'of at least' : 'above'} ${issue.minimum}.`;
    case 'too_big':
      return issue.origin === 'number' ? `expected a number of at most ${issue.maximum}.` : undefined;
    default:
      return undefined;
  }
}

function mismatch(expected: string, input: unknown): string {
  if (input === undefined) return `missing; expected ${expected}.`;
  if (input === null) return `expected ${expected}, got null.`;
  const kind = Array.isArray(input) ? 'array' : typeof input;
  return `expected ${expected}, got ${KINDS[kind] ?? kind}.`;
}

function expectation(issue: Issue | z.core.$ZodRawIssue): string {
  if (issue.code === 'invalid_type') return KINDS[issue.expected] ?? issue.expected;
  const values = issue.code === 'invalid_value' ? issue.values.map((value) => JSON.stringify(value)) : [];
  return values.length > 1 ? `one of ${values.join(', ')}` : values.join('');
}

const KINDS: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'a boolean',
  array: 'an array',
  object: 'an object',
  record: 'an object',
};
