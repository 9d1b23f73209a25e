// A bare MCP client on HTTP, light enough that one process can be hundreds of them.
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

const MODERN = '2026-07-28';
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
};

export class HttpClient {
  #agent = new Agent({ keepAlive: true });
  #headers;
  #count = 0;

  constructor(url, isModern, headers = {}) {
    Object.assign(this, { url: `${url}/mcp`, isModern });
    this.#headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers };
  }

  async open() {
    if (this.isModern) return this;
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
    const { headers } = await this.#send('POST', { id: 0, method: 'initialize', params });
    if (headers['mcp-session-id']) this.#headers['mcp-session-id'] = headers['mcp-session-id'];
    await this.#send('POST', { method: 'notifications/initialized' });
    return this;
  }

  /** Returns the JSON-RPC reply, or for a refusal by HTTP an `error` with its `status`. */
  async call(name, args) {
    const id = ++this.#count;
    const params = { name, arguments: args, ...(this.isModern && { _meta: ENVELOPE }) };
    const mirrored = this.isModern && { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': name };
    const { status, body } = await this.#send('POST', { id, method: 'tools/call', params }, mirrored);
    if (status !== 200) return { error: { status, message: body } };
    const reply = JSON.parse(body.startsWith('{') ? body : body.slice(body.lastIndexOf('\ndata: ') + 7));
    if (reply.id !== id) throw new Error(`Request ${id} got the reply to ${reply.id}`);
    return reply;
  }

  async leave() {
    if (!this.isModern) await this.#send('DELETE');
    this.vanish();
  }

  /** Drops its connections without a word. */
  vanish() {
    this.#agent.destroy();
  }

  #send(method, message, headers) {
    return new Promise((resolve, reject) => {
      const read = async (response) => ({
        status: response.statusCode,
        headers: response.headers,
        body: await text(response),
      });
      request(this.url, { method, agent: this.#agent, headers: { ...this.#headers, ...headers } }, (response) =>
        resolve(read(response)),
      )
        .on('error', reject)
        .end(message && JSON.stringify({ jsonrpc: '2.0', ...message }));
    });
  }
}
