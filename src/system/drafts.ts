// A change is prepared under a hidden name. That names the process, so that a later one can tell when it is abandoned.
import { createHash, randomBytes } from 'node:crypto';
import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasEnded, pidScope } from './process-identity.js';

const NAME_CHARS_KEPT = 50;
const SWEEP_INTERVAL_MS = 60_000;
const FOLDERS_REMEMBERED = 1000;
const ABANDONED_MS = 24 * 60 * 60 * 1000;
// An `old` copy may be all that is left of a file, so it is never cleared away.
const DISPOSABLE = /^\..*\.toolpier-([0-9a-f]{6})-(\d+)-[0-9a-f]{8}\.(?:new|deleted)$/s;

const sweptAt = new Map<string, number>();
let scope: string | undefined;

function ownScope(): string {
  scope ??= createHash('sha256').update(pidScope()).digest('hex').slice(0, 6);
  return scope;
}

/** A hidden, unused name for a new or old copy of what is at `path`, or for that itself while it is being deleted. */
export function spareName(path: string, kind: 'new' | 'old' | 'deleted'): string {
  const id = `${ownScope()}-${process.pid}-${randomBytes(4).toString('hex')}`;
  return `.${[...basename(path)].slice(0, NAME_CHARS_KEPT).join('')}.toolpier-${id}.${kind}`;
}

/** Clears away what killed processes left in the real folder `folder`, reached through `pinned`, once a minute. */
export async function sweepDrafts(
  folder: string,
  pinned: string,
  remove: (entry: string) => Promise<unknown>,
): Promise<void> {
  if (performance.now() - (sweptAt.get(folder) ?? -Infinity) < SWEEP_INTERVAL_MS) return;
  if (sweptAt.size >= FOLDERS_REMEMBERED) sweptAt.clear();
  sweptAt.set(folder, performance.now());
  for (const name of await readdir(pinned).catch(() => [])) {
    const [, maker, pid] = DISPOSABLE.exec(name) ?? [];
    if (maker === undefined) continue;
    const entry = join(pinned, name);
    try {
      // A process on another machine or in another container is known only by the age of its draft.
      const isAbandoned =
        maker === ownScope() ? hasEnded(Number(pid)) : Date.now() - (await lstat(entry)).ctimeMs > ABANDONED_MS;
      if (isAbandoned) await remove(entry);
    } catch {
      // Another process was first, or the draft is another user's. Neither concerns the change at hand.
    }
  }
}
