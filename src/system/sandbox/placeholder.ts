// A placeholder is a folder that stands where a protected path is missing. Removing it would undo the mounts on it, so
// each program that relies on it keeps a hold inside: the system removes no folder that has an entry, whichever
// process asks. Holds are empty folders, which git does not show.
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf } from '../../core/errors.js';

/** This tells a placeholder from an empty folder of the user's, which is held too, but stays. */
const MARK = '.toolpier-placeholder';
const HOLD = /^\.toolpier-hold-(?<scope>\w+)-(?<pid>\d+)-\w+$/;
const ATTEMPTS = 10;

/** Whether a folder has nothing of the user's in it. An empty one may be another process's placeholder, half made. */
export function isVacant(folder: string): boolean {
  return namesInFolder(folder)?.every((name) => name === MARK || HOLD.test(name)) ?? false;
}

/** Returns the path of a new hold on `place`, without making it. */
export function newHold(place: string): string {
  return join(place, `.toolpier-hold-${pidScope()}-${process.pid}-${randomBytes(4).toString('hex')}`);
}

/** Where toolpier may not write, the program may not either. Any other failure would leave the place unguarded. */
export function holdPlace(hold: string): void {
  const place = dirname(hold);
  for (let attempt = 1; ; attempt++) {
    try {
      if (makeFolder(place)) makeFolder(join(place, MARK));
      mkdirSync(hold);
      return;
    } catch (error) {
      const code = codeOf(error) ?? '';
      if (['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'].includes(code)) return;
      // The last holder has just removed the place.
      if (code !== 'ENOENT' || attempt === ATTEMPTS) throw error;
    }
  }
}

/** Gives up a hold, with those of processes that have ended. The last holder removes the placeholder. */
export function releasePlace(hold: string): void {
  const place = dirname(hold);
  removeFolder(hold);
  for (const name of holdsOn(place)) if (isAbandoned(name)) removeFolder(join(place, name));
  if (holdsOn(place).length > 0 || !removeFolder(join(place, MARK))) return;
  // The place stays if the user has put something in it. If a new hold has just come, its holder needs the mark.
  if (!removeFolder(place) && holdsOn(place).length > 0) makeFolder(join(place, MARK));
}

function holdsOn(place: string): string[] {
  return namesInFolder(place)?.filter((name) => HOLD.test(name)) ?? [];
}

function isAbandoned(holdName: string): boolean {
  const { scope, pid } = HOLD.exec(holdName)?.groups ?? {};
  try {
    return scope === pidScope() && !process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Names the processes that share this one's process ids. Those in another container do not. */
function pidScope(): string {
  const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '';
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 8);
}

function namesInFolder(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? [] : undefined;
  }
}

/** Returns false if something is there already. */
function makeFolder(path: string): boolean {
  try {
    mkdirSync(path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function removeFolder(path: string): boolean {
  try {
    rmdirSync(path);
    return true;
  } catch {
    return false;
  }
}
