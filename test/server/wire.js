// Messages and requests without an SDK, to see exactly what is on the wire.
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { inProject } from '../support/scratch.js';

export const PROBES = { bin: inProject('test/server/probe-server.js') };
export const UPSTREAM = { command: process.execPath, args: [inProject('test/server/changing-upstream.js')] };
export const MODERN = '2026-07-28';

export const rpc = (id, method, params) => ({ jsonrpc: '2.0', id, method, params });
export const call = (id, name, args = {}, _meta) => rpc(id, 'tools/call', { name, arguments: args, _meta });
export const hello = (capabilities = {}, protocolVersion = '2025-11-25') =>
  rpc(0, 'initialize', { protocolVersion, capabilities, clientInfo: { name: 'test', version: '1' } });

export function enveloped(message, revision = MODERN) {
  const _meta = {
    ...message.params?._meta,
    'io.modelcontextprotocol/protocolVersion': revision,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return { ...message, params: { ...message.params, _meta } };
}

/** Unlike fetch, this can set Host. A header given as undefined is left out. */
export function http(url, { body, method = body === undefined ? 'GET' : 'POST', headers, signal } = {}) {
  const given = Object.entries({ 'content-type': 'application/json', ...headers });
  const options = { method, signal, headers: Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
  return new Promise((resolve, reject) => {
    const read = async (response) => {
      const content = await text(response);
      const json = response.headers['content-type'] === 'application/json' ? JSON.parse(content) : undefined;
      return { status: response.statusCode, headers: response.headers, text: content, json };
    };
    request(url, options, (response) => resolve(read(response)))
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

export function postModern(url, message, headers) {
  const mirrored = { 'mcp-protocol-version': MODERN, 'mcp-method': message.method, 'mcp-name': message.params?.name };
  return http(`${url}/mcp`, { body: enveloped(message), headers: { ...mirrored, ...headers } });
}

/** Returns `post(body)`, which also has the session's `headers`. */
export async function openSession(url) {
  const opened = await http(`${url}/mcp`, { body: hello() });
  const headers = { 'mcp-session-id': opened.headers['mcp-session-id'] };
  return Object.assign((body, more) => http(`${url}/mcp`, { body, headers: { ...headers, ...more } }), { headers });
}

/** Pipes messages or raw lines through a server on stdio, and returns its replies and exit status. */
export async function pipeThrough(box, args, lines) {
  const child = box.node(args);
  child.stdin.end(lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'));
  const replies = (await text(child.stdout)).trimEnd().split('\n').map(JSON.parse);
  return { replies, byId: (id) => replies.find((reply) => reply.id === id), status: await child.exited };
}
