import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { messageOf, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, parseJsonObject } from '../../core/json.js';
import { redact } from '../../system/redactor.js';
import { timedOut, unavailable } from './connection.js';
import { HttpStatusError } from './http-errors.js';

/** Turns whatever the SDK's client throws into the server's own RpcError, or a ToolError with the cause. */
export function fromSdkError(error: unknown, timeoutMs: number): Error {
  if (error instanceof ToolError) return error;
  if (error instanceof ProtocolError) return new RpcError(error.code, redact(error.message), error.data);
  if (error instanceof SdkHttpError) return rpcErrorIn(error) ?? new HttpStatusError(error.status);
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return timedOut(timeoutMs);
  if (error instanceof Error && error.cause instanceof ToolError) return error.cause;
  if (isUnreadable(error)) return unavailable('Its answer is not JSON-RPC. Check its "url" and "type".');
  return unavailable(withoutPaths(messageOf(error)));
}

/** The SDK quotes the target of a redirect, whose path may hold a key. */
function withoutPaths(message: string): string {
  return message.replace(/(https?:\/\/[^/\s]+)\S*/g, '$1');
}

function isUnreadable(error: unknown): boolean {
  if (error instanceof SdkError) return error.code === SdkErrorCode.ClientHttpUnexpectedContent;
  return error instanceof Error && ['SyntaxError', 'ZodError'].includes(error.name);
}

/** An error that names its request is an answer, whatever the status. */
export function rpcErrorIn({ status, data }: SdkHttpError): RpcError | undefined {
  if (status === 401 || status === 403) return undefined;
  const { id, error } = parseJsonObject(String(data.text)) ?? {};
  if (typeof id !== 'number' || !isJsonObject(error) || typeof error.code !== 'number') return undefined;
  return new RpcError(error.code, redact(String(error.message)), error.data);
}
