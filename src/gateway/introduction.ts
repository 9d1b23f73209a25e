import type { Source } from '../core/source.js';
import { listWithRest } from '../core/wording.js';
import type { CatalogEntry } from './catalog.js';

/** Claude Code keeps 2 KB of instructions, most of which should be left for the servers' own. */
const MOST_CHARS = 500;
const MOST_SOURCES = 30;

const BUILT_IN = new Map([
  ['git', 'git repositories'],
  ['files', 'local files'],
  ['search', 'web search'],
]);

/**
 * The first sentence of toolpier's instructions, by which Codex describes the whole server. `entries` are the tools
 * that the caller may use, and `starting` the servers whose tools are still to come.
 */
export function introduction(entries: readonly CatalogEntry[], starting: readonly Source[]): string | undefined {
  const toolsBySource = new Map<Source, string[]>();
  for (const { source, name } of entries) {
    const tools = toolsBySource.get(source) ?? [];
    tools.push(name);
    toolsBySource.set(source, tools);
  }
  for (const source of starting) if (!toolsBySource.has(source)) toolsBySource.set(source, []);
  if (toolsBySource.size === 0) return undefined;

  const sentence = (examples: number): string => {
    const subjects = [...toolsBySource].map(([source, tools]) => subjectOf(source, tools, examples));
    return `Tools for ${listWithRest(subjects, MOST_SOURCES)}, served by toolpier.`;
  };
  return [3, 1].map(sentence).find(({ length }) => length <= MOST_CHARS) ?? sentence(0);
}

/** What one of toolpier's own sources is for. A server may have the same name. */
export function builtInSubject({ name, prefix, passesResultsWhole }: Source): string | undefined {
  return prefix || passesResultsWhole ? undefined : BUILT_IN.get(name);
}

function subjectOf(source: Source, tools: readonly string[], examples: number): string {
  const { name } = source;
  const builtIn = builtInSubject(source);
  if (builtIn) return builtIn;
  const addsNothing = examples === 0 || tools.every((tool) => tool === name);
  return addsNothing ? name : `${name} (${listWithRest(tools, examples)})`;
}
