import * as z from 'zod';
import type { Caller } from '../../../core/caller.js';
import { defineTool } from '../../../core/define-tool.js';
import { ToolError } from '../../../core/errors.js';
import { didYouMean } from '../../../core/nearest.js';
import type { Tool } from '../../../core/tool.js';
import type { CatalogEntry } from '../../catalog.js';
import { GET_SIGNATURES } from '../name.js';

const MAX_NAMES = 20;
const MAX_NAME_CHARS = 256;

/** `reachable` gives the tools that the caller's scripts may call. To the caller, no other tool exists. */
export function signaturesTool(reachable: (caller: Caller) => Promise<readonly CatalogEntry[]>): Tool {
  return defineTool({
    name: GET_SIGNATURES,
    description: 'Get the TypeScript types of the arguments and results of tools, to call them in run_code.',
    effect: 'read',
    openWorld: false,
    yieldsName: true,
    input: z.object({ names: z.array(z.string().max(MAX_NAME_CHARS)).min(1).max(MAX_NAMES) }),
    async run({ names }, { caller }) {
      const [{ declareTools }, { literal }] = await Promise.all([import('./declare.js'), import('./syntax.js')]);
      const entries = await reachable(caller);
      const found = new Set<CatalogEntry>();
      const misses: string[] = [];
      for (const name of new Set(names)) {
        const entry = entries.find((one) => one.name === name) ?? entries.find((one) => one.restName === name);
        if (entry) found.add(entry);
        else
          misses.push(
            `There is no tool ${literal(name)}.${didYouMean(
              name,
              entries.map((one) => one.name),
            )}`,
          );
      }
      if (found.size === 0) throw new ToolError(misses.join('\n'), 'invalid');
      const signed = [...found].map(({ name, definition, tool }) => ({
        name,
        description: definition.description,
        input: definition.inputSchema,
        output: tool.dataSchema?.() ?? definition.outputSchema,
      }));
      return [declareTools(signed), ...misses.map((miss) => `// ${miss}`)].join('\n');
    },
  });
}
