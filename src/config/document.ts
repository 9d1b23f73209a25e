// JSON with comments, kept together with its text so that a problem can be given a line and a column.

import {
  findNodeAtLocation,
  type Node,
  type ParseErrorCode,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { UsageError } from '../core/errors.js';
import { numberFrom } from '../core/exact-json.js';
import { readTextFile } from './text-file.js';

/** Below these keys stand values of a tool's arguments, whose numbers keep every digit. */
const KEYS_WITH_ARGUMENTS = ['when', 'unless', 'arguments', 'parameters'];
const MAX_DEPTH = 64;
const PROBLEMS_SHOWN = 20;
const LONGEST_KEY_SHOWN = 80;

export type KeyPath = readonly (string | number)[];

export interface ConfigProblem {
  path: KeyPath;
  /** Says what was expected and how to fix it. It never quotes the value, which may be a secret. */
  message: string;
  /** The last key is itself malformed, and may hold a secret: `"Authorization: Bearer ..."`. */
  hideKey?: boolean;
}

export interface Document {
  /** A file's path, or what else the value came from. */
  name: string;
  value: unknown;
  source?: { text: string; tree: Node };
}

export function readDocument(path: string): Document {
  return parseDocument(readTextFile(path), path);
}

/** `last wins` is for another program's file, in which a repeated key is that program's business. */
export function parseDocument(text: string, name: string, repeats: 'refused' | 'last wins' = 'refused'): Document {
  const duplicates = checkSyntax(text, name);
  const tree = parseTree(text, [], { allowTrailingComma: true });
  if (!tree) throw new UsageError(`${name} is empty. It should hold a JSON object, {} at the least.`);
  if (duplicates.length > 0 && repeats === 'refused')
    throw listError(duplicates.slice(0, PROBLEMS_SHOWN), duplicates.length);
  return { name, value: valueAt(tree, text, false), source: { text, tree } };
}

function valueAt(node: Node, text: string, isExact: boolean): unknown {
  const { type, children = [], offset, length } = node;
  if (type === 'number' && isExact) return numberFrom(text.slice(offset, offset + length));
  if (type === 'array') return children.map((item) => valueAt(item, text, isExact));
  if (type !== 'object') return node.value;
  const object: Record<string, unknown> = Object.create(null);
  for (const { children: [key, value] = [] } of children)
    if (key && value) object[key.value] = valueAt(value, text, isExact || KEYS_WITH_ARGUMENTS.includes(key.value));
  return object;
}

/** Makes one error of all the problems, with a line for each, in the order of the file. */
export function problemsError(document: Document, problems: readonly ConfigProblem[]): UsageError {
  const { source } = document;
  const position = ({ path }: ConfigProblem): number => (source ? offsetOf(source.tree, path) : 0);
  const shown = problems.slice(0, PROBLEMS_SHOWN).sort((a, b) => position(a) - position(b));
  const lines = shown.map((problem) => describeProblem(document, problem));
  return listError(lines, problems.length);
}

/** `config.json:3:5: mcpServers.docs.url: expected ...` */
export function describeProblem({ name, source }: Document, { path, message, hideKey }: ConfigProblem): string {
  const place = source ? `${name}:${lineAndColumn(source.text, offsetOf(source.tree, path))}` : name;
  return [place, spellPath(hideKey ? path.slice(0, -1) : path), message].filter(Boolean).join(': ');
}

export function spellPath(path: KeyPath): string {
  const spell = (key: string | number): string => {
    if (typeof key === 'number') return `[${key}]`;
    const shown = key.slice(0, LONGEST_KEY_SHOWN);
    return /^[\w$-]+$/.test(shown) ? `.${shown}` : `[${JSON.stringify(shown)}]`;
  };
  return path.map(spell).join('').replace(/^\./, '');
}

function listError(lines: readonly string[], total: number): UsageError {
  const more = total > lines.length ? `\nand ${total - lines.length} more.` : '';
  return new UsageError(lines.join('\n') + more);
}

/** Throws at the first syntax error, since later ones mostly follow from it. Returns a line for each duplicate key. */
function checkSyntax(text: string, name: string): string[] {
  const duplicates: string[] = [];
  const open: Map<string, number>[] = [];
  const fail = (offset: number, message: string): never => {
    throw new UsageError(`${name}:${lineAndColumn(text, offset)}: ${message}`);
  };
  const enter = (offset: number): void => {
    open.push(new Map());
    if (open.length > MAX_DEPTH) fail(offset, `nested deeper than the limit of ${MAX_DEPTH} levels.`);
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(key, _offset, _length, line, column, parentPath) {
        const firstLine = open.at(-1)?.get(key);
        if (firstLine === undefined) return void open.at(-1)?.set(key, line + 1);
        const place = `${name}:${line + 1}:${column + 1}: ${spellPath([...parentPath(), key])}`;
        duplicates.push(`${place}: duplicate key, first given on line ${firstLine}. Keep one of them.`);
      },
      onError: (code, offset) => fail(offset, `not valid JSON: ${explainSyntax(code, text.charAt(offset))}`),
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return duplicates;
}

function explainSyntax(code: ParseErrorCode, character: string): string {
  const name = printParseErrorCode(code);
  switch (name) {
    case 'InvalidSymbol':
      if (character === '`') return 'a backquote. Remove the Markdown fence around the JSON.';
      if (/\s/.test(character)) return 'a special space, as in text copied from a web page. Type a plain one.';
      return 'unexpected character. Keys and text go in straight double quotes, and comments start with //.';
    case 'InvalidEscapeCharacter':
    case 'InvalidUnicode':
      return 'a backslash in this text starts no escape. Write it twice (\\\\), or use / in a path.';
    case 'InvalidCharacter':
      return 'this text holds a tab or another control character. Write it as an escape, such as \\t.';
    case 'UnexpectedEndOfString':
      return 'this text has no closing quote on its line.';
    case 'EndOfFileExpected':
      return 'more follows after the end. Check that one pair of braces encloses everything.';
    default:
      return `${name.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase()}.`;
  }
}

/** The offset of the key or, if it is missing, of the nearest key above it. */
function offsetOf(tree: Node, path: KeyPath): number {
  const node = findNodeAtLocation(tree, [...path]);
  if (!node) return offsetOf(tree, path.slice(0, -1));
  return node.parent?.type === 'property' ? node.parent.offset : node.offset;
}

function lineAndColumn(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
}
