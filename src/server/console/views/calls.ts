import { messageOf } from '../../../core/errors.js';
import { stringifyExact } from '../../../core/exact-json.js';
import type { JsonObject } from '../../../core/json.js';
import { type ToolResult, textResult } from '../../../core/result.js';
import { ApprovalNeeded } from '../../../gateway/policy/approve.js';
import { toolCallOf } from '../../../mcp/wire/tool-call.js';
import { bodyOf, type ConsoleContext, type Endpoint } from '../endpoint.js';
import type { CallEvent, CallProgress } from '../shapes/tools.js';

export function callEndpoints({ app, caller }: ConsoleContext): Record<'call' | 'watched-call' | 'resource', Endpoint> {
  const { gateway } = app;
  return {
    async call(exchange): Promise<ToolResult> {
      return gateway
        .callTool(caller, toolCallOf(await bodyOf(exchange)), { signal: exchange.interruptSignal() })
        .catch(failed);
    },

    /** Answers with an event stream. Closing it cancels the call. */
    async 'watched-call'(exchange): Promise<CallEvent> {
      const call = toolCallOf(await bodyOf(exchange));
      const progress = (update: CallProgress): void => void exchange.event(stringifyExact({ progress: update }), true);
      exchange.openEvents();
      try {
        return { result: await gateway.callTool(caller, call, { signal: exchange.interruptSignal(), progress }) };
      } catch (error) {
        if (!(error instanceof ApprovalNeeded)) return { result: failed(error) };
        return { approval: { id: error.id, need: app.services.redactor.redact(error.need) } };
      }
    },

    async resource(exchange): Promise<JsonObject> {
      const { uri } = await bodyOf(exchange);
      return gateway.openCall(caller, { signal: exchange.interruptSignal() }).run('resources/read', { uri });
    },
  };
}

const failed = (error: unknown): ToolResult => textResult(messageOf(error), true);
