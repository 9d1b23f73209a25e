// A message past the limit fails its own request, and leaves the link as it was.
import { INTERNAL_ERROR } from '@modelcontextprotocol/client';
import { ToolError } from '../../core/errors.js';
import { EDGE_BYTES, lineReader, MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { tooLarge } from './connection.js';
import type { Message } from './transport.js';

/** Stands for the method of a server's request that was too long to read. */
export const OVERLONG_REQUEST = 'toolpier/overlong';

const ID = String.raw`"id"\s*:\s*(0|[1-9]\d*|"[ !#-[\]-~]*")`;
const SHORT_FIELD = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_FIELD}\s*,\s*)*${ID}\s*,`);
const TRAILING_ID = new RegExp(String.raw`${ID}\s*(?:,\s*${SHORT_FIELD}\s*)*\}\s*$`);
const FIRST_LONG_FIELD = /"(result|error|params)"\s*:/;

const LINE_END = Buffer.from('\n');
const CARRIAGE_RETURN = 0x0d;

export function tooLargeToSend(): ToolError {
  return new ToolError(`The message is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB. Send less at a time.`);
}

export function assertSendable(text: string): void {
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) throw tooLargeToSend();
}

/** What to deliver in the place of a message of which only the two ends were kept. Nothing for a notification. */
export function standIn(head: string, tail: string): Message | undefined {
  const written = (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1];
  if (written === undefined) return undefined;
  const id: unknown = JSON.parse(written);
  if (FIRST_LONG_FIELD.exec(head)?.[1] === 'params') return { jsonrpc: '2.0', id, method: OVERLONG_REQUEST };
  return { jsonrpc: '2.0', id, error: { code: INTERNAL_ERROR, message: tooLarge().message } };
}

/** Gives a function that takes an event stream's chunks. `emit` gets whole events, or stand-ins for overlong ones. */
export function eventLimiter(emit: (event: Buffer) => void): (chunk: Buffer) => void {
  const maxBytes = MAX_MESSAGE_BYTES + EDGE_BYTES;
  let lines: Buffer[] = [];
  let size = 0;
  let ends: { head: string; tail: string } | undefined;

  function keepEnds(head: string, tail: string): void {
    const before = Buffer.concat(lines, Math.min(size, EDGE_BYTES)).toString();
    ends = { head: ends?.head ?? `${before}${head}`, tail: `${ends?.tail.slice(-EDGE_BYTES) ?? ''}\n${tail}` };
    [lines, size] = [[], 0];
  }

  function finish(): void {
    const message = ends && standIn(dataIn(ends.head), ends.tail.replace(/^data:|^(?:id|event|retry):.*/gm, ''));
    if (!ends) emit(Buffer.concat([...lines, LINE_END]));
    else if (message) emit(Buffer.from(`data: ${JSON.stringify(message)}\n\n`));
    [lines, size, ends] = [[], 0, undefined];
  }

  return lineReader(maxBytes, {
    line(bytes) {
      if (bytes.length === 0 || (bytes.length === 1 && bytes[0] === CARRIAGE_RETURN)) finish();
      else if (ends || size + bytes.length > maxBytes) {
        keepEnds(bytes.subarray(0, EDGE_BYTES).toString(), bytes.subarray(-EDGE_BYTES).toString());
      } else {
        lines.push(Buffer.from(bytes), LINE_END);
        size += bytes.length + 1;
      }
    },
    overlong: keepEnds,
  });
}

function dataIn(event: string): string {
  return Array.from(event.matchAll(/^data:(.*)/gm), (match) => match[1]).join('\n');
}
