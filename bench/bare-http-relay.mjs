// The least that a gateway can do for a remote server: parse each message and pass it on.
// Usage: bare-http-relay.mjs PORT URL
import { createServer, request } from 'node:http';

const [port, url] = process.argv.slice(2);
const headers = { 'content-type': 'application/json' };

function readMessage(stream, onMessage) {
  let body = '';
  stream.setEncoding('utf8').on('end', () => onMessage(body && JSON.stringify(JSON.parse(body))));
  stream.on('data', (chunk) => {
    body += chunk;
  });
}

createServer((incoming, response) => {
  const passBack = (reply) => readMessage(reply, (text) => response.writeHead(reply.statusCode, headers).end(text));
  readMessage(incoming, (text) => request(url, { method: 'POST', headers }, passBack).end(text));
}).listen(Number(port), '127.0.0.1');
