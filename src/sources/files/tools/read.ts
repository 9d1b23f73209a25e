import * as z from 'zod';
import { DataBudget, tooMuchData } from '../../../core/data.js';
import { defineTool } from '../../../core/define-tool.js';
import { messageOf } from '../../../core/errors.js';
import type { TextOutput } from '../../../core/result.js';
import type { Roots } from '../../../core/roots.js';
import type { Tool } from '../../../core/tool.js';
import { explain } from '../../../system/disk/explain.js';
import { REMOTE_CALL_MS, watchingMounts } from '../../../system/disk/remote.js';
import { Spool, spooling } from '../../../system/spool.js';
import { readText } from '../text/read-text.js';
import { filesData } from './data.js';
import { definePathTool, path } from './path-tool.js';

const MAX_FILES_READ = 1000;

// Some models fill every optional number with 0, so it counts as left out.
const lineCount = (description: string) => z.int().min(0).optional().describe(description);

export const readTextFile = definePathTool({
  name: 'read_text_file',
  description: 'Read a text file, or some of its lines.',
  effect: 'read',
  access: 'read',
  input: z
    .object({
      path,
      head: lineCount('Only the first N lines'),
      tail: lineCount('Only the last N lines'),
      offset: lineCount('Line to start at, from 1'),
      limit: lineCount('Most lines to read from offset'),
      encoding: z.string().optional().describe('Such as windows-1252 or shift_jis; default utf-8'),
    })
    .refine(
      ({ head, tail, offset, limit }) => [head, tail, offset || limit].filter(Boolean).length <= 1,
      'Give only one of: head, tail, or offset and limit.',
    ),
  run: (real, { head, tail, offset, limit, encoding }, { signal, wantsData }) =>
    spooling(async (text) => {
      const note = await readText(real, text, { tail, offset, limit: head || limit, encoding, signal });
      const parts = note ? [text, note] : [text];
      // A script gets a file as its text. The data is for the library's `read`.
      if (wantsData && text.overflowed) throw tooMuchData('Give offset and limit.');
      if (wantsData) return { parts };
      return {
        parts,
        // The getter loads a long file into memory only for a caller that wants the data.
        get data() {
          const content = text.read(0, text.length);
          return { content, isWhole: !text.overflowed && content.length === text.length };
        },
      };
    }),
});

export const readFile: Tool = { ...readTextFile, name: 'read_file', listed: 'nowhere', aliasOf: readTextFile.name };

export const readMultipleFiles = defineTool({
  name: 'read_multiple_files',
  description: 'Read several text files. One that fails does not stop the others.',
  effect: 'read',
  input: z.object({ paths: z.array(path).min(1).max(MAX_FILES_READ) }),
  dataSchema: filesData.schema,
  // Each path is confined here, since the gateway would refuse the whole call for one of them.
  async run({ paths }, context) {
    const { signal } = context;
    const roots = await context.roots();
    if (context.wantsData) return readEach(paths, roots, signal);
    const text = new Spool();
    for (const [index, path] of paths.entries()) {
      if (index > 0 && !text.write('\n---\n')) break;
      try {
        const note = await readConfined(path, text, `${path}:\n`, roots, signal);
        text.write(`${note}\n`);
      } catch (error) {
        if (signal.aborted) text.dispose();
        signal.throwIfAborted();
        text.write(`${path}: Error - ${messageOf(explain(error, path))}`);
      }
    }
    return { parts: [text] };
  },
});

async function readEach(paths: string[], roots: Roots, signal: AbortSignal): Promise<TextOutput> {
  const fix = 'Read fewer files in one call.';
  const budget = new DataBudget(fix);
  const files = [];
  const notes = [];
  for (const path of paths) {
    const text = new Spool();
    try {
      const note = await readConfined(path, text, '', roots, signal);
      files.push({ path, text: text.read(0, text.length) });
      if (note) notes.push(`${path}: ${note.trim()}`);
    } catch (error) {
      signal.throwIfAborted();
      files.push({ path, error: messageOf(explain(error, path)) });
    } finally {
      text.dispose();
    }
    if (text.overflowed) throw tooMuchData(fix);
    budget.spend(text.length);
  }
  return filesData.output({ files }, ...notes);
}

async function readConfined(
  path: string,
  text: Spool,
  heading: string,
  roots: Roots,
  signal: AbortSignal,
): Promise<string> {
  const real = await roots.confine(path, 'read');
  return watchingMounts([real], signal, REMOTE_CALL_MS, (signal) => readText(real, text, { heading, signal }));
}
