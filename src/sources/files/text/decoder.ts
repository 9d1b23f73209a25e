import { encodings } from './encoding.js';

const LINES_NAMED = 10;

export interface Decoder {
  /** Decodes the next chunk or, given none, what is left. */
  decode(chunk?: Uint8Array): string;
  /** Says where bytes did not decode, if any. Without `firstLine`, lines count within the text decoded. */
  note(firstLine: number | undefined): string;
}

/** Decodes a stream of bytes, and keeps track of those that are not valid in `encoding`. */
export async function createDecoder(encoding: string, atFileStart: boolean): Promise<Decoder> {
  const { TextDecoder } = await encodings();
  const lenient = new TextDecoder(encoding, { ignoreBOM: !atFileStart });
  // Only a strict decoder can tell bad bytes from a U+FFFD that the file really holds.
  const strict = new TextDecoder(encoding, { fatal: true });
  const badLines = new Set<number>();
  let damaged = false;
  let line = 0;

  function findBadLines(text: string): void {
    let badAt = damaged ? text.indexOf('\uFFFD') : -1;
    for (let start = 0; badLines.size <= LINES_NAMED; line++) {
      const end = text.indexOf('\n', start);
      if (badAt >= 0 && (end < 0 || badAt < end)) {
        badLines.add(line);
        badAt = text.indexOf('\uFFFD', end);
      }
      if (end < 0) return;
      start = end + 1;
    }
  }

  return {
    decode(chunk) {
      const options = { stream: chunk !== undefined };
      try {
        if (!damaged) strict.decode(chunk, options);
      } catch {
        damaged = true;
      }
      const text = lenient.decode(chunk, options);
      findBadLines(text);
      return text;
    },
    note(firstLine) {
      if (!damaged) return '';
      const numbers = [...badLines].slice(0, LINES_NAMED).map((index) => index + (firstLine ?? 1));
      const lines = `line${numbers.length > 1 ? 's' : ''} ${numbers.join(', ')}`;
      const where = `${lines}${badLines.size > LINES_NAMED ? ' and more' : ''}${firstLine ? '' : ' of this excerpt'}`;
      return `\n[Not part of the file: bytes that are not valid ${encoding} are shown as \uFFFD on ${where}. Writing this text back would lose them. If the file is text, give read_text_file its encoding, such as "windows-1252".]`;
    },
  };
}
