import { hasRemoteMounts, type RemoteMount, remoteMountOf } from './mounts.js';
import { routeOf } from './real-path.js';

/** Waits until each remote mount on the way to an absolute path has answered. Throws if one does not. */
export async function reach(path: string, lastLink?: 'follow' | 'keep'): Promise<void> {
  for (const mount of mountsOnTheWay(path, lastLink)) await mount.ask(path);
}

/** Finds out which mounts on the way to these paths are silent, so that look-ups pass them over. */
export async function reachAny(paths: readonly string[]): Promise<void> {
  await Promise.allSettled([...new Set(paths)].map((path) => reach(path)));
}

/** Like `reach`, but holds up the whole process while it waits. */
export function canReachNow(path: string): boolean {
  for (const mount of mountsOnTheWay(path)) if (!mount.answersNow(path)) return false;
  return true;
}

/** Yields each mount before anything on it is looked up. A link there may lead on to the next. */
function* mountsOnTheWay(path: string, lastLink?: 'follow' | 'keep'): Generator<RemoteMount> {
  const asked = new Set<RemoteMount>();
  const unasked = (entry: string): RemoteMount | undefined => {
    const mount = remoteMountOf(entry);
    return mount && !asked.has(mount) ? mount : undefined;
  };
  while (hasRemoteMounts()) {
    const mount = unasked(routeOf(path, lastLink, (entry) => unasked(entry) !== undefined).real);
    if (!mount) return;
    yield mount;
    asked.add(mount);
  }
}
