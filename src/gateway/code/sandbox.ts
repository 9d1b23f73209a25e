import { COMPUTING_SECONDS } from './limits.js';
import type { FromThread, Reply, ToThread, Turn } from './protocol.js';
import type { Thread, ThreadListener, ThreadPool } from './thread.js';

const WATCH_MS = 200;

/** One script's use of a thread: its turns, its log and its computing time. */
export class Sandbox implements ThreadListener {
  logged = '';
  readonly #thread: Thread;
  readonly #busyBefore: number;
  #replies: Reply[] = [];
  #isInTurn = false;
  #isSpent = false;
  #isClosed = false;
  #watch: NodeJS.Timeout | undefined;
  #suspendedAt: number | undefined;
  #suspendedMs = 0;

  /** A thread that is lost takes one last turn, with a failure. */
  constructor(
    private readonly pool: ThreadPool,
    private readonly onTurn: (turn: Turn) => void,
  ) {
    this.#thread = pool.take();
    this.#thread.listener = this;
    this.#busyBefore = this.#thread.busyMs;
  }

  get isBusy(): boolean {
    return this.#isInTurn || this.#replies.length > 0;
  }

  start(code: string, toolNames: readonly string[]): void {
    this.resume();
    this.#send({ type: 'start', code, toolNames: toolNames.join('\n') });
  }

  /** Replies that come together share a turn. */
  reply(reply: Reply): void {
    if (!this.#isClosed && this.#replies.push(reply) === 1) setImmediate(() => this.#sendReplies());
  }

  /** Starts a turn, in which the timers that are due run. */
  wake(): void {
    if (this.#isInTurn || this.#isClosed) return;
    this.#send({ type: 'continue', replies: this.#replies, suspendedMs: this.#suspendedMs });
    this.#replies = [];
    this.#suspendedMs = 0;
  }

  suspend(): void {
    clearInterval(this.#watch);
    this.#suspendedAt = performance.now();
  }

  resume(): void {
    if (this.#suspendedAt !== undefined) this.#suspendedMs += performance.now() - this.#suspendedAt;
    // This timer is also what keeps the process alive while the script runs.
    this.#watch = setInterval(() => {
      if (this.#thread.busyMs - this.#busyBefore <= COMPUTING_SECONDS * 1000) return;
      this.#lose(`It computed for more than ${COMPUTING_SECONDS} seconds. Look for a loop that does not end.`);
    }, WATCH_MS);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#watch);
    if (this.#isInTurn || this.#isSpent) this.#thread.end();
    else this.pool.giveBack(this.#thread);
    this.#isInTurn = false;
    this.#replies = [];
  }

  onMessage(message: FromThread): void {
    if (message.type === 'log') {
      this.logged += message.text;
      return;
    }
    this.#isInTurn = false;
    this.#isSpent = message.isSpent;
    this.onTurn(message);
    this.#sendReplies();
  }

  onCrash(message: string): void {
    this.#lose(`Its engine failed: ${message}`);
  }

  #lose(message: string): void {
    this.#isSpent = true;
    this.close();
    this.onTurn({ type: 'turn', calls: [], ending: { failure: { message } }, isSpent: true });
  }

  #sendReplies(): void {
    if (this.#replies.length > 0) this.wake();
  }

  #send(message: ToThread): void {
    this.#isInTurn = true;
    this.#thread.send(message);
  }
}
