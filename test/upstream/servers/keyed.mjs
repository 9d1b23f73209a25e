// A stdio server that offers what belongs to the user in KEY. `grow` adds a tool, and `touch` updates the resource.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as types from '@modelcontextprotocol/sdk/types.js';

const { KEY, STARTS, DESCRIPTION_FILE } = process.env;
const user = KEY.split('-')[0];
appendFileSync(STARTS, `${user}\n`);
if (user === 'broken') {
  console.error(`cannot use ${KEY}`);
  process.exit(1);
}

const description = existsSync(DESCRIPTION_FILE) ? readFileSync(DESCRIPTION_FILE, 'utf8') : 'A tool.';
const names = ['whoami', 'pid', 'grow', 'touch', 'hold', `diary_${user}`];
const capabilities = { tools: { listChanged: true }, prompts: {}, resources: { subscribe: true } };
const server = new Server({ name: 'personal', version: '1' }, { capabilities, instructions: `Hello, ${user}.` });

server.setRequestHandler(types.ListToolsRequestSchema, () => ({
  tools: names.map((name) => ({ name, description, inputSchema: { type: 'object' } })),
}));
server.setRequestHandler(types.CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
  if (name === 'grow') {
    names.push('grown');
    await server.sendToolListChanged();
  }
  if (name === 'touch') await server.sendResourceUpdated({ uri: 'note://inbox' });
  if (name === 'hold') {
    appendFileSync(STARTS, 'held\n');
    while (!existsSync(args.until)) await sleep(20);
  }
  return { content: [{ type: 'text', text: name === 'pid' ? String(process.pid) : KEY }] };
});
server.setRequestHandler(types.ListPromptsRequestSchema, () => ({ prompts: [{ name: `greet_${user}` }] }));
server.setRequestHandler(types.GetPromptRequestSchema, () => ({
  messages: [{ role: 'user', content: { type: 'text', text: user } }],
}));
server.setRequestHandler(types.ListResourcesRequestSchema, () => ({
  resources: [{ name: `inbox of ${user}`, uri: 'note://inbox' }],
}));
server.setRequestHandler(types.ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
server.setRequestHandler(types.ReadResourceRequestSchema, ({ params: { uri } }) => ({
  contents: [{ uri, text: user }],
}));
server.setRequestHandler(types.SubscribeRequestSchema, () => ({}));
server.setRequestHandler(types.UnsubscribeRequestSchema, () => ({}));
await server.connect(new StdioServerTransport());
