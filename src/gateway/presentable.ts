import { messageOf, RpcError, ToolError } from '../core/errors.js';
import { redact } from '../system/redactor.js';

/** Whatever a source threw, as an error that a way in can show: of a known kind, with no secret in it. */
export function presentable(error: unknown): ToolError | RpcError {
  const known = error instanceof ToolError || error instanceof RpcError ? error : new ToolError(messageOf(error));
  known.message = redact(known.message);
  return known;
}
