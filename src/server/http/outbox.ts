import type { ServerResponse } from 'node:http';

/** A client that takes nothing of a reply for this long is cut off. */
export const STALLED_MS = 60_000;
/** A longer text goes out in slices: writing it whole would copy it twice, and hide that the client is reading. */
const SLICE_CHARS = 1 << 16;

/** Writes a response as fast as its client reads, and closes the connection when that stops reading. */
export class Outbox {
  /** What has been handed in, and not yet been taken by the system. */
  unreadChars = 0;
  isEnded = false;
  readonly #waiting: { text: string; start: number; onTaken: (() => void) | undefined }[] = [];
  /** Runs while something is unread. A socket's own time-out would let a stalled write pass once. */
  #stall: NodeJS.Timeout | undefined;

  constructor(private readonly response: ServerResponse) {
    response.on('drain', () => this.#flush());
    response.on('close', () => {
      clearTimeout(this.#stall);
      this.#waiting.length = 0;
    });
  }

  write(text: string, onTaken?: () => void): void {
    if (this.response.destroyed) return;
    this.unreadChars += text.length;
    this.#stall ??= setTimeout(() => this.response.destroy(), STALLED_MS);
    this.#waiting.push({ text, start: 0, onTaken });
    this.#flush();
  }

  /** Ends the response after what waits. */
  end(): void {
    this.isEnded = true;
    this.#flush();
  }

  #flush(): void {
    const { response } = this;
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (response.writableNeedDrain || response.destroyed) return;
      const slice = sliceAt(next.text, next.start);
      next.start += slice.length;
      const onTaken = next.start === next.text.length ? this.#waiting.shift()?.onTaken : undefined;
      response.write(slice, () => {
        this.#taken(slice.length);
        onTaken?.();
      });
    }
    if (this.isEnded && !response.writableEnded) response.end();
  }

  #taken(chars: number): void {
    this.unreadChars -= chars;
    if (this.unreadChars > 0 && !this.response.destroyed) {
      this.#stall?.refresh();
      return;
    }
    clearTimeout(this.#stall);
    this.#stall = undefined;
  }
}

function sliceAt(text: string, start: number): string {
  const end = start + SLICE_CHARS;
  // Not between the halves of a surrogate pair.
  return text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end);
}
