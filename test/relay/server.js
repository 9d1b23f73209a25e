// A server that uses every part of MCP, in either protocol version.
// Run as a program, it serves stdio in the protocol version that it is given.
import { setTimeout as sleep } from 'node:timers/promises';
import { completable, inputRequired, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const labelled = { inputSchema: z.object({ label: z.string() }) };

export function fullServer(state, notify) {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer({ name: 'full', version: '1' }, { capabilities, instructions: 'Be brief.' });
  const asking = (name, inputRequest) =>
    server.registerTool(name, labelled, ({ label }, { mcpReq }) =>
      mcpReq.inputResponses?.answer
        ? text(JSON.stringify(mcpReq.inputResponses.answer))
        : inputRequired({ inputRequests: { answer: inputRequest(label) } }),
    );
  const requestedSchema = { type: 'object', properties: { who: { type: 'string' } } };
  asking('elicit', (message) => inputRequired.elicit({ message, requestedSchema }));
  asking('sample', (label) =>
    inputRequired.createMessage({ messages: [{ role: 'user', content: { type: 'text', text: label } }], maxTokens: 9 }),
  );
  asking('roots', () => inputRequired.listRoots());
  server.registerTool('wait', labelled, async ({ label }, { mcpReq }) => {
    await mcpReq.log('info', label);
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: label };
    await mcpReq.notify({ method: 'notifications/progress', params });
    await sleep(60_000, undefined, { signal: mcpReq.signal }).catch(() => state.cancelled.push(label));
    return text('waited');
  });
  server.registerTool('cancelled', {}, () => text(state.cancelled));
  server.registerTool('link', {}, () => ({
    content: [{ type: 'resource_link', uri: 'note://made/7', name: 'seven' }],
  }));
  server.registerTool('touch', {}, async () => {
    await (notify
      ? notify.resourceUpdated('note://fixed')
      : server.server.sendResourceUpdated({ uri: 'note://fixed' }));
    return text('touched');
  });

  const read = (uri) => ({ contents: [{ uri: uri.href, text: `of ${uri.href}` }] });
  server.registerResource('fixed', 'note://fixed', {}, read);
  server.registerResource('made', new ResourceTemplate('note://made/{id}', { list: undefined }), {}, read);
  for (const method of ['resources/subscribe', 'resources/unsubscribe'])
    server.server.setRequestHandler(method, () => ({}));
  const argsSchema = z.object({ who: completable(z.string(), (start) => [`${start}da`]) });
  server.registerPrompt('greet', { argsSchema }, ({ who }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Hello, ${who}` } }],
  }));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const state = { cancelled: [] };
  if (process.argv[2] === 'modern') serveStdio(() => fullServer(state), { legacy: 'reject' });
  else await fullServer(state).connect(new StdioServerTransport());
}
