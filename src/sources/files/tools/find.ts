import { join } from 'node:path';
import * as z from 'zod';
import { spooling } from '../../../system/spool.js';
import { printable } from '../disk/folder.js';
import { walk } from '../disk/walk.js';
import type { GlobTest } from '../globs.js';
import { atAnyDepth, glob, globTest, MAX_GLOBS } from '../globs.js';
import { definePathTool, path } from './path-tool.js';

const excludePatterns = z.array(glob).max(MAX_GLOBS).default([]).describe('Globs, or names at any depth');

function exclusion(patterns: string[]): GlobTest | undefined {
  if (patterns.length === 0) return undefined;
  return globTest(patterns.flatMap((pattern) => (pattern.includes('*') ? pattern : atAnyDepth([pattern]))));
}

export const searchFiles = definePathTool({
  name: 'search_files',
  description: 'Find files and folders by name. Gives absolute paths.',
  effect: 'read',
  access: 'read',
  input: z.object({
    path,
    pattern: glob.describe('A glob below path: *.ts, or **/*.ts at any depth'),
    excludePatterns,
  }),
  run: (real, { pattern, excludePatterns }, { signal, roots }) =>
    spooling(async (found) => {
      const test = globTest([pattern]);
      const base = join(real, '/');
      let matchesDeeper = false;
      const note = await walk(real, {
        signal,
        hidden: (await roots()).hidden,
        excluded: exclusion(excludePatterns),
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
      return { parts: [found.length > 0 ? found : `No matches found${hint}`, note] };
    }),
});

export const directoryTree = definePathTool({
  name: 'directory_tree',
  description: 'Show a folder and all below it as JSON.',
  effect: 'read',
  access: 'read',
  input: z.object({ path, excludePatterns, depth: z.int().min(1).optional().describe('Levels to show; default all') }),
  run: (real, { excludePatterns, depth: deepest = Infinity }, { signal, roots }) =>
    // Written as it is walked, so that a huge tree takes bounded memory.
    spooling(async (json) => {
      json.write('[');
      const note = await walk(real, {
        signal,
        hidden: (await roots()).hidden,
        excluded: exclusion(excludePatterns),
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
      // A block of its own, so that the first stays JSON.
      return { parts: [json], note: note.trim() };
    }),
});
