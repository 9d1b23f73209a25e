// These name a server by its origin alone: a path or a query may hold a key, and an error page may quote them.
import { STATUS_CODES } from 'node:http';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';

/** No answer came, so no other dialect would fare better. */
export class UnreachableError extends ToolError {
  /** Only this request's socket broke, and the server may well be there. */
  readonly wasCut: boolean;
  /** No socket opened, so nothing was sent. */
  readonly neverConnected: boolean;

  constructor(origin: string, error: unknown) {
    const code = codeOf(error) ?? messageOf(error);
    const wasCut = code === 'ECONNRESET' || code === 'EPIPE';
    super(
      wasCut
        ? `${origin} closed the connection before it answered (${code}).`
        : `Cannot reach ${origin} (${code}). Check its "url", and that it is running.`,
      'unavailable',
    );
    this.wasCut = wasCut;
    this.neverConnected = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'].includes(code);
  }
}

export class HttpStatusError extends ToolError {
  constructor(readonly status: number) {
    super(`It answered HTTP ${[status, STATUS_CODES[status]].join(' ').trim()}.${mendFor(status)}`, 'unavailable');
  }
}

function mendFor(status: number): string {
  if (status < 400) return ' This redirect is not followed: put the address that it leads to in "url".';
  if (status === 401 || status === 403) return ' Check the credentials in its headers.';
  return status === 404 || status === 405 ? ' Check its "url" and "type".' : '';
}
