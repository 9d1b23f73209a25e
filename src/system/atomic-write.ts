// Not write-file-atomic or atomically: both set signal handlers, which end a host that handles the signal with `once`.
import { randomBytes } from 'node:crypto';
import type { Stats } from 'node:fs';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../core/errors.js';

const NAME_CHARS_KEPT = 50;

/**
 * Writes a whole file, so that a kill or a full disk never loses its old content. A link is followed, and the folder
 * must exist. The file keeps its mode and owner, unless `mode` is given.
 */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { mode }: { mode?: number } = {},
): Promise<void> {
  const target = (await realpath(path).catch(undefinedIfMissing)) ?? path;
  const permissions = mode === undefined ? await stat(target).catch(undefinedIfMissing) : { mode };
  await renameIntoPlace(target, content, permissions);
}

/** The write itself, which follows no link, for a caller that has already checked the path. */
export async function renameIntoPlace(
  path: string,
  content: string | Uint8Array,
  permissions?: Stats | { mode: number },
): Promise<void> {
  const draft = join(dirname(path), spareName(path, 'new'));
  const handle = await open(draft, 'wx', permissions ? 0o600 : 0o666);
  try {
    // The owner is set first, since a change of owner clears the set-id bits.
    if (permissions && 'uid' in permissions) await handle.chown(permissions.uid, permissions.gid);
    await handle.writeFile(content);
    if (permissions) await handle.chmod(permissions.mode);
    await handle.sync();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
}

/** A hidden, unused name for a new or old copy of the file at `path`. */
export function spareName(path: string, kind: 'new' | 'old'): string {
  return `.${basename(path).slice(0, NAME_CHARS_KEPT)}.toolpier-${randomBytes(4).toString('hex')}.${kind}`;
}

function undefinedIfMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}
