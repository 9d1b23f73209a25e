import { Worker } from 'node:worker_threads';
import { messageOf } from '../../core/errors.js';
import { builtFile } from '../../system/built-file.js';
import type { FromThread, ToThread } from './protocol.js';

const MOST_IDLE = 2;
const IDLE_MS = 5 * 60_000;
/** Enough that QuickJS meets its own limit first, and throws an error that has a line. */
const STACK_MIB = 16;
const HEAP_MIB = 1024;

export interface ThreadListener {
  onMessage(message: FromThread): void;
  onCrash(message: string): void;
}

/** A worker that runs scripts. It never keeps the process alive. */
export class Thread {
  listener: ThreadListener | undefined;
  isAlive = true;
  readonly #worker = new Worker(builtFile('script-thread.js'), {
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: STACK_MIB, maxOldGenerationSizeMb: HEAP_MIB },
  });

  constructor() {
    this.#worker.on('message', (message: FromThread) => this.listener?.onMessage(message));
    this.#worker.on('error', (error) => {
      this.isAlive = false;
      this.listener?.onCrash(messageOf(error));
    });
    this.#worker.unref();
  }

  /** How long it has been at work. This can be read while a script holds it. */
  get busyMs(): number {
    return this.#worker.performance.eventLoopUtilization().active;
  }

  send(message: ToThread): void {
    this.#worker.postMessage(message);
  }

  end(): void {
    this.isAlive = false;
    this.listener = undefined;
    void this.#worker.terminate();
  }
}

/** Keeps a few threads for the next scripts, since starting one takes far longer than most scripts. */
export class ThreadPool {
  readonly #idle = new Map<Thread, NodeJS.Timeout>();

  take(): Thread {
    for (const [thread, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(thread);
      if (thread.isAlive) return thread;
    }
    return new Thread();
  }

  giveBack(thread: Thread): void {
    thread.listener = undefined;
    if (this.#idle.size >= MOST_IDLE) {
      thread.end();
      return;
    }
    thread.send({ type: 'reset' });
    this.#idle.set(thread, setTimeout(() => this.#drop(thread), IDLE_MS).unref());
  }

  close(): void {
    for (const thread of this.#idle.keys()) this.#drop(thread);
  }

  #drop(thread: Thread): void {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    thread.end();
  }
}
