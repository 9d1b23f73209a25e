/** Time is counted in steps of this length, so a pause of any length uses up one step at most. */
const STEP_MS = 1000;

/**
 * A time limit on something whose answer comes from outside. A plain timer fires first when the process wakes from a
 * pause or a sleep, before the answer that waits for it is read. This one counts only the time that the process runs.
 */
export class Deadline {
  #timer: NodeJS.Timeout | undefined;
  #keepsProcessAlive = true;

  constructor(
    private readonly ms: number,
    private readonly onPassed: () => void,
  ) {
    this.#count(ms);
  }

  /** Counts the whole time anew, even if it has passed. */
  restart(): void {
    this.cancel();
    this.#count(this.ms);
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }

  /** Lets the process end before the deadline. */
  unref(): this {
    this.#keepsProcessAlive = false;
    this.#timer?.unref();
    return this;
  }

  #count(leftMs: number): void {
    if (leftMs > STEP_MS) {
      this.#after(STEP_MS, () => this.#count(leftMs - STEP_MS));
      return;
    }
    const due = performance.now() + leftMs;
    this.#after(leftMs, () => {
      // A pause in the last step is made up for, so that what came meanwhile is read.
      const lateMs = Math.max(0, performance.now() - due);
      this.#after(Math.min(lateMs, STEP_MS), this.onPassed);
    });
  }

  #after(ms: number, action: () => void): void {
    this.#timer = setTimeout(action, ms);
    if (!this.#keepsProcessAlive) this.#timer.unref();
  }
}

/** `AbortSignal.timeout`, counted as a Deadline is. */
export function deadlineSignal(ms: number): AbortSignal {
  const controller = new AbortController();
  new Deadline(ms, () => controller.abort(new DOMException(`No answer came within ${ms} ms.`, 'TimeoutError'))).unref();
  return controller.signal;
}
