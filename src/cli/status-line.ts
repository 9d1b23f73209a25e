import { log } from './log.js';

const PLAIN_INTERVAL_MS = 2000;

/** Progress on stderr: one line that is rewritten on a terminal, and elsewhere a new line now and then. */
export class StatusLine {
  #last = 0;

  show(text: string): void {
    const { stderr } = process;
    const plain = text.replace(/\p{Cc}/gu, ' ');
    if (stderr.isTTY) stderr.write(`\r\x1b[K${plain.slice(0, (stderr.columns || 80) - 1)}`);
    else if (Date.now() - this.#last > PLAIN_INTERVAL_MS) {
      this.#last = Date.now();
      log.info(plain);
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
