import { STATUS_CODES } from 'node:http';
import { messageOf, ToolError } from '../../../core/errors.js';
import type { ContentBlock, TextOutput, ToolResult } from '../../../core/result.js';
import { adviceToWait, retryAfterMs } from '../../../system/http/retry-after.js';
import { type HttpResponse, UnreachableError } from '../../../system/http-client.js';
import { essenceOf } from '../../../system/media-types.js';
import type { Operation } from '../operation.js';
import type { ApiAccess } from '../request/access.js';
import { onlyReads, type Reply } from '../request/redirects.js';
import { textIn } from './decode.js';
import { mediaBlockOf } from './media.js';
import { nextPageNote } from './next-page.js';

const MAX_REPLY_BYTES = 64 << 20;
const HEADERS_OF_EMPTY_REPLY = ['Location', 'ETag', 'Last-Modified', 'Allow', 'Retry-After'];
const HEADERS_OF_HEAD = ['Content-Type', 'Content-Length', ...HEADERS_OF_EMPTY_REPLY];

export interface Asked {
  readonly operation: Operation;
  readonly api: ApiAccess;
  readonly wantsData: boolean;
}

/** JSON is passed on as the text that came, so its numbers keep their digits. */
export async function resultOf(reply: Reply, asked: Asked): Promise<TextOutput | ToolResult> {
  const { response } = reply;
  const { operation, api, wantsData } = asked;
  // A redirect that gets here led nowhere. 304 answers a conditional request.
  if (response.status >= 300 && response.status !== 304) return failureOf(reply, asked);
  const bytes = await response.bytes(MAX_REPLY_BYTES).catch((error: unknown) => {
    throw unread(error, response, operation);
  });
  const contentType = response.header('content-type') ?? '';
  const text = bytes.length === 0 ? emptyReply(reply, asked) : textIn(bytes, contentType);
  // A script gets the text of all blocks as one, so a note would spoil what it parses.
  const notes = wantsData ? [] : notesOn(reply, asked, bytes.length > 0).filter(Boolean);
  const note = notes.length > 0 ? api.redact(notes.map((line) => `[${line}]`).join('\n')) : undefined;
  if (text !== undefined) return { parts: [text], ...(note && { note }) };

  const block = mediaBlockOf(bytes, contentType, operation.name);
  const content: ContentBlock[] = [block];
  // Some clients do not show a resource at all.
  if (block.type === 'resource' && !wantsData)
    content.push({ type: 'text', text: `[The reply is ${sizeAndType(bytes, contentType)}, attached as a resource.]` });
  if (note) content.push({ type: 'text', text: note });
  return { content };
}

async function failureOf(reply: Reply, { operation, api }: Asked): Promise<TextOutput> {
  const { response, request } = reply;
  const contentType = response.header('content-type') ?? '';
  const body = await response.bytes(MAX_REPLY_BYTES).then(
    (bytes) => textIn(bytes, contentType) ?? `[The body is ${sizeAndType(bytes, contentType)}.]`,
    (error: unknown) => `[The body could not be read. ${problemOf(error)}]`,
  );
  const waitMs = retryAfterMs(response);
  const retryAfter = response.header('retry-after');
  const wait = waitMs === undefined ? retryAfter && `Retry-After: ${retryAfter}` : adviceToWait(waitMs);
  const source = request.url.origin === api.baseUrl.origin ? '' : ` from ${request.url.origin}, after a redirect`;
  const lines = [statusOf(response) + source, changeOfMethod(reply, operation), wait, body];
  return { parts: [api.redact(lines.filter(Boolean).join('\n'))], isError: true };
}

function emptyReply({ response, request }: Reply, { api }: Asked): string {
  const lines = (request.method === 'HEAD' ? HEADERS_OF_HEAD : HEADERS_OF_EMPTY_REPLY).flatMap((name) => {
    const value = response.header(name.toLowerCase());
    return value ? [`${name}: ${value}`] : [];
  });
  return api.redact([statusOf(response), ...lines].join('\n'));
}

function notesOn(reply: Reply, { operation, api }: Asked, hasBody: boolean): (string | false | undefined)[] {
  const { response } = reply;
  const location = response.header('location');
  const isPending = hasBody && response.status === 202;
  return [
    changeOfMethod(reply, operation),
    isPending && `${statusOf(response)}: the work may not be done yet.${location ? ` Location: ${location}` : ''}`,
    nextPageNote(reply, operation, api.baseUrl),
  ];
}

function changeOfMethod({ request }: Reply, { method }: Operation): string | undefined {
  if (request.method === method) return undefined;
  const place = request.url.origin + request.url.pathname;
  return `The API answered the ${method} with a redirect, so it may have run. This is the reply to a GET of ${place}`;
}

function unread(error: unknown, response: HttpResponse, { method }: Operation): unknown {
  if (!(error instanceof ToolError)) return error;
  const outcome = onlyReads(method) ? '' : ' The request has run, so do not repeat it.';
  return new ToolError(`The API answered ${statusOf(response)}.${outcome} ${problemOf(error)}`, error.kind);
}

const problemOf = (error: unknown): string =>
  error instanceof UnreachableError ? `The reply broke off (${error.reason}).` : messageOf(error);

const statusOf = ({ status }: HttpResponse): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

const sizeAndType = (bytes: Buffer, contentType: string): string =>
  `${bytes.length} bytes of ${essenceOf(contentType) || 'an unknown type'}`;
