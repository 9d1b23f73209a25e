// Streamable HTTP, for every revision.
import type { Caller } from '../../core/caller.js';
import type { Endpoint } from '../../core/endpoint.js';
import { RpcError } from '../../core/errors.js';
import { traceContextIn } from '../../core/trace-context.js';
import type { Revision } from '../../mcp/revisions/revision.js';
import { revisionOf } from '../../mcp/revisions/table.js';
import { classify } from '../../mcp/server/classify.js';
import { ClientConnection } from '../../mcp/server/connection.js';
import { methodNamed } from '../../mcp/server/methods.js';
import type { SuspendedCalls } from '../../mcp/server/suspended-calls.js';
import { TooLargeError } from '../../mcp/wire/json-input.js';
import {
  type Batch,
  errorReply,
  type Message,
  type Reply,
  type RequestId,
  requestIdOf,
  withMeta,
} from '../../mcp/wire/messages.js';
import { METHOD_NOT_FOUND, MISSING_CLIENT_CAPABILITY, TRANSPORT_ERROR } from '../../mcp/wire/protocol.js';
import type { Drain } from './drain.js';
import { type Exchange, HttpError, type Routes } from './exchange.js';
import { checkNameHeader, checkParamHeaders, requireStandardHeaders } from './mirrored-headers.js';
import type { Session, Sessions } from './sessions.js';

export function mcpRoutes(endpoint: Endpoint, suspended: SuspendedCalls, sessions: Sessions, drain: Drain): Routes {
  async function post(exchange: Exchange): Promise<void> {
    const caller = exchange.caller('mcp');
    let body: unknown;
    try {
      body = await exchange.readJson();
      const revision = classify(body, {
        protocolVersionHeader: exchange.header('mcp-protocol-version'),
        mcpMethodHeader: exchange.header('mcp-method'),
      });
      let batch = body as Batch;
      drain.admitMessage(exchange, batch);
      const trace = traceContextIn(exchange.request.headers);
      if (trace && !Array.isArray(batch)) batch = withMeta(batch, trace);
      const serve = revision.isStateless ? serveAlone : serveInSession;
      const reply = serve(exchange, batch, revision, caller);
      respond(exchange, batch, revision, await (mayBeSlow(batch) ? exchange.keepAliveUntil(reply) : reply));
    } catch (error) {
      refuse(exchange, requestIdOf(body), error);
    }
  }

  /** Each request of a stateless client stands alone, and closing it cancels it. */
  async function serveAlone(
    exchange: Exchange,
    batch: Batch,
    revision: Revision,
    caller: Caller,
  ): Promise<Reply | undefined> {
    for (const request of requestsIn(batch)) {
      const { method = '', params = {} } = request;
      requireStandardHeaders(exchange);
      const { namedBy, isEndless = false } = methodNamed(method, revision);
      exchange.isEndless = isEndless;
      if (namedBy) checkNameHeader(exchange, request, namedBy);
      if (method !== 'tools/call' || typeof params.name !== 'string') continue;
      const tool = await endpoint.findTool(params.name, caller);
      if (tool) checkParamHeaders(exchange, tool.inputSchema, params.arguments);
    }
    const connection = new ClientConnection(endpoint, suspended, caller);
    const reply = connection.receive(batch, revision, (json, isDispensable) => exchange.event(json, isDispensable));
    exchange.onInterrupt((reason) => connection.close(reason));
    return reply;
  }

  async function serveInSession(
    exchange: Exchange,
    batch: Batch,
    revision: Revision,
    caller: Caller,
  ): Promise<Reply | undefined> {
    const isOpening = requestsIn(batch).some(({ method }) => method === 'initialize');
    if (!isOpening) return sessionOf(exchange, caller).receive(batch, revision, exchange);
    const session = sessions.open(caller);
    exchange.response.setHeader('mcp-session-id', session.id);
    const reply = await session.receive(batch, revision, exchange);
    if (reply?.errorCode !== undefined) {
      exchange.response.removeHeader('mcp-session-id');
      sessions.end(session);
    }
    return reply;
  }

  function sessionOf(exchange: Exchange, caller: Caller): Session {
    const id = exchange.header('mcp-session-id');
    if (id === undefined) {
      throw new HttpError(400, 'The Mcp-Session-Id header is missing. Send "initialize" first; its reply has one.');
    }
    const version = exchange.header('mcp-protocol-version');
    // This throws for a version that has no sessions.
    if (version !== undefined) revisionOf(version, false);
    return sessions.find(id, caller);
  }

  const inSession = (handle: (session: Session, exchange: Exchange) => void) => (exchange: Exchange) => {
    try {
      if (exchange.header('mcp-session-id') === undefined) {
        exchange.response.setHeader('allow', 'POST');
        throw new HttpError(405, 'This is an MCP endpoint (Streamable HTTP). Without a session it takes only POST.');
      }
      handle(sessionOf(exchange, exchange.caller('mcp')), exchange);
    } catch (error) {
      refuse(exchange, null, error);
    }
  };

  const get = inSession((session, exchange) => {
    exchange.requireEvents();
    if (!session.resume(exchange)) session.listen(exchange);
  });

  const end = inSession((session, exchange) => {
    sessions.end(session);
    exchange.empty(200);
  });

  return new Map([['/mcp', { POST: post, GET: get, DELETE: end }]]);
}

function requestsIn(batch: Batch): Message[] {
  return [batch].flat().filter(({ id, method }) => id !== undefined && method !== undefined);
}

/** The headers of the reply to `initialize` depend on its outcome, so they cannot go ahead. */
function mayBeSlow(batch: Batch): boolean {
  if (Array.isArray(batch)) return batch.some(mayBeSlow);
  return batch.id !== undefined && batch.method !== undefined && batch.method !== 'initialize';
}

function respond(exchange: Exchange, batch: Batch, revision: Revision, reply: Reply | undefined): void {
  if (reply) {
    const lacksCapability = reply.errorCode === MISSING_CLIENT_CAPABILITY;
    exchange.finish(revision.isStateless && lacksCapability ? 400 : 200, reply.json);
  } else if (requestsIn(batch).length === 0) {
    exchange.empty(202);
  } else {
    // A cancelled request has no reply, which only a stream can express.
    exchange.openEvents();
    exchange.endEvents();
  }
}

function refuse(exchange: Exchange, id: RequestId | null, error: unknown): void {
  if (error instanceof HttpError) {
    exchange.finish(error.status, errorReply(id, new RpcError(TRANSPORT_ERROR, error.message)).json);
  } else if (error instanceof RpcError) {
    const status = error instanceof TooLargeError ? 413 : error.code === METHOD_NOT_FOUND ? 404 : 400;
    exchange.finish(status, errorReply(id, error).json);
  } else {
    throw error;
  }
}
