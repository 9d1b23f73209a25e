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
const handle = (request, handler) => server.setRequestHandler(types[`${request}RequestSchema`], handler);

handle('ListTools', () => ({ tools: names.map((name) => ({ name, description, inputSchema: { type: 'object' } })) }));
handle('CallTool', async ({ params: { name, arguments: args } }) => {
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
handle('ListPrompts', () => ({ prompts: [{ name: `greet_${user}` }] }));
handle('GetPrompt', () => ({ messages: [{ role: 'user', content: { type: 'text', text: user } }] }));
handle('ListResources', () => ({ resources: [{ name: `inbox of ${user}`, uri: 'note://inbox' }] }));
handle('ListResourceTemplates', () => ({ resourceTemplates: [] }));
handle('ReadResource', ({ params: { uri } }) => ({ contents: [{ uri, text: user }] }));
handle('Subscribe', () => ({}));
handle('Unsubscribe', () => ({}));
await server.connect(new StdioServerTransport());
