import { join } from 'node:path';
import { entryAt } from './real-path.js';

/** Tells whether git takes this folder for a repository's own, whatever its name. */
export function isGitFolder(folder: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => entryAt(join(folder, name)) !== undefined);
}
