import { nameWords } from '../../core/nearest.js';
import type { Source } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import { listWithRest } from '../../core/wording.js';
import type { CatalogEntry } from '../catalog.js';
import { builtInSubject } from '../introduction.js';
import { shortened } from './hits.js';

const MOST_DESCRIBED = 30;
const MOST_NAMED = 200;
const MOST_TOPICS = 8;
const LINE_CHARS = 160;
const NAMES_CHARS = 300;
const NO_TOPIC = new Set(
  'get list create update delete add remove set retrieve post patch put api for the and from with all'.split(' '),
);

/** A line for each source of these tools. It is made of them alone, so it tells nothing of a tool that is denied. */
export function describeSources(entries: readonly CatalogEntry[]): string {
  const bySource = new Map<Source, CatalogEntry[]>();
  for (const entry of entries) {
    const own = bySource.get(entry.source) ?? [];
    own.push(entry);
    bySource.set(entry.source, own);
  }
  const lines = [...bySource].slice(0, MOST_DESCRIBED).map(([source, own]) => {
    const count = own.length === 1 ? '1 tool' : `${own.length} tools`;
    return shortened(
      `- ${source.name} (${count}): ${builtInSubject(source) ?? source.summary?.() ?? subjectOf(source, own)}`,
      LINE_CHARS,
    );
  });
  const others = sourceNames(entries).slice(MOST_DESCRIBED);
  if (others.length > 0) lines.push(`- Also: ${listWithRest(others, MOST_NAMED)}`);
  return lines.join('\n');
}

export function sourceNames(entries: readonly CatalogEntry[]): string[] {
  return [...new Set(entries.map(({ source }) => source.name))];
}

/** As many names as a tool's description has room for. */
export function fewSourceNames(entries: readonly CatalogEntry[]): string {
  const names = sourceNames(entries);
  let room = NAMES_CHARS;
  const fitting = names.filter((name) => {
    room -= name.length + 2;
    return room >= 0;
  });
  return listWithRest(names, fitting.length);
}

/** What a source's few tools say of themselves, or the words that the names of its many have most often. */
function subjectOf(source: Source, entries: readonly CatalogEntry[]): string {
  if (entries.length <= 2)
    return entries
      .map(({ tool }) => shortened(tool.description || shownName(tool), LINE_CHARS / entries.length - 20))
      .join(' ');
  const counts = new Map<string, number>();
  for (const { tool } of entries) {
    for (const word of nameWords(shownName(tool))) {
      if (word.length > 2 && word !== source.name && !NO_TOPIC.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  const commonest = [...counts].sort(([, a], [, b]) => b - a).map(([word]) => word);
  return commonest
    .filter((word) => !counts.has(`${word}s`))
    .slice(0, MOST_TOPICS)
    .join(', ');
}

/** The name that the model knows, without its source's prefix. */
function shownName({ name, override }: Tool): string {
  return override?.name ?? name;
}
