import { join } from 'node:path';
import * as z from 'zod';
import { DataBudget } from '../../../core/data.js';
import type { TextOutput } from '../../../core/result.js';
import { spooling } from '../../../system/spool.js';
import { printable } from '../disk/folder.js';
import { type Walk, walk } from '../disk/walk.js';
import { atAnyDepth, glob, globTest, MAX_GLOBS } from '../globs.js';
import { pathsData, type TreeEntry, treeData, typeOf } from './data.js';
import { definePathTool, type PathCall, path } from './path-tool.js';

const excludePatterns = z.array(glob).max(MAX_GLOBS).default([]).describe('Globs, or names at any depth');
const skipIgnored = z.boolean().default(false).describe('Leave out .git and what .gitignore names');

const SHORTER = '[Pass skipIgnored: true to leave out .git and what .gitignore names, such as node_modules.]';

const ASK_FOR_LESS = 'Pass skipIgnored: true or excludePatterns, or name a folder further down.';

type WalkOptions = Omit<Walk, 'visit'>;

async function walkOptions(patterns: string[], skipIgnored: boolean, context: PathCall): Promise<WalkOptions> {
  const globs = patterns.flatMap((pattern) => (pattern.includes('*') ? pattern : atAnyDepth([pattern])));
  const { hidden, hiddenFiles } = await context.roots();
  return {
    signal: context.signal,
    hidden,
    hiddenFiles,
    skipIgnored,
    excluded: globs.length > 0 ? globTest(globs) : undefined,
  };
}

export const searchFiles = definePathTool({
  name: 'search_files',
  description: 'Find files and folders by name. Returns absolute paths.',
  effect: 'read',
  access: 'read',
  input: z.object({
    path,
    pattern: glob.describe('A glob below path: *.ts, or **/*.ts at any depth'),
    excludePatterns,
    skipIgnored,
  }),
  dataSchema: pathsData.schema,
  async run(real, { pattern, excludePatterns, skipIgnored }, context) {
    const options = await walkOptions(excludePatterns, skipIgnored, context);
    if (context.wantsData) {
      const budget = new DataBudget(ASK_FOR_LESS);
      const paths: string[] = [];
      const { hint, note } = await find(real, pattern, options, (path) => {
        budget.spend(path.length);
        paths.push(path);
        return true;
      });
      return pathsData.output({ paths }, hint, note);
    }
    return spooling(async (found) => {
      const write = (path: string) => found.write(`${found.length > 0 ? '\n' : ''}${printable(path)}`);
      const { hint, note } = await find(real, pattern, options, write);
      return {
        parts: [found.length > 0 ? found : `No matches found${hint}`, note],
        noteIfCut: skipIgnored ? '' : SHORTER,
      };
    });
  },
});

/** Hands each match to `take`, which returns false when it has no more room. */
async function find(top: string, pattern: string, options: WalkOptions, take: (path: string) => boolean) {
  const test = globTest([pattern]);
  const base = join(top, '/');
  let hasMatch = false;
  let hasRoom = true;
  let matchesDeeper = false;
  const note = await walk(top, {
    ...options,
    async visit(entries, enter) {
      const matches = test(entries.map((entry) => entry.path));
      if (!hasMatch && !pattern.includes('/'))
        matchesDeeper ||= test(entries.map((entry) => entry.name)).includes(true);
      for (const [at, entry] of entries.entries()) {
        if (matches[at]) {
          hasMatch = true;
          hasRoom = take(base + entry.path);
        }
        if (entry.isFolder && hasRoom) await enter(entry);
      }
    },
  });
  return {
    note,
    hint: matchesDeeper && !hasMatch ? `\nThere are some in folders below: search for **/${pattern}` : '',
  };
}

export const directoryTree = definePathTool({
  name: 'directory_tree',
  description: 'Show a folder and all below it as JSON.',
  effect: 'read',
  access: 'read',
  input: z.object({
    path,
    excludePatterns,
    skipIgnored,
    depth: z.int().min(1).optional().describe('Levels to show; default all'),
  }),
  dataSchema: treeData.schema,
  async run(real, { excludePatterns, skipIgnored, depth: deepest = Infinity }, context) {
    const options = await walkOptions(excludePatterns, skipIgnored, context);
    if (context.wantsData) return treeAsData(real, deepest, options);
    // The JSON is written during the walk, so that a huge tree takes bounded memory.
    return spooling(async (json) => {
      json.write('[');
      const note = await walk(real, {
        ...options,
        async visit(entries, enter, depth) {
          const line = `\n${'    '.repeat(depth - 1)}`;
          for (const [at, entry] of entries.entries()) {
            const fields = `"name": ${JSON.stringify(entry.name)},${line}    "type": "${entry.isFolder ? 'directory' : 'file'}"`;
            if (!json.write(`${at > 0 ? ',' : ''}${line}  {${line}    ${fields}`)) return;
            if (entry.isFolder && depth < deepest) {
              json.write(`,${line}    "children": [`);
              await enter(entry);
              json.write(']');
            }
            json.write(`${line}  }`);
          }
          if (entries.length > 0) json.write(line);
        },
      });
      json.write(']');
      // The note gets a block of its own, so that the first block stays valid JSON.
      return { parts: [json], note: note.trim(), noteIfCut: skipIgnored ? '' : SHORTER };
    });
  },
});

async function treeAsData(top: string, deepest: number, options: WalkOptions): Promise<TextOutput> {
  const budget = new DataBudget(ASK_FOR_LESS);
  const tree: TreeEntry[] = [];
  let next = tree;
  const note = await walk(top, {
    ...options,
    async visit(entries, enter, depth) {
      const siblings = next;
      for (const entry of entries) {
        budget.spend(entry.name.length);
        const children = entry.isFolder && depth < deepest ? [] : undefined;
        siblings.push({ name: entry.name, type: typeOf(entry.isFolder), ...(children && { children }) });
        if (!children) continue;
        next = children;
        await enter(entry);
      }
    },
  });
  return treeData.output({ entries: tree }, note);
}
