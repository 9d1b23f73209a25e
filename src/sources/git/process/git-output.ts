import type { TextOutput } from '../../../core/result.js';
import { Spool } from '../../../system/spool.js';

const UNDECODABLE = 'Some bytes are not valid UTF-8, and are shown as \uFFFD.';

/** Holds git's output for the caller to read, in bounded memory whatever its length. */
export class GitOutput {
  readonly #spool = new Spool();
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  // The strict decoder tells invalid bytes from a replacement character that the text really contains.
  readonly #strictDecoder = new TextDecoder('utf-8', { fatal: true });
  #undecodable = false;

  get isEmpty(): boolean {
    return this.#spool.length === 0;
  }

  /** Returns false once no more output is kept. A call without a chunk ends the text. */
  write(chunk?: Buffer): boolean {
    const options = { stream: chunk !== undefined };
    try {
      if (!this.#undecodable) this.#strictDecoder.decode(chunk, options);
    } catch {
      this.#undecodable = true;
    }
    return this.#spool.write(this.#decoder.decode(chunk, options));
  }

  /** Ends the text, and puts it between a heading and notes. */
  withHeading(heading: string, ...notes: (string | undefined)[]): TextOutput {
    if (!this.#spool.overflowed) this.write();
    const lines = [...notes, this.#undecodable && UNDECODABLE].filter(Boolean);
    return { parts: [heading, this.#spool, ...lines.map((line) => `\n${line}`)] };
  }

  dispose(): void {
    this.#spool.dispose();
  }
}
