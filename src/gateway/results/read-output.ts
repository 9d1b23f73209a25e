import * as z from 'zod';
import type { Caller } from '../../core/caller.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { Tool } from '../../core/tool.js';
import { matchingLines } from './matching-lines.js';
import { overflowNotice, pageOf } from './page.js';
import type { OutputStore } from './store.js';

export const READ_OUTPUT = 'read_output';

export function readOutputTool(store: OutputStore, limitFor: (caller: Caller) => number): Tool {
  const tool = defineTool({
    name: READ_OUTPUT,
    description: 'Read on in a result that was cut, or search it.',
    effect: 'read',
    openWorld: false,
    input: z.object({
      id: z.string().describe('From the notice in the cut result'),
      offset: z.int().min(0).default(0).describe('The character to start at'),
      pattern: z.string().max(1000).optional().describe('A regular expression: give only the lines that match'),
    }),
    async run({ id, offset, pattern }, { caller, signal }) {
      const text = await store.get(caller, id);
      if (offset > text.length)
        throw new ToolError(`offset is past the end: the output has ${text.length} characters.`, 'invalid');
      if (pattern === undefined) return pageOf(text, id, offset, limitFor(caller));
      const { lines, resumeAt } = await matchingLines(text, pattern, { offset, limit: limitFor(caller), signal });
      if (resumeAt === undefined)
        return (lines.length > 0 ? lines.join('\n') : 'No line matches.') + overflowNotice(text);
      return `${lines.join('\n')}\n[More may match. Call read_output with ${JSON.stringify({ id, offset: resumeAt, pattern })} to go on.]`;
    },
  });
  return { ...tool, listed: 'mcp' };
}
