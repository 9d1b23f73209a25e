import { randomBytes } from 'node:crypto';
import { Deadline } from '../../core/deadline.js';
import { messageOf } from '../../core/errors.js';
import type { FieldFilter } from '../../core/fields.js';
import type { LongText } from '../../core/result.js';
import { Spool } from '../../system/spool.js';
import type { Launch } from './launch.js';
import { execute, type Outcome } from './run.js';

const READ_CHARS = 1_000_000;
const LONGEST_RUN_MS = 24 * 60 * 60 * 1000;

export interface JobRequest {
  tool: string;
  timeoutMs: number | undefined;
  successCodes: readonly number[] | undefined;
  /** With this, stdout is shown only when the program has ended, since half of a JSON text cannot be trimmed. */
  filter?: FieldFilter | undefined;
}

/** A program that keeps running after its call has returned. */
export class Job {
  readonly id = randomBytes(4).toString('hex');
  readonly startedAt = Date.now();
  /** This promise never rejects. */
  readonly ended: Promise<void>;
  outcome: Outcome | undefined;
  readonly #output = new Spool();
  readonly #stopping = new AbortController();
  #charsRead = 0;

  constructor(
    readonly request: JobRequest,
    readonly owner: string,
    launch: Launch,
  ) {
    const { timeoutMs = LONGEST_RUN_MS, successCodes, filter } = request;
    const deadline = new Deadline(timeoutMs, () => this.#stopping.abort(new Error(`timed out after ${timeoutMs} ms`)));
    const stdout = filter ? new Spool() : this.#output;
    const write = (text: string, stream: string) => (stream === 'stdout' ? stdout : this.#output).write(text);
    this.ended = execute(launch, this.#stopping.signal, successCodes, write)
      .catch((error: unknown) => ({ summary: messageOf(error), isError: true }))
      .then((outcome) => {
        deadline.cancel();
        if (filter) this.#append(outcome.isError ? stdout : filter.trimPart(stdout));
        this.outcome = outcome;
      });
  }

  #append(text: string | LongText): void {
    this.#output.write(typeof text === 'string' ? text : text.read(0, text.length));
    if (typeof text === 'string') return;
    this.#output.overflowed ||= text.overflowed;
    text.dispose();
  }

  get state(): string {
    if (this.outcome) return this.outcome.summary ?? 'exit code 0';
    return `running for ${Math.round((Date.now() - this.startedAt) / 1000)} s`;
  }

  /** Returns what the program has written since the last read, then its state. */
  readNewOutput(): string[] {
    const text = this.#output.read(this.#charsRead, READ_CHARS).replace(/(?<=.)[\ud800-\udbff]$/s, '');
    this.#charsRead += text.length;
    const left = this.#output.length - this.#charsRead;
    let state = this.state;
    if (left > 0) state += `; job_output has ${left} more characters`;
    else if (this.#output.overflowed) state += '; later output was too much to keep';
    const lineBreak = text === '' || text.endsWith('\n') ? '' : '\n';
    return [text, `${lineBreak}[Job ${this.id}: ${state}]`];
  }

  stop(): Promise<void> {
    this.#stopping.abort(new Error('stopped'));
    return this.ended;
  }

  dispose(): void {
    this.#output.dispose();
  }
}
