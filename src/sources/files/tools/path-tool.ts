import * as z from 'zod';
import type { CallContext } from '../../../core/call-context.js';
import { defineTool, type ToolOptions } from '../../../core/define-tool.js';
import type { ToolOutput } from '../../../core/result.js';
import type { PathAccess } from '../../../core/roots.js';
import type { Tool } from '../../../core/tool.js';
import { explain } from '../explain.js';

export const path = z.string();

export interface PathToolDefinition<Args> extends Omit<ToolOptions<Args>, 'paths' | 'run'> {
  access: PathAccess;
  /** `real` is the confined path; `args.path` stays as it was typed, for the result. */
  run(real: string, args: Args, context: CallContext): Promise<ToolOutput>;
}

/** Makes a tool that works on its `path` argument, and whose system errors are put in plain words. */
export function definePathTool<Args extends { path: string }>(definition: PathToolDefinition<Args>): Tool {
  const { access, run, ...traits } = definition;
  return defineTool<Args>({
    ...traits,
    paths: { path: { access } },
    async run(args, context) {
      try {
        return await run(context.path('path'), args, context);
      } catch (error) {
        throw explain(error, args.path);
      }
    },
  });
}
