// A confined path was free of links when it was checked. Pinning its folder, by holding that open, keeps it so.
import { closeSync, constants, existsSync, open, openSync, readlinkSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PathProblem } from '../paths/path-problem.js';
import { isAllLocal } from './remote.js';

// Linux can name a folder by its descriptor. O_PATH, which Node.js does not export, needs no right to list it.
const DESCRIPTORS = '/proc/self/fd';
const CAN_PIN = process.platform === 'linux' && existsSync(DESCRIPTORS);
const O_PATH = 0o10000000;
const PIN_FLAGS = (CAN_PIN ? O_PATH : 0) | constants.O_DIRECTORY;

const openLater = promisify(open);

/**
 * Runs `task` with a path that leads to the real folder `folder`, whatever is moved or linked meanwhile.
 * Where the system has no such paths, the folder is checked once more just before the task.
 */
export async function inFolder<T>(folder: string, task: (pinned: string) => Promise<T>): Promise<T> {
  if (!CAN_PIN) {
    checkUnmoved(await realpath(folder), folder);
    return task(folder);
  }
  const descriptor = isAllLocal() ? openSync(folder, PIN_FLAGS) : await openLater(folder, PIN_FLAGS);
  try {
    const pinned = `${DESCRIPTORS}/${descriptor}`;
    checkUnmoved(readlinkSync(pinned), folder);
    return await task(pinned);
  } finally {
    closeSync(descriptor);
  }
}

/** Pins the folder that holds a real path. The entry itself may still become a link, so `task` must not follow one. */
export function atEntry<T>(path: string, task: (entry: string) => Promise<T>): Promise<T> {
  return inFolder(dirname(path), (folder) => task(join(folder, basename(path))));
}

/** Pins a folder that was found inside a pinned one. Paths are bytes here, since a name need not be valid UTF-8. */
export async function inSubfolder(entry: Buffer, task: (pinned: Buffer) => Promise<void>): Promise<void> {
  const flags = PIN_FLAGS | constants.O_NOFOLLOW;
  const descriptor = isAllLocal() ? openSync(entry, flags) : await openLater(entry, flags);
  try {
    await task(CAN_PIN ? Buffer.from(`${DESCRIPTORS}/${descriptor}`) : entry);
  } finally {
    closeSync(descriptor);
  }
}

function checkUnmoved(found: string, expected: string): void {
  if (found === expected) return;
  throw new PathProblem('has a folder that was moved or replaced by a link while it was in use. Try again.');
}
