// File tools can put a bare repository together, and git would then read wherever that points, and quote it in errors.

import { hiddenError, type Roots } from '../../../core/roots.js';
import { namesIn } from '../../../system/paths/real-path.js';
import { walkFrom } from '../../../system/paths/walk-from.js';
import { findTop, type Location } from './locate.js';

/** Refuses a git folder that has links, unless its name is `.git`, which no tool can write. */
export async function refuseLinksToHidden({ gitDir, commonDir }: Location, roots: Roots): Promise<void> {
  for (const folder of new Set([gitDir, commonDir])) {
    refuseHiddenStore(folder, roots);
    if (namesIn(folder).includes('.git')) continue;
    await walkFrom(folder, true, (path, name, kind) => {
      if (name === 'hooks') return undefined;
      if (!kind.isSymbolicLink()) return true;
      throw hiddenError(`the link ${path}`, 'could lead git to a file that is', 'The user can remove the link.');
    });
  }
}

/** Refuses a folder that belongs to a repository which is hidden as a whole. */
export function refuseHiddenStore(folder: string, { hiddenFiles }: Roots): void {
  if (hiddenFiles?.globsAt(findTop(folder) ?? folder).isMatch) throw hiddenError(folder, 'is in a repository that is');
}
