// A merge, rebase, cherry-pick or revert can stop halfway. These errors say how to go on.

import { ToolError } from '../../core/errors.js';
import { listWithRest } from '../../core/wording.js';
import { type GitResult, recordsOf } from './process/run-git.js';
import type { Operation, Repository } from './repository.js';
import { listNames } from './wording.js';

const TOOL_OF: Record<Operation, string> = {
  merge: 'git_merge',
  rebase: 'git_rebase',
  'cherry-pick': 'git_cherry_pick',
  revert: 'git_revert',
};

export async function conflictedFiles(repository: Repository): Promise<string[]> {
  const records = recordsOf(await repository.git(['ls-files', '--unmerged', '-z']));
  return [...new Set(records.map((record) => record.slice(record.indexOf('\t') + 1)))];
}

/** The caller must resolve every conflict, so this list is longer than other lists of names. */
export const listConflicts = (files: readonly string[]): string => listWithRest(files, 100);

/** Only one operation runs at a time, so that aborting a failed one can never undo another. */
export async function requireNoOperation(repository: Repository): Promise<void> {
  const operation = await repository.operation();
  if (operation) throw new ToolError(`Nothing was done: a ${operation} is in progress. ${nextStep(operation)}`);
  const files = await conflictedFiles(repository);
  if (files.length > 0)
    throw new ToolError(
      `Nothing was done: ${listNames(files)} has conflicts. Resolve them, and stage them with git_add.`,
    );
}

export async function requireOperation(repository: Repository, wanted: Operation): Promise<void> {
  const operation = await repository.operation();
  if (operation === wanted) return;
  const other = operation ? ` A ${operation} is in progress instead. ${nextStep(operation)}` : '';
  throw new ToolError(`No ${wanted} is in progress.${other}`);
}

export async function requireResolved(repository: Repository, operation: Operation): Promise<void> {
  const files = await conflictedFiles(repository);
  if (files.length === 0) return;
  throw new ToolError(
    `Nothing was done: there are still conflicts in: ${listConflicts(files)}\nEdit those files, and stage them with git_add. ${nextStep(operation)}`,
  );
}

/** Returns the error for a command that stopped for the caller to decide something. */
export async function stoppedError(repository: Repository, result: GitResult): Promise<ToolError> {
  const operation = await repository.operation();
  const files = await conflictedFiles(repository);
  if (!operation) {
    return new ToolError(
      `There are conflicts in: ${listConflicts(files)}\nEdit those files, and stage them with git_add. To give up, take them from HEAD with git_restore.`,
    );
  }
  if (files.length === 0) return repository.failure(result, `The ${operation} has stopped. ${nextStep(operation)}`);
  const at = /^error: could not (?:apply|revert) (.*)/m.exec(result.stderr.replaceAll('\r', '\n'))?.[1];
  return new ToolError(
    `The ${operation} stopped${at ? ` at ${at}` : ''} with conflicts in: ${listConflicts(files)}\nEdit those files, and stage them with git_add. ${nextStep(operation)}`,
  );
}

export function nextStep(operation: Operation): string {
  if (operation === 'merge') return 'Finish it with git_commit, or abort it with git_merge {"action": "abort"}.';
  return `Continue with ${TOOL_OF[operation]} {"action": "continue"}, leave this commit out with "skip", or cancel with "abort".`;
}
