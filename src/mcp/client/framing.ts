// Messages as text and as events. One past the limit fails its own request, and leaves the transport as it was.

import { ToolError } from '../../core/errors.js';
import { parseExact, stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { BodyTooLargeError } from '../../system/http-client.js';
import { EDGE_BYTES, lineReader, MAX_MESSAGE_BYTES } from '../../system/line-reader.js';
import { idAtEdge } from '../wire/oversize.js';

/** Stands for the method of a server's request that was too long to read. */
export const OVERSIZE_REQUEST = 'toolpier/oversize';

const FIRST_LONG_FIELD = /"(result|error|params)"\s*:/;
const EVENT_FIELD = /^\ufeff?(data|event|id|retry): ?/;

export function tooLargeToSend(): ToolError {
  return new ToolError(`The message is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB. Send less at a time.`);
}

export function serialize(message: JsonObject): string {
  const text = stringifyExact(message);
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) throw tooLargeToSend();
  return text;
}

/** The JSON-RPC messages in a body or an event, which holds one or a batch. */
export function messagesIn(text: string): JsonObject[] {
  try {
    const value: unknown = parseExact(text);
    return (Array.isArray(value) ? value : [value]).filter((item) => isJsonObject(item) && item.jsonrpc === '2.0');
  } catch {
    return [];
  }
}

/** What to deliver in the place of a message of which only the two ends were kept. A notification gets nothing. */
export function standInsFor(head: string, tail: string): JsonObject[] {
  const id = idAtEdge(head, tail);
  if (id === null) return [];
  if (FIRST_LONG_FIELD.exec(head)?.[1] === 'params') return [{ id, method: OVERSIZE_REQUEST }];
  return [{ id, error: new BodyTooLargeError(MAX_MESSAGE_BYTES) }];
}

export interface ServerSentEvent {
  type: string;
  id: string | undefined;
  retryMs: number | undefined;
  data: string;
  messages: JsonObject[];
}

/** Returns a function that takes an event stream's chunks. Of an oversize event only the two ends are held. */
export function eventReader(emit: (event: ServerSentEvent) => void): (chunk: Buffer) => void {
  const maxBytes = MAX_MESSAGE_BYTES + EDGE_BYTES;
  let fields: Record<string, string> = {};
  let data = '';
  let size = 0;
  /** Set once the event is past the limit. From then on `data` is only its tail. */
  let head: string | undefined;

  function addData(text: string, bytes: number): void {
    data = size === 0 ? text : `${data}\n${text}`;
    size += bytes;
    if (size <= maxBytes) return;
    head ??= data.slice(0, EDGE_BYTES);
    data = data.slice(-EDGE_BYTES);
  }

  function finish(): void {
    const { id, retry = '' } = fields;
    const type = fields.event || 'message';
    const event: ServerSentEvent = {
      type,
      id,
      retryMs: /^\d+$/.test(retry) ? Number(retry) : undefined,
      data,
      messages: [],
    };
    if (type === 'message' && data) event.messages = head === undefined ? messagesIn(data) : standInsFor(head, data);
    fields = {};
    data = '';
    size = 0;
    head = undefined;
    emit(event);
  }

  function takeLine(text: string, bytes: number): void {
    const line = text.endsWith('\r') ? text.slice(0, -1) : text;
    const [start = '', name] = EVENT_FIELD.exec(line) ?? [];
    if (line === '') finish();
    else if (name === 'data') addData(line.slice(start.length), bytes);
    else if (name) fields[name] = line.slice(start.length);
  }

  return lineReader(maxBytes, {
    line: (bytes) => takeLine(bytes.toString(), bytes.length),
    overlong: (start, end) => takeLine(`${start}\n${end}`, maxBytes + 1),
  });
}
