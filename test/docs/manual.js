import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');

const FENCED_BLOCK = /^( *)(`{3,})([^\n]*)\n([\s\S]*?)^\1\2$/gm;

/** The README and every page under docs/, as paths from the project's folder. */
export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name))
    .sort(),
];

export const readPage = (page) => readFileSync(resolve(ROOT, page), 'utf8');

export const withoutBlocks = (markdown) => markdown.replace(FENCED_BLOCK, '');

/** Each fenced block, with its language, its first line's number and the paragraph that leads in to it. */
export function blocksOf(markdown) {
  return [...markdown.matchAll(FENCED_BLOCK)].map((match) => {
    const [, indent, , language, body] = match;
    const before = markdown.slice(0, match.index);
    return {
      language,
      text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
      line: before.split('\n').length,
      leadIn: before.trimEnd().split('\n\n').at(-1),
    };
  });
}
