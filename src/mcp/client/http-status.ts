import { STATUS_CODES } from 'node:http';
import { ToolError } from '../../core/errors.js';
import { adviceToWait } from '../../system/http/retry-after.js';

export class HttpStatusError extends ToolError {
  constructor(
    readonly status: number,
    readonly retryAfterMs?: number,
  ) {
    const fix = retryAfterMs === undefined ? fixFor(status) : ` ${adviceToWait(retryAfterMs)}`;
    super(`It answered HTTP ${[status, STATUS_CODES[status]].join(' ').trim()}.${fix}`, 'unavailable');
  }
}

function fixFor(status: number): string {
  if (status < 400) return ' This redirect is not followed: put the address that it leads to in "url".';
  if (status === 401 || status === 403) return ' Check the credentials in its headers.';
  return status === 404 || status === 405 ? ' Check its "url" and "type".' : '';
}
