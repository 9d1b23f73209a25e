// Keeps only some fields of a tool's JSON.
import { parseExact, stringifyExact } from './exact-json.js';
import { isJsonObject } from './json.js';
import type { LongText, TextOutput, ToolResult } from './result.js';

/** Parsing takes several times the text's size in memory. */
const LONGEST_TRIMMED_CHARS = 64 << 20;
const JSON_START = /^\s*[[{]/;

/** What to keep of a value: all of it, or something of some of its fields. */
type Selection = 'all' | Map<string, Selection>;

export class FieldFilter {
  readonly #selection = new Map<string, Selection>();

  constructor(dottedPaths: readonly string[]) {
    for (const path of dottedPaths) select(this.#selection, path.split('.'));
  }

  /** An error stays whole, since its fields are not those of an answer. */
  trimOutput(output: TextOutput | ToolResult): TextOutput | ToolResult {
    if (output.isError) return output;
    if ('content' in output) return this.#trimResult(output);
    // A request for the client's input has neither content nor parts.
    if (!Array.isArray(output.parts)) return output;
    // What follows the first part, such as a program's stderr, is no part of the answer.
    const parts = output.parts.map((part, at) => (at === 0 ? this.trimPart(part) : part));
    return { ...output, parts, ...(output.data !== undefined && { data: kept(output.data, this.#selection) }) };
  }

  /** Returns `part` itself unless it is JSON. Otherwise it is disposed of. */
  trimPart(part: string | LongText): string | LongText {
    if (typeof part === 'string') return this.#trimText(part) ?? part;
    if (part.overflowed || part.length > LONGEST_TRIMMED_CHARS) return part;
    const trimmed = this.#trimText(part.read(0, part.length));
    if (trimmed !== undefined) part.dispose();
    return trimmed ?? part;
  }

  #trimResult(result: ToolResult): ToolResult {
    const { content, structuredContent } = result;
    if (!Array.isArray(content) || result.resultType === 'input_required') return result;
    return {
      ...result,
      content: content.map((block) =>
        typeof block.text === 'string' ? { ...block, text: this.#trimText(block.text) ?? block.text } : block,
      ),
      ...(structuredContent !== undefined && { structuredContent: this.#trimStructure(structuredContent) }),
    };
  }

  /** Python's servers wrap a list as `{"result": [...]}` here, but not in the text. */
  #trimStructure(value: unknown): unknown {
    const isWrapped = isJsonObject(value) && Object.keys(value).length === 1 && Array.isArray(value.result);
    if (isWrapped && !this.#selection.has('result')) return { result: kept(value.result, this.#selection) };
    return kept(value, this.#selection);
  }

  /** Undefined unless the text is an object or an array in JSON. */
  #trimText(text: string): string | undefined {
    if (text.length > LONGEST_TRIMMED_CHARS || !JSON_START.test(text)) return undefined;
    try {
      return stringifyExact(kept(parseExact(text.trim()), this.#selection)) + (text.endsWith('\n') ? '\n' : '');
    } catch {
      return undefined;
    }
  }
}

function select(selection: Map<string, Selection>, [key = '', ...rest]: readonly string[]): void {
  const inner = rest.length === 0 ? 'all' : (selection.get(key) ?? new Map<string, Selection>());
  selection.set(key, inner);
  if (inner !== 'all') select(inner, rest);
}

function kept(value: unknown, selection: Selection): unknown {
  if (selection === 'all') return value;
  if (Array.isArray(value)) return value.map((item) => kept(item, selection));
  if (!isJsonObject(value)) return value;
  const fields: [string, unknown][] = [];
  for (const [key, field] of Object.entries(value)) {
    const inner = selectionAt(key, selection);
    const leadsOn = field === null || Array.isArray(field) || isJsonObject(field);
    if (inner === 'all' || (inner && leadsOn)) fields.push([key, kept(field, inner)]);
  }
  return Object.fromEntries(fields);
}

/** A key may itself hold dots, as `@odata.nextLink` does. */
function selectionAt(key: string, selection: Map<string, Selection>): Selection | undefined {
  if (!key.includes('.')) return selection.get(key);
  let inner: Selection | undefined = selection;
  for (const step of key.split('.')) inner = inner instanceof Map ? inner.get(step) : undefined;
  return inner;
}
