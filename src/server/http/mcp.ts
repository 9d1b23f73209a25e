// Streamable HTTP, for both eras.

import type { Caller } from '../../core/caller.js';
import type { Endpoint } from '../../core/endpoint.js';
import { RpcError } from '../../core/errors.js';
import { traceContextIn } from '../../core/trace-context.js';
import { classify, unsupportedRevision } from '../../mcp/server/classify.js';
import { Connection } from '../../mcp/server/connection.js';
import { methodNamed } from '../../mcp/server/methods.js';
import type { SuspendedCalls } from '../../mcp/server/suspended-calls.js';
import { TooLargeError } from '../../mcp/wire/json-input.js';
import {
  errorReply,
  type Inbound,
  type Message,
  type Reply,
  type RequestId,
  requestIdOf,
} from '../../mcp/wire/messages.js';
import { LEGACY_VERSIONS, METHOD_NOT_FOUND, MISSING_CLIENT_CAPABILITY } from '../../mcp/wire/protocol.js';
import { type Exchange, HttpError, type Routes } from './exchange.js';
import { checkNameHeader, checkParamHeaders, requireStandardHeaders } from './mirrored-headers.js';
import type { Session, Sessions } from './sessions.js';

const TRANSPORT_ERROR = -32000;

export function mcpRoutes(endpoint: Endpoint, parked: SuspendedCalls, sessions: Sessions): Routes {
  async function post(exchange: Exchange): Promise<void> {
    const caller = exchange.caller('mcp');
    let body: unknown;
    try {
      body = await exchange.readJson();
      const inbound = classify(body, {
        protocolVersionHeader: exchange.header('mcp-protocol-version'),
        mcpMethodHeader: exchange.header('mcp-method'),
      });
      inbound.trace = traceContextIn(exchange.request.headers);
      exchange.isEndless = !Array.isArray(inbound.body) && inbound.body.method === 'subscriptions/listen';
      const serve = inbound.era === 'modern' ? serveModern : serveOlder;
      respond(exchange, inbound, await serve(exchange, inbound, caller));
    } catch (error) {
      refuse(exchange, requestIdOf(body), error);
    }
  }

  /** Each request stands alone, and closing it cancels it. */
  async function serveModern(exchange: Exchange, inbound: Inbound, caller: Caller): Promise<Reply | undefined> {
    for (const request of requestsIn(inbound)) await checkHeaders(exchange, request, caller);
    const connection = new Connection(endpoint, parked, caller);
    const reply = connection.receive(inbound, (json) => exchange.event(json));
    exchange.onInterrupt((reason) => connection.close(reason));
    return reply;
  }

  async function checkHeaders(exchange: Exchange, request: Message, caller: Caller): Promise<void> {
    const { method = '', params = {} } = request;
    requireStandardHeaders(exchange);
    const { namedBy } = methodNamed(method, 'modern');
    if (namedBy) checkNameHeader(exchange, request, namedBy);
    const tool =
      method === 'tools/call' && typeof params.name === 'string' && (await endpoint.find(params.name, caller));
    if (tool) checkParamHeaders(exchange, tool.inputSchema, params.arguments);
  }

  async function serveOlder(exchange: Exchange, inbound: Inbound, caller: Caller): Promise<Reply | undefined> {
    const opening = requestsIn(inbound).some(({ method }) => method === 'initialize');
    if (!opening) return sessionOf(exchange, caller).receive(inbound, exchange);
    const session = sessions.open(caller);
    exchange.response.setHeader('mcp-session-id', session.id);
    const reply = await session.receive(inbound, exchange);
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
    const revision = exchange.header('mcp-protocol-version');
    if (revision !== undefined && !LEGACY_VERSIONS.includes(revision)) {
      throw unsupportedRevision(revision, LEGACY_VERSIONS);
    }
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
    session.listen(exchange);
  });

  const end = inSession((session, exchange) => {
    sessions.end(session);
    exchange.empty(200);
  });

  return new Map([['/mcp', { POST: post, GET: get, DELETE: end }]]);
}

function requestsIn({ body }: Inbound): Message[] {
  return [body].flat().filter(({ id, method }) => id !== undefined && method !== undefined);
}

function respond(exchange: Exchange, inbound: Inbound, reply: Reply | undefined): void {
  if (reply && !exchange.response.headersSent) {
    const lacksCapability = reply.errorCode === MISSING_CLIENT_CAPABILITY;
    exchange.json(inbound.era === 'modern' && lacksCapability ? 400 : 200, reply.json);
  } else if (requestsIn(inbound).length === 0) {
    exchange.empty(202);
  } else {
    // A cancelled request has no reply, which only a stream can express.
    exchange.openEvents();
    if (reply) exchange.event(reply.json);
    exchange.response.end();
  }
}

function refuse(exchange: Exchange, id: RequestId | null, error: unknown): void {
  if (error instanceof HttpError) {
    exchange.json(error.status, errorReply(id, new RpcError(TRANSPORT_ERROR, error.message)).json);
  } else if (error instanceof RpcError) {
    const status = error instanceof TooLargeError ? 413 : error.code === METHOD_NOT_FOUND ? 404 : 400;
    exchange.json(status, errorReply(id, error).json);
  } else {
    throw error;
  }
}
