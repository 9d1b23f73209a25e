import type { CallContext } from '../../core/call-context.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ContentBlock, ToolResult } from '../../core/result.js';
import { parseJson } from '../../mcp/wire/json-input.js';
import { ApprovalNeeded } from '../policy/approve.js';
import { DATA_CHARS } from './limits.js';
import type { CallRequest, Reply } from './protocol.js';

/** `refused`: the tool never ran. `running`: its end was not seen, so it may have taken effect. */
export type CallState = 'running' | 'ok' | 'failed' | 'refused';

export type CallOutcome = { state: CallState; reply: Reply; approval?: ApprovalNeeded };

/** Makes one call for a script. It never throws. */
export async function makeCall({ id, name, json }: CallRequest, context: CallContext): Promise<CallOutcome> {
  const error = (text: string): Reply => ({ id, kind: 'error', text });
  let args: JsonObject;
  try {
    args = argumentsFrom(json);
  } catch (thrown) {
    return { state: 'refused', reply: error(`The arguments of ${name} cannot be sent. ${messageOf(thrown)}`) };
  }
  try {
    const result = await context.callTool(name, args, { wantsData: true });
    if (result.isError) return { state: 'failed', reply: error(textIn(result) || dataIn(result).text || 'It failed.') };
    const data = dataIn(result);
    if (data.text.length <= DATA_CHARS) return { state: 'ok', reply: { id, ...data } };
    return { state: 'ok', reply: error(`${name} ran, but returned more than ${DATA_CHARS} characters. Ask for less.`) };
  } catch (thrown) {
    const reply = error(messageOf(thrown));
    // A tool may pass on the refusal of a call of its own. That tool has run, so it must not be called again.
    if (thrown instanceof ApprovalNeeded && thrown.call.parent === context)
      return { state: 'refused', reply, approval: thrown };
    return { state: 'failed', reply };
  }
}

/** Under the same limits as a client's. */
function argumentsFrom(json: string): JsonObject {
  const args = parseJson(Buffer.from(json));
  if (!isJsonObject(args)) throw new ToolError('They must be an object.');
  return args;
}

function dataIn(result: ToolResult): Omit<Reply, 'id'> {
  const { structuredContent, content } = result;
  if (structuredContent !== undefined) return { kind: 'json', text: stringifyExact(structuredContent) };
  const text = textIn(result);
  // An image has no text, and would otherwise be lost.
  const hasOnlyMedia = text === '' && content?.length > 0 && content.every((block) => textOf(block) === undefined);
  return hasOnlyMedia ? { kind: 'json', text: stringifyExact(content) } : { kind: 'text', text };
}

function textIn({ content }: ToolResult): string {
  return Array.isArray(content) ? content.flatMap((block) => textOf(block) ?? []).join('\n') : '';
}

function textOf({ text, resource }: ContentBlock): string | undefined {
  const found = isJsonObject(resource) ? resource.text : text;
  return typeof found === 'string' ? found : undefined;
}
