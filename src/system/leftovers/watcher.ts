// SIGKILL runs no exit hook, so another process has to notice the end of toolpier: it holds a pipe that then closes.
// That process is xargs, which collects its input until the end and only then runs the sweeper. It waits in a small
// fraction of the memory that a second Node.js would take.
import { type ChildProcess, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onExit } from '../exit-hook.js';
import { minimalEnvironment } from '../launcher/environment.js';
import { findProgram } from '../launcher/find-program.js';
import { clearLeftovers, type Leftover } from './leftover.js';

/** With more input than fits a command line, xargs would run the sweeper early. Every xargs takes more than this. */
const MOST_BYTES = 16_000;
/** The newest watcher stays for this long after its last leftover, so that a run of short programs shares one. */
const IDLE_MS = 10_000;
const EXIT_GRACE_MS = 200;

/** Watchers guard the process itself, so all instances share them. */
const watchers = new Set<Watcher>();
let removeExitHook: (() => void) | undefined;

/** Sees to it that `leftover` is cleared however toolpier ends. The returned function says that it is gone. */
export function clearAtEnd(leftover: Leftover): () => void {
  const newest = [...watchers].at(-1);
  return (newest?.hasRoomFor(leftover) ? newest : new Watcher()).add(leftover);
}

class Watcher {
  readonly leftovers = new Map<number, Leftover>();
  #process: ChildProcess | undefined;
  #nextId = 0;
  #bytes = 0;
  #idle: NodeJS.Timeout | undefined;

  constructor() {
    watchers.add(this);
    removeExitHook ??= onExit(clearAll);
    // Windows itself ends a process's children with it.
    if (process.platform !== 'win32') this.#start();
  }

  hasRoomFor(leftover: Leftover): boolean {
    return this.#bytes + this.#costOf(leftover) <= MOST_BYTES;
  }

  add(leftover: Leftover): () => void {
    clearTimeout(this.#idle);
    this.#bytes += this.#costOf(leftover);
    const id = this.#nextId++;
    this.leftovers.set(id, leftover);
    this.#send(recordOf(id, leftover));
    return () => {
      if (!this.leftovers.delete(id)) return;
      this.#send(recordOf(id));
      if (this.leftovers.size > 0) return;
      if (this === [...watchers].at(-1)) this.#idle = setTimeout(() => this.dismiss(), IDLE_MS).unref();
      else this.dismiss();
    };
  }

  dismiss(): void {
    watchers.delete(this);
    this.#process?.kill('SIGKILL');
    if (watchers.size > 0) return;
    removeExitHook?.();
    removeExitHook = undefined;
  }

  #start(): void {
    const xargs = findProgram('xargs', '/usr/bin:/bin') ?? findProgram('xargs');
    const sweeper = sweeperPath();
    const child = spawn(xargs ?? process.execPath, xargs ? ['-0', process.execPath, sweeper] : [sweeper], {
      // In a session of its own, it survives a signal to toolpier's process group.
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      cwd: '/',
      // Inside an Electron application, `execPath` is that application.
      env: minimalEnvironment({ ELECTRON_RUN_AS_NODE: '1' }),
    });
    this.#process = child;
    child.unref();
    child.stdin?.on('error', () => {});
    // When the system has no room for a process just now, the next leftover tries again.
    child.on('error', () => {
      this.#process = undefined;
    });
    child.on('exit', (_, signal) => {
      if (signal && watchers.has(this)) this.#start();
    });
    for (const [id, leftover] of this.leftovers) child.stdin?.write(recordOf(id, leftover));
  }

  #send(record: string): void {
    if (this.#process) this.#process.stdin?.write(record);
    else if (process.platform !== 'win32') this.#start();
  }

  #costOf(leftover: Leftover): number {
    return Buffer.byteLength(recordOf(this.#nextId, leftover) + recordOf(this.#nextId));
  }
}

/** The build puts this code either in an entry point, beside the sweeper, or in a chunk one folder below. */
function sweeperPath(): string {
  const isInChunk = new URL('.', import.meta.url).pathname.endsWith('/chunks/');
  return fileURLToPath(new URL(isInChunk ? '../sweeper.cjs' : 'sweeper.cjs', import.meta.url));
}

function recordOf(...record: [id: number, leftover?: Leftover]): string {
  return `${JSON.stringify(record)}\0`;
}

function clearAll(): void {
  const leftovers = [...watchers].flatMap((watcher) => [...watcher.leftovers.values()]);
  clearLeftovers(leftovers, EXIT_GRACE_MS);
  for (const watcher of watchers) watcher.dismiss();
}
