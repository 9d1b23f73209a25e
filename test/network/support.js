const INITIALIZED = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {} },
  serverInfo: { name: 'm', version: '1' },
};
const TOOLS = { tools: [{ name: 'act', inputSchema: { type: 'object' } }] };

export const JSON_TYPE = { 'content-type': 'application/json' };

/** A server with the one tool `act`. `onCall` may answer it, and gets `reply(text)` to make the JSON of a result. */
export function mcpServer(onCall = ({ response, reply }) => response.writeHead(200, JSON_TYPE).end(reply('done'))) {
  return (request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return response.writeHead(202).end();
    const json = (result) => JSON.stringify({ jsonrpc: '2.0', id, result });
    const reply = (text) => json({ content: [{ type: 'text', text }] });
    if (method === 'tools/call') return onCall({ request, response, reply, args: params.arguments });
    const result = { initialize: INITIALIZED, 'tools/list': TOOLS }[method];
    return result ? response.writeHead(200, JSON_TYPE).end(json(result)) : response.writeHead(400).end();
  };
}
