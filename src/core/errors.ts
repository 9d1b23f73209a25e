import { isJsonObject } from './json.js';

/** `denied`: a rule or the roots forbid it. `unavailable`: what stands behind the tool cannot be reached. */
export type ToolErrorKind = 'failed' | 'invalid' | 'denied' | 'unavailable';

/** A failed call. A model reads the message and tries again, so it names the cause and the fix. */
export class ToolError extends Error {
  override name = 'ToolError';

  constructor(
    message: string,
    readonly kind: ToolErrorKind = 'failed',
  ) {
    super(message);
  }
}

/** A JSON-RPC error, which reaches an MCP client with its code and data unchanged. */
export class RpcError extends Error {
  override name = 'RpcError';

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

/** A refusal that passes with time. */
export class RateLimitError extends ToolError {
  constructor(
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super(message, 'denied');
  }
}

/** A server's task was cancelled, and not by its caller. */
export class TaskCancelledError extends ToolError {
  constructor(statusMessage: unknown) {
    super(`The server cancelled the task${typeof statusMessage === 'string' ? `: ${statusMessage}` : '.'}`);
  }
}

export const INVALID_PARAMS = -32602;

export class UnknownToolError extends RpcError {
  override name = 'UnknownToolError';

  constructor(message: string) {
    super(INVALID_PARAMS, message);
  }
}

/** Wrong usage or a wrong config: the program prints the message and exits with 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return isJsonObject(error) && typeof error.code === 'string' ? error.code : undefined;
}
