// A server made with the SDK, as a handler for `box.mockServer`.
// Each handler speaks one protocol version and refuses the other.

import { randomUUID } from 'node:crypto';
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';

/** `makeServer(notify)` receives the functions that tell listeners of a change. */
export function modernHandler(makeServer) {
  const handler = createMcpHandler(() => makeServer(handler.notify), { legacy: 'reject' });
  return onNode(handler.fetch);
}

export function legacyHandler(makeServer) {
  const sessions = new Map();
  async function openSession() {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await makeServer().connect(transport);
    return transport;
  }
  return onNode(async (request) => {
    const transport = sessions.get(request.headers.get('mcp-session-id')) ?? (await openSession());
    return transport.handleRequest(request);
  });
}

function onNode(answer) {
  return async ({ method, url, headers }, response, body) => {
    const left = new AbortController();
    response.on('close', () => left.abort());
    const init = { method, headers, body: body || undefined, signal: left.signal };
    const reply = await answer(new Request(`http://127.0.0.1${url}`, init));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  };
}
