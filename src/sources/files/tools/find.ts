import { join } from 'node:path';
import * as z from 'zod';
import { spooling } from '../../../system/spool.js';
import { printable } from '../disk/folder.js';
import { type Walk, walk } from '../disk/walk.js';
import { atAnyDepth, glob, globTest, MAX_GLOBS } from '../globs.js';
import { definePathTool, type PathCall, path } from './path-tool.js';

const excludePatterns = z.array(glob).max(MAX_GLOBS).default([]).describe('Globs, or names at any depth');
const skipIgnored = z.boolean().default(false).describe('Leave out .git and what .gitignore names');

const SHORTER = '[Pass skipIgnored: true to leave out .git and what .gitignore names, such as node_modules.]';

async function walkOptions(patterns: string[], skipIgnored: boolean, context: PathCall): Promise<Omit<Walk, 'visit'>> {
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
  run: (real, { pattern, excludePatterns, skipIgnored }, context) =>
    spooling(async (found) => {
      const test = globTest([pattern]);
      const base = join(real, '/');
      let matchesDeeper = false;
      const note = await walk(real, {
        ...(await walkOptions(excludePatterns, skipIgnored, context)),
        async visit(entries, enter) {
          const matches = test(entries.map((entry) => entry.path));
          if (found.length === 0 && !pattern.includes('/'))
            matchesDeeper ||= test(entries.map((entry) => entry.name)).includes(true);
          for (const [at, entry] of entries.entries()) {
            if (matches[at]) found.write(`${found.length > 0 ? '\n' : ''}${printable(base + entry.path)}`);
            if (entry.isFolder && !found.overflowed) await enter(entry);
          }
        },
      });
      const hint = matchesDeeper ? `\nThere are some in folders below: search for **/${pattern}` : '';
      return {
        parts: [found.length > 0 ? found : `No matches found${hint}`, note],
        noteIfCut: skipIgnored ? '' : SHORTER,
      };
    }),
});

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
  run: (real, { excludePatterns, skipIgnored, depth: deepest = Infinity }, context) =>
    // The JSON is written during the walk, so that a huge tree takes bounded memory.
    spooling(async (json) => {
      json.write('[');
      const note = await walk(real, {
        ...(await walkOptions(excludePatterns, skipIgnored, context)),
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
    }),
});
