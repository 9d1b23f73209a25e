import { randomUUID } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasEntry } from '../open/disk.js';
import type { Repository } from '../repository.js';

/** This folder holds what a change would need for undoing it, and exists only while one runs. */
export const undoFolderOf = ({ location }: Repository): string => join(location.gitDir, 'toolpier-undo');

/** Moves a part of the undo folder to a place that nothing removes, and returns that. */
export function keepForUser(repository: Repository, part: string): string {
  const kept = join(repository.location.gitDir, `toolpier-kept-${randomUUID().slice(0, 8)}`);
  renameSync(join(undoFolderOf(repository), part), kept);
  return kept;
}

export function removeUndoFolder(repository: Repository): void {
  // The marker goes first, so that half a folder is never taken for an interrupted change.
  rmSync(runningMarkerOf(repository), { recursive: true, force: true });
  rmSync(undoFolderOf(repository), { recursive: true, force: true });
}

export const runningMarkerOf = (repository: Repository): string => join(undoFolderOf(repository), 'running');

/** Reports, once, a change during which toolpier was killed. The user may have worked on since, so it is not undone. */
export function interruptedChangeNote(repository: Repository): string | undefined {
  if (!hasEntry(undoFolderOf(repository))) return undefined;
  const wasRunning = hasEntry(runningMarkerOf(repository)) && hasEntry(join(undoFolderOf(repository), 'files'));
  const kept = wasRunning ? keepForUser(repository, 'files') : undefined;
  removeUndoFolder(repository);
  return (
    kept &&
    `An earlier git call was cut off when toolpier ended, and may have changed only some of its files. Check with git_status. Those files, as they were before it, are in ${kept}.`
  );
}
