// Every git command that changes files of the work tree runs through `changeFiles`.

import { rmSync } from 'node:fs';
import { codeOf, messageOf, ToolError } from '../../../core/errors.js';
import { conflictedFiles, nextStep, stoppedError } from '../conflicts.js';
import { hasEntry } from '../open/disk.js';
import { indexLockOf } from '../open/turns.js';
import type { GitResult } from '../process/run-git.js';
import type { CommandOptions, Repository } from '../repository.js';
import { refuseSkippedFilters } from '../trust/filters.js';
import { joinLines } from '../wording.js';
import { bytesOf, type GitPath, listPaths, NAME_ONLY, pathsBetween } from './changed-paths.js';
import { isDiskFull } from './full-disk.js';
import { removeUndoFolder } from './interrupted.js';
import { refuseForbidden, refuseUnwritable } from './permission.js';
import { entriesAt } from './saved-files.js';
import { Undo } from './undo.js';

export interface Change {
  command: readonly string[];
  options?: CommandOptions;
  /** The files that the command would change, create or remove. */
  paths: readonly GitPath[];
  /** A commit whose attributes the command will bring in. */
  incoming?: string | undefined;
  /** A merge may follow a rename to other files than `paths`, and may need a merge driver. */
  merges?: boolean;
  /** Whether a stop at a conflict is left for the caller to resolve. Any other failure is undone. */
  mayStop?: boolean;
  explainStop?(): Promise<ToolError>;
  /** This is added to the error when the command fails. */
  advice?: string | undefined;
}

/** A command failed, and everything is as it was before. */
export class UndoneError extends ToolError {
  constructor(
    message: string,
    readonly result: GitResult,
    /** The files that had conflicts when it stopped. */
    readonly conflicts: readonly string[],
  ) {
    super(message);
  }
}

/** Makes a change whole, if the roots and the protected paths allow it. Otherwise it throws, and says what is left. */
export function changeFiles(repository: Repository, change: Change): Promise<void> {
  return repository.withWorkTreeLocked(() => changeOrUndo(repository, change));
}

async function changeOrUndo(repository: Repository, change: Change): Promise<void> {
  const { incoming, merges } = change;
  const paths = [...new Set(change.paths)];
  refuseForbidden(repository, paths);
  await refuseSkippedFilters(repository, bytesOf(paths), { incoming, merges });
  refuseUnwritable(repository, paths);
  refuseLockedIndex(repository);
  const undo = await prepareUndo(repository, [...paths, ...(await renamedHere(repository, change))]);
  try {
    // Saving a file changes the time by which git tells that it is unchanged.
    await refreshIndex(repository);
    const result = await repository.write(change.command, change.options);
    await settle(repository, change, result, undo);
  } finally {
    undo.discard();
    await refreshIndex(repository).catch(() => undefined);
  }
}

/** Lets git note which files are unchanged, since reads leave the index alone. */
export async function refreshIndex(repository: Repository): Promise<void> {
  await repository.attempt(['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh']);
}

async function settle(repository: Repository, change: Change, result: GitResult, undo: Undo): Promise<void> {
  // The index was not locked before, and git cannot remove its lock when the system kills it.
  if (result.exit.signal && result.exit.signal !== 'SIGTERM') rmSync(indexLockOf(repository.location), { force: true });
  const conflicts = result.ok ? [] : await conflictedFiles(repository);
  const ending = await endingOf(repository, change, result, undo, conflicts);
  const reason = { ...result, stderr: result.stderr || String(result.stdout).trim() };
  if (ending === 'failed') {
    const { isWhole, report } = await undo.run(result);
    const operation = await repository.operation();
    const state = operation && `The ${operation} is still in progress. ${nextStep(operation)}`;
    const { message } = repository.failure(reason, joinLines(report, change.advice, state));
    throw isWhole ? new UndoneError(message, result, conflicts) : new ToolError(message);
  }
  if (change.merges) await undoIfForbidden(repository, change, result, undo);
  if (ending === 'stopped') {
    throw await (change.explainStop?.() ?? stoppedError(repository, reason));
  }
  if (result.ok) return;
  const branch = await repository.currentBranch();
  const head = `${branch ? `on '${branch}', ` : ''}at ${await repository.shortId()}`;
  throw repository.failure(result, `The change itself was made before this. HEAD is ${head}.`);
}

async function endingOf(
  repository: Repository,
  change: Change,
  result: GitResult,
  undo: Undo,
  conflicts: readonly string[],
): Promise<'made' | 'stopped' | 'failed'> {
  // Some versions of git report a file that they could not write, and then succeed.
  if (result.ok) return /^error: /m.test(result.stderr) && (await isHalfWritten(repository, undo)) ? 'failed' : 'made';
  // On a full disk git may have lost its own notes of how to go on.
  if (isDiskFull(repository.top)) return 'failed';
  if (change.mayStop && result.exit.code === 1) {
    if (conflicts.length > 0) return 'stopped';
    // An empty pick, or a hook that refuses the commit, leaves a choice to make too.
    const waits = await Promise.all(
      ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].map((ref) => repository.hasRef(ref)),
    );
    if (waits.includes(true) && !(await isHalfWritten(repository, undo))) return 'stopped';
  }
  // A hook that runs after the change can fail, or outlast the call.
  const hasEnded = (await undo.state.hasHeadMoved()) && !(await repository.operation());
  return hasEnded && !(await isHalfWritten(repository, undo)) ? 'made' : 'failed';
}

/** Tells whether a file that the command meant to change differs from what the index now says. */
async function isHalfWritten(repository: Repository, undo: Undo): Promise<boolean> {
  const touched = new Set([...undo.changedFiles(), ...(await undo.changedInIndex())]);
  const differing = await listPaths(repository, ['diff', '--ignore-submodules', ...NAME_ONLY], {
    settings: [['diff.autorefreshindex', 'true']],
  });
  return differing.some((path) => touched.has(path));
}

/** Only the merge itself finds out where renames lead. */
async function undoIfForbidden(
  repository: Repository,
  { paths }: Change,
  result: GitResult,
  undo: Undo,
): Promise<void> {
  const foreseen = new Set(paths);
  const others = [...undo.changedFiles(), ...(await undo.changedInIndex())].filter((path) => !foreseen.has(path));
  try {
    refuseForbidden(repository, others);
  } catch (error) {
    const { isWhole, report } = await undo.run(result);
    throw isWhole ? error : new ToolError(`A rename led this to files that it may not change.\n${report}`, 'denied');
  }
}

/** A file that is missing here may have been renamed, and a merge would then change it under its new name. */
async function renamedHere(repository: Repository, { paths, incoming, merges }: Change): Promise<GitPath[]> {
  if (!merges || !incoming || [...entriesAt(repository.top, paths).values()].every(Boolean)) return [];
  return pathsBetween(repository, incoming, 'HEAD', '--diff-filter=A');
}

async function prepareUndo(repository: Repository, paths: readonly GitPath[]): Promise<Undo> {
  try {
    return await Undo.prepare(repository, paths);
  } catch (error) {
    removeUndoFolder(repository);
    if (codeOf(error) === undefined) throw error;
    throw new ToolError(
      `Nothing was changed: the files could not be saved first (${messageOf(error)}). Check that the disk has room, and that they can be read.`,
    );
  }
}

function refuseLockedIndex({ location }: Repository): void {
  if (!hasEntry(indexLockOf(location))) return;
  throw new ToolError(
    `Nothing was changed: another git program holds ${indexLockOf(location)}. Try again. If none is running, the user can delete that file.`,
  );
}
