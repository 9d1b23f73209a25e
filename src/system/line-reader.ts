/** The limit on one MCP message, from a client or from a server. */
export const MAX_MESSAGE_BYTES = 64 << 20;
/** How much is kept of each end of an overlong line. */
export const EDGE_BYTES = 512;

const NEWLINE = 0x0a;

export interface LineHandlers {
  /** The bytes are gone once this returns. */
  line(bytes: Buffer): void;
  /** A line past the limit, of which only the two ends were kept. */
  overlong(head: string, tail: string): void;
}

/** Returns a function that takes a stream's chunks. Each byte is searched once, and copied once at most. */
export function lineReader(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  // Resizable, so that a long line's memory goes back at once, and not at some later collection.
  let begun: ArrayBuffer | undefined;
  let ends: { head: string; tail: Buffer } | undefined;

  function add(part: Buffer): void {
    begun ??= new ArrayBuffer(0, { maxByteLength: maxBytes });
    const size = begun.byteLength;
    if (!ends && size + part.length <= maxBytes) {
      begun.resize(size + part.length);
      new Uint8Array(begun).set(part, size);
      return;
    }
    const kept = ends?.tail ?? Buffer.from(begun);
    ends = {
      head: ends?.head ?? Buffer.concat([kept, part], EDGE_BYTES).toString(),
      tail: Buffer.concat([kept.subarray(-EDGE_BYTES), part]).subarray(-EDGE_BYTES),
    };
    begun.resize(0);
  }

  function finish(last: Buffer): void {
    if (begun || last.length > maxBytes) add(last);
    const whole = begun;
    const overlong = ends;
    begun = undefined;
    ends = undefined;
    if (overlong) handlers.overlong(overlong.head, overlong.tail.toString());
    else handlers.line(whole ? Buffer.from(whole) : last);
    whole?.resize(0);
  }

  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      finish(chunk.subarray(start, end));
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  };
}
