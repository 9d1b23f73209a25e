// The REST dialect: three routes for scripts, with failures as plain text.

import { RateLimitError, RpcError, ToolError, UnknownToolError } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import { identity } from '../../core/identity.js';
import { textOf } from '../../core/result.js';
import { traceContextIn } from '../../core/trace-context.js';
import type { Gateway } from '../../gateway/gateway.js';
import { TooLargeError } from '../../mcp/wire/json-input.js';
import { toolCallOf } from '../../mcp/wire/tool-call.js';
import { type Exchange, HttpError, type Routes } from './exchange.js';

const GREETING = { protocolVersion: '2024-11-05', capabilities: { tools: true }, serverInfo: identity };

export function restRoutes(gateway: Gateway): Routes {
  const routes: Routes = new Map();
  return routes
    .set('/initialize', { GET: (exchange) => succeed(exchange, GREETING) })
    .set('/tools/list', { GET: (exchange) => listTools(gateway, exchange) })
    .set('/tools/call', { POST: (exchange) => callTool(gateway, exchange) });
}

async function listTools(gateway: Gateway, exchange: Exchange): Promise<void> {
  const tools = await gateway.listTools(exchange.caller('rest'));
  succeed(exchange, {
    tools: tools.map(({ name, description = '', inputSchema }) => ({ name, description, inputSchema })),
  });
}

async function callTool(gateway: Gateway, exchange: Exchange): Promise<void> {
  const caller = exchange.caller('rest');
  const signal = exchange.interruptSignal();
  try {
    const call = toolCallOf(await exchange.readJson());
    const result = await gateway.callTool(caller, call, {
      signal,
      meta: traceContextIn(exchange.request.headers),
    });
    if (result.isError) throw new ToolError(textOf(result) || `${call.name} failed, and gave no reason.`);
    succeed(exchange, result);
  } catch (error) {
    if (error instanceof RateLimitError) exchange.response.setHeader('retry-after', error.retryAfterSeconds);
    throw error instanceof RpcError || error instanceof ToolError
      ? new HttpError(statusOf(error), error.message)
      : error;
  }
}

function statusOf(error: RpcError | ToolError): number {
  if (error instanceof UnknownToolError) return 404;
  if (error instanceof TooLargeError) return 413;
  if (error instanceof RateLimitError) return 429;
  return error instanceof ToolError && error.kind === 'unavailable' ? 502 : 400;
}

function succeed(exchange: Exchange, value: unknown): void {
  exchange.json(200, `${stringifyExact(value)}\n`);
}
