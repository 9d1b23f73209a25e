// A stdio MCP server for a real client to start. It writes the name of each tool that is called to a log.
// With `slow` it takes longer to start than a first list waits. With `files` it lists a file, and so cannot be lazy.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const SLOW_START_MS = 5000;
const [name, log, ...flags] = process.argv.slice(2);
if (flags.includes('slow')) await sleep(SLOW_START_MS);

const answers = {
  greet: `greetings from ${name}`,
  region: `the region is ${process.env.DB_REGION}`,
  wipe: 'wiped',
};

const results = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name, version: '1' },
  }),
  ping: () => ({}),
  'resources/list': () => ({ resources: flags.includes('files') ? [{ name: 'log', uri: pathToFileURL(log) }] : [] }),
  'tools/list': () => ({
    tools: Object.keys(answers).map((tool) => ({
      name: tool,
      description: `The tool ${tool}.`,
      inputSchema: { type: 'object', properties: {} },
    })),
  }),
  'tools/call': (params) => {
    appendFileSync(log, `${name} ${params.name}\n`);
    return { content: [{ type: 'text', text: answers[params.name] }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
