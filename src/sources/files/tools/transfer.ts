import { lstat } from 'node:fs/promises';
import * as z from 'zod';
import type { CallContext } from '../../../core/call-context.js';
import { defineTool } from '../../../core/define-tool.js';
import { ToolError } from '../../../core/errors.js';
import { entryAt, isWithin } from '../../../system/paths/real-path.js';
import { copy, move, type Transfer } from '../disk/transfer.js';
import { explain } from '../explain.js';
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

async function runTransfer(
  task: (transfer: Transfer) => Promise<void>,
  pastTense: string,
  typed: z.output<typeof input>,
  context: CallContext,
): Promise<string> {
  const source = context.path('source');
  const destination = context.path('destination');
  await lstat(source).catch((error: unknown) => Promise.reject(explain(error, typed.source)));
  if (entryAt(destination))
    throw new ToolError(`${typed.destination} already exists. Give the full new path, or delete what is there first.`);
  if (isWithin(destination, source))
    throw new ToolError(
      `${typed.source} cannot be ${pastTense} into itself. Choose a destination outside it.`,
      'invalid',
    );
  if ((await context.roots()).hidden.some((hidden) => isWithin(hidden, source)))
    throw new ToolError(`Access denied - ${typed.source} holds toolpier's state. Name what is inside it.`, 'denied');
  await task({ source, destination, signal: context.signal }).catch((error: unknown) =>
    Promise.reject(
      explain(error, `Nothing was ${pastTense}: ${typed.source}, something in it or ${typed.destination}`),
    ),
  );
  return `Successfully ${pastTense} ${typed.source} to ${typed.destination}`;
}
