import { OUTPUT_CHARS } from '../limits.js';

const LINES_SENT_SINGLY = 200;
const BATCH_CHARS = 65_536;

/** Sends lines at once, so that they outlast a thread that is ended. A flood goes in batches, and only up to a limit. */
export class ScriptLog {
  #lines = 0;
  #room = OUTPUT_CHARS;
  #batch = '';

  constructor(private readonly send: (text: string) => void) {}

  add(line: string): void {
    if (this.#room < 0) return;
    this.#batch += `${line.slice(0, this.#room)}\n`;
    this.#room -= line.length + 1;
    if (this.#room < 0) this.#batch += `[What was logged past ${OUTPUT_CHARS} characters is dropped.]\n`;
    if (++this.#lines <= LINES_SENT_SINGLY || this.#batch.length > BATCH_CHARS || this.#room < 0) this.flush();
  }

  flush(): void {
    if (this.#batch) this.send(this.#batch);
    this.#batch = '';
  }
}
