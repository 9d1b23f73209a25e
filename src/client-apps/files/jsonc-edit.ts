// Adds and removes one key or item, and leaves every other byte. The parser's own editor reformats the lines around a change.

import { createScanner, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';

const COMMA_TOKEN = 5;

/** Creates any missing parent objects. An existing value is replaced where it stands. */
export function withJsonKey(text: string, path: readonly string[], value: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const endedText = /[^\n]$/.test(text) ? text + lineEnd : text;
  if (!root) return withJsonKey(`${endedText}{}${lineEnd}`, path, value);
  const parentPath = path.slice(0, -1);
  const key = path.at(-1) ?? '';
  const parent = findNodeAtLocation(root, parentPath);
  if (parent?.type !== 'object') return withJsonKey(text, parentPath, { [key]: value });

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  const written = (indent: string): string => JSON.stringify(value, null, step).replaceAll('\n', lineEnd + indent);
  const old = findNodeAtLocation(parent, [key]);
  if (old) return text.slice(0, old.offset) + written(indentAt(old.offset)) + text.slice(endOf(old));

  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const outer = indentAt(parent.offset);
  const inner = last && indentAt(last.offset).length > outer.length ? indentAt(last.offset) : outer + step;
  const at = text.slice(0, close).trimEnd().length;
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const added = `${lineEnd}${inner}${JSON.stringify(key)}: ${written(inner)}${hasTrailingComma ? ',' : ''}`;
  const head =
    last && !hasTrailingComma ? `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}` : text.slice(0, at);
  return head + added + (text.slice(at, close).includes('\n') ? '' : lineEnd + outer) + text.slice(at);
}

/** Adds an item to the end of the array at `path`, on a line of its own if the last item has one. */
export function withJsonItem(text: string, path: readonly string[], item: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const array = root && findNodeAtLocation(root, [...path]);
  if (array?.type !== 'array') return withJsonKey(text, path, [item]);
  const last = array.children?.at(-1);
  const written = JSON.stringify(item);
  if (!last) return text.slice(0, array.offset + 1) + written + text.slice(array.offset + 1);
  const lineStart = /\r?\n[ \t]*$/.exec(text.slice(array.offset, last.offset))?.[0];
  if (!lineStart) return `${text.slice(0, endOf(last))}, ${written}${text.slice(endOf(last))}`;
  const at = text.slice(0, endOf(array) - 1).trimEnd().length;
  const [before, after] = commaAfter(text, last) === undefined ? [',', ''] : ['', ','];
  return (
    text.slice(0, endOf(last)) + before + text.slice(endOf(last), at) + lineStart + written + after + text.slice(at)
  );
}

/** A number at the end of `path` names an item of an array. */
export function withoutJsonKey(text: string, path: readonly (string | number)[]): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const node = root && findNodeAtLocation(root, [...path]);
  const property = node?.parent?.type === 'array' ? node : node?.parent;
  const siblings = property?.parent?.children;
  if (!property || !siblings) return text;
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  // The comma is marked in place, so that the offsets stay valid until the text is cut.
  const marked = comma === undefined ? text : `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
  const before = marked.slice(0, property.offset).replace('\0', '');
  const after = marked.slice(endOf(property)).replace('\0', '');
  const lineStart = before.lastIndexOf('\n') + 1;
  const restOfLine = /^[ \t]*\r?\n/.exec(after)?.[0];
  if (!restOfLine || before.slice(lineStart).trim() !== '') return before + after;
  return before.slice(0, lineStart) + after.slice(restOfLine.length);
}

function commaAfter(text: string, property: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(property));
  return Number(scanner.scan()) === COMMA_TOKEN ? scanner.getTokenOffset() : undefined;
}

const endOf = ({ offset, length }: Node): number => offset + length;
