import { lstat } from 'node:fs/promises';
import * as z from 'zod';
import type { CallContext } from '../../../core/call-context.js';
import { defineTool } from '../../../core/define-tool.js';
import { ToolError } from '../../../core/errors.js';
import { statsOf } from '../../../system/disk/entry.js';
import { explain } from '../../../system/disk/explain.js';
import { watchingMounts } from '../../../system/disk/remote.js';
import { mountsWithin } from '../../../system/paths/mounts.js';
import { isWithin } from '../../../system/paths/real-path.js';
import { copy, move, type Transfer } from '../disk/transfer.js';
import { path } from './path-tool.js';

const input = z.object({ source: path, destination: path.describe('The new path itself, which must not exist') });

export const moveFile = defineTool({
  name: 'move_file',
  description: 'Move or rename a file, a link or a folder. Never overwrites.',
  effect: 'destructive',
  paths: { source: { access: 'replace' }, destination: { access: 'replace' } },
  input,
  run: (args, context) => runTransfer(move, 'moved', args, context),
});

export const copyFile = defineTool({
  name: 'copy_file',
  description: 'Copy a file, or a folder with all in it. Never overwrites.',
  effect: 'write',
  paths: { source: { access: 'read' }, destination: { access: 'replace' } },
  input,
  run: (args, context) => runTransfer(copy, 'copied', args, context),
});

type TransferTask = (transfer: Transfer) => Promise<string[]>;
type Typed = z.output<typeof input>;

async function runTransfer(task: TransferTask, pastTense: string, typed: Typed, context: CallContext): Promise<string> {
  const source = context.path('source');
  const destination = context.path('destination');
  if (destination === source && (await statsOf(source))) throw alreadyExists(typed);
  if (isWithin(destination, source))
    throw new ToolError(
      `${typed.source} cannot be ${pastTense} into itself. Choose a destination outside it.`,
      'invalid',
    );
  const { hidden, hiddenFiles } = await context.roots();
  await hiddenFiles?.refuseTransfer(source, destination, typed.source);
  if (hidden.some((path) => isWithin(path, source)))
    throw new ToolError(`Access denied - ${typed.source} holds toolpier's state. Name what is inside it.`, 'denied');
  // Only a copy goes into the mounts below its source.
  const inner = task === copy ? mountsWithin(source).flatMap(({ remote }) => remote ?? []) : [];
  if (inner.length > 0) await Promise.all(inner.map((mount) => mount.ask()));
  const paths = [source, destination, ...inner.map(({ path }) => path)];
  const lost = await watchingMounts(paths, context.signal, Infinity, async (signal) => {
    await lstat(source).catch((error: unknown) => Promise.reject(explain(error, typed.source)));
    if (await statsOf(destination)) throw alreadyExists(typed);
    const subject = `Nothing was ${pastTense}: ${typed.source}, something in it or ${typed.destination}`;
    return task({ source, destination, signal }).catch((error: unknown) => Promise.reject(explain(error, subject)));
  });
  const note = lost.length > 0 ? `\n[The new place could not keep: ${lost.join(', ')}]` : '';
  return `Successfully ${pastTense} ${typed.source} to ${typed.destination}${note}`;
}

function alreadyExists({ destination }: Typed): ToolError {
  return new ToolError(`${destination} already exists. Give the full new path, or delete what is there first.`);
}
