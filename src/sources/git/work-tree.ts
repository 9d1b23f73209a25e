import { readdirSync } from 'node:fs';
import { ToolError } from '../../core/errors.js';
import type { Roots } from '../../core/roots.js';
import { statOf } from './open/disk.js';

/** Git may put any files in a new clone or worktree, so no protected path may lie inside its folder. */
export async function requireEmptyFolder(folder: string, roots: Roots): Promise<void> {
  await roots.confine(folder, 'clear');
  const stats = statOf(folder);
  if (stats && !(stats.isDirectory() && readdirSync(folder).length === 0))
    throw new ToolError(`${folder} already exists, and is not an empty folder. Choose another folder.`);
}
