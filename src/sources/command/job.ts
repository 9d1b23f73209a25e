import { randomBytes } from 'node:crypto';
import { messageOf } from '../../core/errors.js';
import { Spool } from '../../system/spool.js';
import type { Launch } from './launch.js';
import type { Ending } from './run.js';
import { execute } from './run.js';

const READ_CHARS = 1_000_000;
const LONGEST_RUN_MS = 24 * 60 * 60 * 1000;

export interface JobRequest {
  tool: string;
  owner: string;
  timeoutMs: number | undefined;
  successCodes: readonly number[] | undefined;
}

/** A program that runs on after its call has returned. */
export class Job {
  readonly id = randomBytes(4).toString('hex');
  readonly startedAt = Date.now();
  /** Never rejects. */
  readonly ended: Promise<void>;
  ending: Ending | undefined;
  readonly #output = new Spool();
  readonly #stopping = new AbortController();
  #read = 0;

  constructor(
    readonly request: JobRequest,
    launch: Launch,
  ) {
    const { timeoutMs = LONGEST_RUN_MS, successCodes } = request;
    const timer = setTimeout(() => this.#stopping.abort(new Error(`timed out after ${timeoutMs} ms`)), timeoutMs);
    this.ended = execute(launch, this.#stopping.signal, successCodes, (text) => this.#output.write(text))
      .catch((error: unknown) => ({ words: messageOf(error), isError: true }))
      .then((ending) => {
        clearTimeout(timer);
        this.ending = ending;
      });
  }

  get state(): string {
    if (this.ending) return this.ending.words ?? 'exit code 0';
    return `running for ${Math.round((Date.now() - this.startedAt) / 1000)} s`;
  }

  /** What it has written since the last time, then its state. */
  news(): string[] {
    const text = this.#output.read(this.#read, READ_CHARS).replace(/(?<=.)[\ud800-\udbff]$/s, '');
    this.#read += text.length;
    const left = this.#output.length - this.#read;
    const rest =
      left > 0
        ? `; ${left} more characters wait for job_output`
        : this.#output.overflowed
          ? '; later output was too much to keep'
          : '';
    return [text, `${/[^\n]$/.test(text.slice(-1)) ? '\n' : ''}[Job ${this.id}: ${this.state}${rest}]`];
  }

  stop(): Promise<void> {
    this.#stopping.abort(new Error('stopped'));
    return this.ended;
  }

  dispose(): void {
    this.#output.dispose();
  }
}
