// A server whose tool checks nothing, and answers with the arguments that it got.
import { createInterface } from 'node:readline';

const inputSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: {
    force: { type: 'boolean' },
    branch: { type: 'string', default: 'main' },
    target: { $ref: '#/properties/branch' },
    repo: {},
    labels: { type: 'array', items: { type: 'string' } },
    options: { type: 'object', properties: { prune: { type: 'boolean', default: true } } },
    broken: { type: 'text' },
  },
};

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'schemas', version: '1' },
  }),
  'tools/list': () => ({ tools: process.argv.slice(2).map((name) => ({ name, inputSchema })) }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: JSON.stringify(params.arguments) }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: 'Unknown' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
