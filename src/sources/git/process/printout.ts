import type { TextOutput } from '../../../core/result.js';
import { Spool } from '../../../system/spool.js';

const UNDECODABLE = 'Some bytes are not valid UTF-8, and are shown as \uFFFD.';

/** Output for the caller to read, of any length, in bounded memory. */
export class Printout {
  readonly #spool = new Spool();
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  // Tells bytes that were replaced from a replacement character that the text really has.
  readonly #strictDecoder = new TextDecoder('utf-8', { fatal: true });
  #undecodable = false;

  get isEmpty(): boolean {
    return this.#spool.length === 0;
  }

  /** Gives false once no more is kept. Without a chunk, ends the text. */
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
  under(heading: string, ...notes: (string | undefined)[]): TextOutput {
    if (!this.#spool.overflowed) this.write();
    const lines = [...notes, this.#undecodable && UNDECODABLE].filter(Boolean);
    return { parts: [heading, this.#spool, ...lines.map((line) => `\n${line}`)] };
  }

  dispose(): void {
    this.#spool.dispose();
  }
}
