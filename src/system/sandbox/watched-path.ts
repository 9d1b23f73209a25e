import { randomBytes } from 'node:crypto';
import { readlinkSync, renameSync } from 'node:fs';
import { entryAt } from '../paths/real-path.js';

/** A protected path that no mount can cover, and what was there before the program ran. */
export interface WatchedPath {
  path: string;
  identity?: string | undefined;
}

export function watchPath(path: string): WatchedPath {
  return { path, identity: identityOf(path) };
}

/** Renames what a program put at the path, and returns whether there was any such thing. */
export function refuseIfChanged({ path, identity }: WatchedPath): boolean {
  const now = identityOf(path);
  if (now === undefined || now === identity) return false;
  renameSync(path, `${path}.refused-${randomBytes(3).toString('hex')}`);
  return true;
}

function identityOf(path: string): string | undefined {
  const stats = entryAt(path);
  return stats && (stats.isSymbolicLink() ? `link ${readlinkSync(path)}` : 'entry');
}
