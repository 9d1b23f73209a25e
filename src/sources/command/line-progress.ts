import type { Progress } from '../../core/call-context.js';

const INTERVAL_MS = 100;
const MESSAGE_CHARS = 2000;

/** Reports a program's new lines as progress, at most ten times a second. A long report keeps its latest lines. */
export class LineProgress {
  #pending = '';
  #count = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly report: (update: Progress) => void) {}

  write(text: string): void {
    this.#pending = (this.#pending + text).slice(-MESSAGE_CHARS);
    if (!this.#timer) this.#flush();
  }

  end(): void {
    this.#flush();
    clearTimeout(this.#timer);
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const end = Math.max(this.#pending.lastIndexOf('\n'), this.#pending.lastIndexOf('\r')) + 1;
    const wholeLines = this.#pending.slice(0, end).trimEnd();
    const message = wholeLines.replace(/\p{Surrogate}/gu, '');
    this.#pending = this.#pending.slice(end);
    if (message === '') return;
    this.report({ progress: ++this.#count, message });
    this.#timer = setTimeout(() => this.#flush(), INTERVAL_MS);
  }
}
