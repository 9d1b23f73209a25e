import * as z from 'zod';
import type { CallContext } from '../../../core/call-context.js';
import { defineTool, type ToolOptions } from '../../../core/define-tool.js';
import type { ToolOutput } from '../../../core/result.js';
import { HIDDEN_LEFT_OUT, type PathAccess } from '../../../core/roots.js';
import type { Tool } from '../../../core/tool.js';
import { explain } from '../../../system/disk/explain.js';
import { REMOTE_CALL_MS, watchingMounts } from '../../../system/disk/remote.js';
import { withoutHidden } from '../disk/folder.js';

export const path = z.string();
export const pathInput = z.object({ path });

/** The call, with a signal that also aborts when the path's mount stops answering. */
export type PathCall = Pick<CallContext, 'signal' | 'roots' | 'wantsData'>;

/** `real` is the confined path; `args.path` stays as it was typed, for the result. */
export type PathTask<Args> = (real: string, args: Args, call: PathCall) => Promise<ToolOutput>;

type PathToolOptions<Args> = Omit<ToolOptions<Args>, 'paths' | 'run'> & { access: PathAccess; run: PathTask<Args> };

/** Makes a tool that works on its `path` argument. */
export function definePathTool<Args extends { path: string }>({ access, run, ...traits }: PathToolOptions<Args>): Tool {
  return defineTool<Args>({ ...traits, paths: { path: { access } }, run: onConfinedPath(run) });
}

/** Runs `task` on the call's `path` argument, and puts system errors in plain words. */
export function onConfinedPath<Args extends { path?: unknown }>(task: PathTask<Args>) {
  return async (args: Args, context: CallContext): Promise<ToolOutput> => {
    try {
      const real = context.path('path');
      return await watchingMounts([real], context.signal, REMOTE_CALL_MS, (signal) =>
        task(real, args, { signal, wantsData: context.wantsData, roots: () => context.roots() }),
      );
    } catch (error) {
      throw explain(error, String(args.path));
    }
  };
}

/** Returns those of a folder's entries that may be listed, and a line to add if there are others. */
export async function listable<Entry extends { name: string }>(
  all: Entry[],
  folder: string,
  call: PathCall,
): Promise<{ entries: Entry[]; notes: string[] }> {
  const entries = withoutHidden(all, folder, (await call.roots()).hiddenFiles);
  return { entries, notes: entries.length < all.length ? [HIDDEN_LEFT_OUT] : [] };
}
