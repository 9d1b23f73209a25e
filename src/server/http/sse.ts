// The transport of 2024-11-05. One event stream carries all that the server says, and is the session.

import { RpcError } from '../../core/errors.js';
import { classify } from '../../mcp/server/classify.js';
import { TooLargeError } from '../../mcp/wire/json-input.js';
import { type Batch, errorReply, requestIdOf } from '../../mcp/wire/messages.js';
import { type Exchange, HttpError, queryOf, type Routes } from './exchange.js';
import type { Sessions } from './sessions.js';

export function sseRoutes(sessions: Sessions): Routes {
  function open(exchange: Exchange): void {
    exchange.requireEvents();
    const session = sessions.open(exchange.caller('mcp'));
    exchange.event(`/messages?sessionId=${session.id}`, false, 'endpoint');
    session.listen(exchange);
    exchange.response.on('close', () => sessions.end(session));
  }

  async function post(exchange: Exchange): Promise<void> {
    const id = queryOf(exchange).get('sessionId');
    if (!id) throw new HttpError(400, '"sessionId" is missing. Open GET /sse, whose first event says where to post.');
    const session = sessions.find(id, exchange.caller('mcp'));
    let body: unknown;
    try {
      body = await exchange.readJson();
      session.receiveForStream(body as Batch, classify(body), exchange);
      exchange.empty(202);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      exchange.json(error instanceof TooLargeError ? 413 : 400, errorReply(requestIdOf(body), error).json);
    }
  }

  const routes: Routes = new Map();
  return routes.set('/sse', { GET: open }).set('/messages', { POST: post });
}
