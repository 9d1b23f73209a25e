// A hand-written stdio server of a legacy version, with the bad habits of real ones. It dies on any unknown method.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const write = (message) => console.log(JSON.stringify(message));
const notify = (method, params) => write({ jsonrpc: '2.0', method: `notifications/${method}`, params });
const text = (value) => ({ result: { content: [{ type: 'text', text: String(value) }] } });
const define = (name, more) => ({ name, inputSchema: { type: 'object' }, ...more });
const cancelled = [];

const tools = {
  mirror: ({ reply }) => reply,
  meta: (_, meta) => text(JSON.stringify(meta)),
  variables: () => text(JSON.stringify(process.env)),
  fill: ({ bytes }) => text('é'.repeat(bytes / 2)),
  hang: () => new Promise(() => {}),
  cancelled: () => text(cancelled.length),
  async count({ to, label }, { progressToken }) {
    for (let progress = 1; progress <= to; progress++) {
      notify('progress', { progressToken, progress, message: label });
      await sleep(100);
    }
    return text(label);
  },
  spawn: () => text(spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { stdio: 'ignore' }).pid),
  crash() {
    console.error(`cannot go on with ${process.env.API_KEY}`);
    process.exit(3);
  },
  grow() {
    tools.grown = () => text('new');
    notify('tools/list_changed');
    return text('grew');
  },
};

const oddTools = [
  null,
  { description: 'Has no name' },
  define('deep', { inputSchema: JSON.parse(`${'{"not":'.repeat(200)}{}${'}'.repeat(200)}`) }),
  define('sloppy', { description: null, annotations: 'none', 'x-vendor': 1 }),
];

const methods = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'unruly', version: '1' } },
  }),
  'notifications/initialized': () => {},
  'notifications/cancelled': ({ requestId }) => void cancelled.push(requestId),
  // The second page names itself as the next.
  'tools/list': ({ cursor }) => ({
    result: { tools: cursor ? oddTools : Object.keys(tools).map((name) => define(name)), nextCursor: 'again' },
  }),
  'tools/call': (params) => tools[params.name](params.arguments, params._meta),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params = {} } = JSON.parse(line);
  console.log('Listening!\n{"level":"info"}\n{ half');
  const reply = await methods[method](params);
  if (reply) write({ ...reply, jsonrpc: '2.0', id });
});
