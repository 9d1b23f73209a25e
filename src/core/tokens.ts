import { stringifyExact } from './exact-json.js';

/** The parts of a tool that clients show their model. */
export interface ShownTool {
  name: string;
  description?: string | undefined;
  inputSchema: unknown;
}

/** About one token each: a word or a part of a long one, three digits, a run of punctuation, or another character. */
const PIECE = /[ _]?(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,4})|\d{1,3}| ?[!-/:-@[-`{-~]{1,4}|\s+|[\u0080-\u07ff]{1,3}|./gsu;

/** An estimate, since each model has a tokenizer of its own. docs/rules/context.md has its error against a real one. */
export function tokensOfText(text: string): number {
  let tokens = 0;
  while (PIECE.test(text)) tokens++;
  return tokens;
}

/** What a list of tools costs a model. */
export function tokensOfTools(tools: readonly ShownTool[]): number {
  return tools.reduce(
    (sum, { name, description, inputSchema }) => sum + tokensOfText(stringifyExact({ name, description, inputSchema })),
    0,
  );
}
