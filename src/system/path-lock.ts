// Keeps toolpier processes from changing one path, or a folder and something in it, at the same time.
// A lock is the name of a listening socket in Linux's abstract namespace: it needs no disk, and ends with its process.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { lstat, readFile } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/errors.js';
import { withLock } from './lock.js';
import { PathProblem } from './paths/path-problem.js';
import { isWithin, namesIn } from './paths/real-path.js';

const LONGEST_WAIT_MS = 120_000;
const FIRST_PAUSE_MS = 4;
const LONGEST_PAUSE_MS = 100;
const LEVELS_NAMED = 20;
// Versions of Node.js differ in how they pad a shorter name.
const NAME_CHARS = 107;
const SOCKETS_FORBIDDEN = new Set<unknown>(['EPERM', 'EACCES', 'EAFNOSUPPORT']);

type Pause = () => Promise<void>;

/** Runs `task` while no other task, in any process, has locked one of these real paths, or one above or below it. */
export async function withPathsLocked<T>(
  paths: readonly string[],
  signal: AbortSignal,
  task: () => Promise<T>,
): Promise<T> {
  const outermost = [...new Set(paths)].filter(
    (path) => !paths.some((other) => other !== path && isWithin(path, other)),
  );
  const deadline = performance.now() + LONGEST_WAIT_MS;
  let pauseMs = FIRST_PAUSE_MS;
  const pause: Pause = async () => {
    await sleep(Math.random() * pauseMs);
    pauseMs = Math.min(1.2 * pauseMs, LONGEST_PAUSE_MS);
    signal.throwIfAborted();
    if (performance.now() < deadline) return;
    throw new PathProblem(`has been in use by another call for ${LONGEST_WAIT_MS / 1000} seconds. Try again later.`);
  };
  const held = process.platform === 'linux' ? await acquire(outermost, pause) : undefined;
  if (!held) return withLockFolders(outermost.sort(), task);
  try {
    for (const path of outermost) while (await isLockedBelow(path)) await pause();
    signal.throwIfAborted();
    return await task();
  } finally {
    release(held);
  }
}

/** Takes all the locks or none, and gives way to a folder above, so that no two tasks wait for each other. */
async function acquire(paths: readonly string[], pause: Pause): Promise<Server[] | undefined> {
  const above = [...new Set(paths.flatMap(foldersAbove))];
  for (; ; await pause()) {
    const held: Server[] = [];
    try {
      for (const path of paths) held.push(await listen(path));
      const blocker = await firstLocked(above);
      if (blocker === undefined) return held;
      release(held.splice(0));
      while (await isLocked(blocker)) await pause();
    } catch (error) {
      release(held);
      if (SOCKETS_FORBIDDEN.has(codeOf(error))) return undefined;
      if (codeOf(error) !== 'EADDRINUSE') throw error;
    }
  }
}

async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen({ path: addressOf(path), exclusive: true });
  await once(server, 'listening');
  return server.on('error', () => {}).unref();
}

function release(held: readonly Server[]): void {
  for (const server of held) server.close();
}

async function firstLocked(paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths) if (await isLocked(path)) return path;
  return undefined;
}

async function isLocked(path: string): Promise<boolean> {
  const socket = connect(addressOf(path));
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') return false;
    // The holder has more questions waiting than it can take, or is just letting go.
    if (codeOf(error) === 'EAGAIN' || codeOf(error) === 'ECONNRESET') return true;
    throw error;
  } finally {
    socket.destroy();
  }
}

async function isLockedBelow(path: string): Promise<boolean> {
  if (!(await lstat(path).catch(() => undefined))?.isDirectory()) return false;
  const sockets = await readFile('/proc/net/unix', 'latin1').catch(() => '');
  return new RegExp(`@${lineageOf(path)}[^.]`).test(sockets);
}

/** A lock's name begins as those of the folders above it do, which is how a folder finds the locks below it. */
function lineageOf(path: string): string {
  const names = namesIn(path).slice(0, LEVELS_NAMED);
  return `toolpier:${names.map((name) => hashOf(name).slice(0, 4)).join('')}`;
}

const addressOf = (path: string): string =>
  `\0${`${lineageOf(path)}.${hashOf(path)}`.padEnd(NAME_CHARS, '.').slice(0, NAME_CHARS)}`;
const hashOf = (text: string): string => createHash('sha256').update(text).digest('base64url');
const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/** Without such sockets, each path has a lock in the temporary folder, which does not cover the paths below it. */
function withLockFolders<T>([path, ...others]: readonly string[], task: () => Promise<T>): Promise<T> {
  if (path === undefined) return task();
  return withLock(join(tmpdir(), `toolpier-${hashOf(path)}`), () => withLockFolders(others, task));
}
