// A legacy stdio server whose work outlasts its calls, and which a test can hold up at any request.
// While `hold-<name>` exists in its folder, a request waits, and leaves `held-<name>`. The name is that of the method, with dashes.
import { existsSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });

const resources = [{ uri: 'note://fixed', name: 'fixed' }];
const topics = [];
let onAnswer;

const tools = {
  work: () => text('done'),
  /** Leaves a topic for `resume` to speak of. */
  async begin({ topic, hangs }, { progressToken }) {
    topics.push(topic);
    resources.push({ uri: `note://${topic}`, name: topic });
    console.error(`working on ${topic}`);
    send({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    return hangs ? new Promise(() => {}) : text('begun');
  },
  /** Logs and asks about the oldest topic, and returns the answer. */
  async resume() {
    const message = topics.shift();
    send({ method: 'notifications/message', params: { level: 'error', data: message } });
    const requestedSchema = { type: 'object', properties: {} };
    send({ id: 'question', method: 'elicitation/create', params: { message, requestedSchema } });
    const { result, error } = await new Promise((resolve) => {
      onAnswer = resolve;
    });
    return text(JSON.stringify(result ?? error));
  },
  crash: () => process.exit(3),
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, logging: {} },
    serverInfo: { name: 'lingering', version: '1' },
  }),
  'tools/list': () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': ({ name, arguments: args, _meta }) => tools[name](args, _meta),
  'prompts/list': () => ({ prompts: [{ name: 'greet' }] }),
  'prompts/get': () => ({ messages: [], description: 'greeted' }),
  'resources/list': () => ({ resources }),
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'read' }] }),
};

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const message = JSON.parse(line);
    const { id, method, params } = message;
    if (!method) return onAnswer(message);
    const name = method.replaceAll('/', '-');
    if (existsSync(`hold-${name}`)) writeFileSync(`held-${name}`, '');
    while (existsSync(`hold-${name}`)) await sleep(10);
    if (id === undefined) return;
    send({ id, result: (await methods[method]?.(params)) ?? {} });
  })
  .on('close', () => process.exit());
