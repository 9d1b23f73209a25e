import type { CallContext } from '../../core/call-context.js';
import { Deadline } from '../../core/deadline.js';
import { ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { TextOutput, ToolResult } from '../../core/result.js';
import { UnreachableError } from '../../system/http-client.js';
import type { Operation } from './operation.js';
import { resultOf } from './reply/result.js';
import type { ApiAccess } from './request/access.js';
import { bodyOf } from './request/body.js';
import { headersOf } from './request/headers.js';
import { sendFollowingRedirects, warningFor } from './request/redirects.js';
import { withContent } from './request/uploads.js';
import { urlOf } from './request/url.js';

export type { ApiAccess } from './request/access.js';
export { uploadPathsOf } from './request/body.js';

/**
 * Makes the request of an operation, and turns the reply into a result. The tool must declare
 * `paths: uploadPathsOf(operation)`, and needs no `timeoutMs` of its own.
 */
export async function callOperation(
  operation: Operation,
  args: JsonObject,
  api: ApiAccess,
  context: CallContext,
): Promise<TextOutput | ToolResult> {
  const { method } = operation;
  const url = urlOf(operation, args, api.baseUrl);
  const body = bodyOf(operation, args, context);
  const headers = headersOf(operation, args, api.headers, body?.mediaType);
  const warning = warningFor(method);

  context.signal.throwIfAborted();
  const stop = new AbortController();
  const { signal } = stop;
  const cancel = () => stop.abort(context.signal.reason);
  context.signal.addEventListener('abort', cancel);
  const deadline = new Deadline(api.timeoutMs, () =>
    stop.abort(new ToolError(`Timed out after ${api.timeoutMs} ms, which is the API's "timeoutMs".${warning}`)),
  );
  const upload = { signal, onProgress: () => deadline.restart(), onFailure: (error: unknown) => stop.abort(error) };
  try {
    return await withContent(body, upload, async (content, length) => {
      if (length !== undefined) headers['content-length'] = String(length);
      const reply = await sendFollowingRedirects({ url, method, headers, body: content, signal }, api);
      return resultOf(reply, { operation, api, wantsData: context.wantsData });
    });
  } catch (error) {
    throw error instanceof UnreachableError ? reworded(error, warning) : error;
  } finally {
    deadline.cancel();
    context.signal.removeEventListener('abort', cancel);
  }
}

function reworded({ message, neverConnected }: UnreachableError, warning: string): ToolError {
  return new ToolError(message.replace('its "url"', 'its "baseUrl"') + (neverConnected ? '' : warning), 'unavailable');
}
