// The least that a gateway can do for an API: make a request of each call with undici, and pass back its text.
// Usage: bare-api-relay.mjs PORT URL
import { createServer } from 'node:http';
import { request } from 'undici';

const [port, url] = process.argv.slice(2);
const headers = { authorization: 'Bearer bench-token', accept: 'text/plain' };

async function pass({ id, method, params }, response) {
  if (id === undefined) return response.writeHead(202).end();
  let result = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} } };
  if (method === 'tools/call') {
    const { body } = await request(`${url}/echo/${encodeURIComponent(params.arguments.text)}`, { headers });
    result = { content: [{ type: 'text', text: await body.text() }] };
  }
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, result }));
}

createServer((incoming, response) => {
  let body = '';
  incoming.setEncoding('utf8').on('end', () => pass(JSON.parse(body), response));
  incoming.on('data', (chunk) => {
    body += chunk;
  });
}).listen(Number(port), '127.0.0.1');
