import stripAnsi from 'strip-ansi';

// biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern finds escape sequences
const UNFINISHED_ESCAPE = /\x1b(\[[\d;:?]{0,60}|\][^\x07\x1b]{0,2000}\x1b?|\()?$/;
const LONGEST_ESCAPE = 2100;

/** Decodes one output stream, without colour codes. A call with no chunk returns what is left. */
export function plainTextDecoder(): (chunk?: Buffer) => string {
  const decoder = new TextDecoder();
  let held = '';
  return (chunk) => {
    const text = held + decoder.decode(chunk, { stream: chunk !== undefined });
    const unfinished = chunk && UNFINISHED_ESCAPE.exec(text.slice(-LONGEST_ESCAPE));
    held = unfinished?.[0] ?? '';
    // `tput sgr0` also selects a character set, which the library leaves.
    return stripAnsi(text.slice(0, text.length - held.length).replaceAll('\x1b(B', ''));
  };
}
