// A lock is a folder that holds one file, named for its holder alone. A folder can be renamed only onto an empty one,
// and a stale holder is removed by its own name, so two processes that recover a lock at once cannot both get it.
// Released versions use this layout, so a library's lock would not exclude them.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/errors.js';
import { parseJsonObject } from '../core/json.js';
import { onExit } from './exit-hook.js';
import { KeyedQueue } from './keyed-queue.js';
import { hasEnded, pidScope } from './process-identity.js';

const HEARTBEAT_MS = 1000;
const STALE_MS = 10_000;
const POLL_MS = 20;
const LONGEST_WAIT_MS = 120_000;

const turns = new KeyedQueue();

/** Runs `task` while no other task, in any process, holds the lock on `path`. */
export function withLock<Result>(path: string, task: () => Promise<Result>): Promise<Result> {
  return turns.run(path, async () => {
    const holder = join(`${path}.lock`, randomUUID());
    const removeExitHook = onExit(() => {
      // The claim goes first, since it may be on its way to becoming the lock.
      for (const own of [claimOf(holder), holder]) rmSync(own, { recursive: true, force: true, maxRetries: 2 });
    });
    const heartbeat = setInterval(() => utimes(holder, new Date(), new Date()).catch(ignore), HEARTBEAT_MS).unref();
    try {
      await acquire(holder);
      return await task();
    } finally {
      clearInterval(heartbeat);
      await release(holder);
      removeExitHook();
    }
  });
}

const claimOf = (holder: string): string => join(holder, '..', '..', `.${basename(holder)}`);

async function acquire(holder: string): Promise<void> {
  const lock = dirname(holder);
  const claim = claimOf(holder);
  const owner = JSON.stringify({ pid: process.pid, pidScope: pidScope() });
  await mkdir(claim, { mode: 0o700 });
  try {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      await writeFile(join(claim, basename(holder)), owner, { mode: 0o600 });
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
    const isSilent = beat !== undefined && Math.abs(Date.now() - beat.mtimeMs) > STALE_MS;
    if (isSilent || (await holderHasEnded(holder))) await release(holder);
  }
}

/** A holder on another machine, in another container or of a released version is known only by its heartbeat. */
async function holderHasEnded(holder: string): Promise<boolean> {
  const owner = parseJsonObject(await readFile(holder, 'utf8').catch(() => ''));
  return typeof owner?.pid === 'number' && owner.pidScope === pidScope() && hasEnded(owner.pid);
}

async function release(holder: string): Promise<void> {
  await rm(holder, { force: true });
  // Fails when the next holder is already in.
  await rmdir(dirname(holder)).catch(ignore);
}

function ignore(): undefined {}
