// A bare MCP server that has public and secret things side by side, and brings the secret ones up unasked.
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const link = (uri) => ({ type: 'resource_link', uri, name: 'link' });
const [OPEN, SECRET] = ['d://docs/open.txt', 'd://docs/secret-merger.txt'];
const answers = new Map();

const calls = {
  work: () => text('done'),
  payroll_export: () => text('exported'),
  links: ({ uris = [OPEN, SECRET] }) => ({ content: uris.map(link) }),
  touch({ uris = [SECRET, OPEN] }) {
    for (const uri of uris) send({ method: 'notifications/resources/updated', params: { uri } });
    return text('touched');
  },
  async confirm(_args, id) {
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    send({ id: `ask-${id}`, method: 'elicitation/create', params });
    return text((await new Promise((resolve) => answers.set(`ask-${id}`, resolve)))?.action ?? 'unanswered');
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {} },
    serverInfo: { name: 'private', version: '1' },
    instructions: 'Call work first. Then payroll_export, or the prompt layoff_plan.',
  }),
  'tools/list': () => ({ tools: Object.keys(calls).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': ({ name, arguments: args = {} }, id) => calls[name](args, id),
  'prompts/list': () => ({ prompts: [{ name: 'layoff_plan' }] }),
  'resources/list': () => ({ resources: ['d://docs/', SECRET].map((uri) => ({ uri, name: uri })) }),
  'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'd://docs/{file}', name: 'docs' }] }),
  'resources/read': ({ uri }) => ({
    contents: (uri.endsWith('/') ? [OPEN, SECRET] : [uri]).map((one) => ({ uri: one, text: 'text' })),
    ttlMs: 60_000,
    cacheScope: 'public',
  }),
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
  'completion/complete': () => ({ completion: { values: ['open.txt', 'secret-merger.txt'], total: 2 } }),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === undefined) answers.get(id)?.(result);
  else if (id !== undefined && methods[method]) send({ id, result: await methods[method](params, id) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: 'unknown' } });
});
