import type { CallContext } from '../../core/call-context.js';
import { RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { URL_ELICITATION_REQUIRED } from '../wire/protocol.js';

/**
 * A legacy server fails a request that it wants again once the user has visited some pages. A stateless client has no
 * such error, so it gets them as input requests, and then the request is run again.
 */
export async function withUrlElicitations<Result>(run: () => Promise<Result>, context: CallContext): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    const { client } = context;
    const elicitations = elicitationsIn(error);
    if (!client || elicitations.length === 0) throw error;
    const responses = await Promise.all(elicitations.map((one) => client.requestInput('elicitation/create', one)));
    if (responses.every(({ action }) => action === 'accept')) return withUrlElicitations(run, context);
    throw new ToolError('The server needs the user to visit a web page first, and the user did not agree to.');
  }
}

function elicitationsIn(error: unknown): JsonObject[] {
  if (!(error instanceof RpcError) || error.code !== URL_ELICITATION_REQUIRED || !isJsonObject(error.data)) return [];
  return Array.isArray(error.data.elicitations) ? error.data.elicitations.filter(isJsonObject) : [];
}
