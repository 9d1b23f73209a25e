// A bare MCP server with fields that no SDK knows, an error with data, and a list that grows on demand.
import { createInterface } from 'node:readline';

const tool = (name) => ({ name, inputSchema: { type: 'object' }, 'x-tool': 1 });
const tools = ['rich', 'fail', 'grow'].map(tool);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

const calls = {
  rich: () => ({ result: { content: [{ type: 'hologram', 'x-block': 1 }], 'x-result': 2, _meta: { 'x/meta': 3 } } }),
  fail: () => ({ error: { code: -31000, message: 'no luck', data: { field: 'n' } } }),
  grow() {
    tools.push(tool(`grown${tools.length}`));
    send({ method: 'notifications/tools/list_changed' });
    return { result: { content: [] } };
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    result: {
      protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'up', version: '1' },
    },
  }),
  'tools/list': () => ({ result: { tools } }),
  'tools/call': ({ name }) => calls[name](),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send({ id, ...(methods[method]?.(params) ?? { error: { code: -32601, message: 'unknown' } }) });
}
