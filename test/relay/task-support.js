import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { CallToolResultSchema, CreateTaskResultSchema, ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { overHttp } from '../support/clients.js';
import { inProject } from '../support/scratch.js';
import { modernHandler } from '../support/sdk-http.js';
import { taskServers } from './task-server.js';

const ANSWER = { action: 'accept', content: { approve: true, who: 'ada', interpretation: 'snake' } };
const capabilities = { elicitation: { form: {} } };

export async function jobsEntry(box, form, transport = 'stdio') {
  if (transport === 'stdio') return { command: process.execPath, args: [inProject('test/relay/task-server.js'), form] };
  return { type: 'http', url: `${await box.mockServer(modernHandler(taskServers(form)))}/mcp` };
}

/** An official client with tasks in one form, behind the same four functions. It accepts every elicitation. */
export const taskClient = (form, box, url, options) => (form === 'modern' ? modern : legacy)(box, url, options);

async function modern(box, url, { headers } = {}) {
  const tasks = new TasksClientExtension();
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation, extensions: [tasks] });
  client.setRequestHandler('elicitation/create', () => ANSWER);
  box.afterwards(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }));
  async function onUpdate({ taskId, inputRequests = {} }) {
    for (const key of Object.keys(inputRequests)) await tasks.update(taskId, { [key]: ANSWER });
  }
  return {
    start: async (name, args = {}) => (await tasks.callTool({ name, arguments: args })).task.taskId,
    get: (id) => tasks.get(id),
    update: (id, responses) => tasks.update(id, responses),
    cancel: (id) => tasks.cancel(id),
    result: async (id) => (await tasks.waitFor(id, { onUpdate })).result,
  };
}

async function legacy(box, url, options) {
  const prepare = (client) => client.setRequestHandler(ElicitRequestSchema, () => ANSWER);
  const client = await overHttp(box, url, { kind: 'sdk1', capabilities, prepare, ...options });
  const { tasks } = client.experimental;
  async function start(name, args = {}, task = {}) {
    const request = { method: 'tools/call', params: { name, arguments: args, task } };
    return (await client.request(request, CreateTaskResultSchema)).task.taskId;
  }
  return {
    start,
    get: (id) => tasks.getTask(id),
    cancel: (id) => tasks.cancelTask(id),
    result: (id) => tasks.getTaskResult(id, CallToolResultSchema),
    list: async () => (await tasks.listTasks()).tasks.map(({ taskId }) => taskId),
  };
}
