import { rmSync } from 'node:fs';
import { awaitTreeSync, endTreesSync } from '../launcher/process-tree.js';
import { releasePlace } from '../sandbox/placeholder.js';
import { refuseIfChanged, type WatchedPath } from '../sandbox/watched-path.js';

/** Something that must not outlive toolpier. It is plain data, since another process may have to clear it. */
export type Leftover =
  { tree: number; finishMs?: number | undefined } | { hold: string } | { watched: WatchedPath } | { temporary: string };

/** Programs end first, so that none runs on without its guards. */
export function clearLeftovers(leftovers: readonly Leftover[], graceMs: number): void {
  const start = Date.now();
  const programs = leftovers.filter((leftover) => 'tree' in leftover);
  for (const { tree, finishMs } of programs) if (finishMs) awaitTreeSync(tree, start + finishMs);
  const trees = programs.map(({ tree }) => tree);
  endTreesSync(trees, graceMs);
  for (const leftover of leftovers) {
    try {
      if ('hold' in leftover) releasePlace(leftover.hold);
      if ('watched' in leftover) refuseIfChanged(leftover.watched);
      if ('temporary' in leftover) rmSync(leftover.temporary, { recursive: true, force: true });
    } catch {
      // Nobody is left to tell, and the others must still be cleared.
    }
  }
}
