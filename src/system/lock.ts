// A lock is a folder that holds one file, named for its holder alone. A folder can be renamed only onto an empty one,
// and a stale holder is removed by its own name, so two processes that recover a lock at once cannot both get it.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, readdir, rename, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/errors.js';
import { KeyedQueue } from './keyed-queue.js';

const HEARTBEAT_MS = 1000;
const STALE_MS = 10_000;
const POLL_MS = 20;
const LONGEST_WAIT_MS = 120_000;

const turns = new KeyedQueue();
/** What this process holds or is waiting for. Left behind, a lock would stall the next process until it is stale. */
const ownHolders = new Set<string>();

/** Runs `task` while no other task, in any process, holds the lock on `path`. */
export function withLock<Result>(path: string, task: () => Promise<Result>): Promise<Result> {
  return turns.run(path, async () => {
    const holder = join(`${path}.lock`, randomUUID());
    if (!process.listeners('exit').includes(releaseOwn)) process.on('exit', releaseOwn);
    ownHolders.add(holder);
    const heartbeat = setInterval(() => utimes(holder, new Date(), new Date()).catch(ignore), HEARTBEAT_MS).unref();
    try {
      await acquire(holder);
      return await task();
    } finally {
      clearInterval(heartbeat);
      await release(holder);
      ownHolders.delete(holder);
    }
  });
}

function releaseOwn(): void {
  // The claim first, since it may be on its way to becoming the lock.
  for (const holder of ownHolders)
    for (const path of [claimOf(holder), holder]) rmSync(path, { recursive: true, force: true, maxRetries: 2 });
}

const claimOf = (holder: string): string => join(holder, '..', '..', `.${basename(holder)}`);

async function acquire(holder: string): Promise<void> {
  const [lock, name, claim] = [dirname(holder), basename(holder), claimOf(holder)];
  await mkdir(claim, { mode: 0o700 });
  try {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      await writeFile(join(claim, name), String(process.pid), { mode: 0o600 });
      if (await rename(claim, lock).then(() => true, falseIfHeld)) return;
      await releaseIfStale(lock);
    }
    throw new Error(`Another toolpier has held ${lock} for over ${LONGEST_WAIT_MS / 1000} seconds. Stop that one.`);
  } finally {
    await rm(claim, { recursive: true, force: true });
  }
}

function falseIfHeld(error: unknown): false {
  if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return false;
  throw error;
}

async function releaseIfStale(lock: string): Promise<void> {
  for (const name of await readdir(lock).catch(() => [])) {
    const holder = join(lock, name);
    const beat = await stat(holder).catch(ignore);
    if (beat && Math.abs(Date.now() - beat.mtimeMs) > STALE_MS) await release(holder);
  }
}

async function release(holder: string): Promise<void> {
  await rm(holder, { force: true });
  // Fails when the next holder is already in.
  await rmdir(dirname(holder)).catch(ignore);
}

function ignore(): undefined {}
