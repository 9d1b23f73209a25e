// A server with tasks in either form, on the official SDKs. As a program it serves stdio: `task-server.js FORM`.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import {
  InMemoryTaskMessageQueue,
  InMemoryTaskStore as LegacyStore,
} from '@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js';
import { McpServer as LegacyServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ElicitResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const INFO = { name: 'jobs', version: '1' };
const POLL_MS = 50;
const JOB = {
  ms: z.number().default(0),
  say: z.string().default('done'),
  ask: z.boolean().default(false),
  fail: z.boolean().default(false),
};
const QUESTION = {
  method: 'elicitation/create',
  params: { message: 'the job', requestedSchema: { type: 'object', properties: { who: { type: 'string' } } } },
};
const said = (text, isError = false) => ({ content: [{ type: 'text', text }], isError });

/** `job` runs as a task, and `statuses` tells how each job stands. */
export function taskServers(form) {
  const ids = [];
  const store = form === 'modern' ? new InMemoryTaskStore() : new LegacyStore();

  async function work({ ms, say, ask, fail }, setStatus, askUser) {
    await setStatus('digging');
    await sleep(ms, undefined, { ref: false });
    return said(ask ? (await askUser()).content.who : say, fail);
  }

  function withStatuses(server, get) {
    const statuses = async () => (await Promise.all(ids.map(get))).map(({ status }) => status).join();
    server.registerTool('statuses', {}, async () => said(await statuses()));
    server.registerTool('crash', {}, () => process.exit(1));
    return server;
  }

  function modern() {
    const tasks = new TasksExtension(store, { defaultPollIntervalMs: POLL_MS });
    const server = new McpServer(INFO, { extensions: [tasks] });
    server.registerTool('job', { inputSchema: z.object(JOB) }, async (args, context) => {
      const task = await tasks.create(context);
      const handle = store.handle(task.taskId);
      ids.push(task.taskId);
      const askUser = async () => (await handle.requireInput({ question: QUESTION })).question;
      work(args, handle.status, askUser).then(handle.complete, ({ message }) => handle.fail({ code: -32603, message }));
      return task;
    });
    return withStatuses(server, (id) => store.get(id));
  }

  function legacy() {
    const capabilities = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
    const server = new LegacyServer(INFO, {
      capabilities,
      taskStore: store,
      taskMessageQueue: new InMemoryTaskMessageQueue(),
    });
    async function createTask(args, { taskStore }) {
      const task = await taskStore.createTask({ ttl: null, pollInterval: POLL_MS });
      const { taskId } = task;
      ids.push(taskId);
      const askUser = () => server.server.request(QUESTION, ElicitResultSchema, { relatedTask: { taskId } });
      work(args, (message) => store.updateTaskStatus(taskId, 'working', message), askUser)
        .then((result) => store.storeTaskResult(taskId, result.isError ? 'failed' : 'completed', result))
        .catch(() => {});
      return { task };
    }
    const definition = { inputSchema: JOB, execution: { taskSupport: 'required' } };
    server.experimental.tasks.registerToolTask('job', definition, { createTask });
    return withStatuses(server, (id) => store.getTask(id));
  }

  return form === 'modern' ? modern : legacy;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const make = taskServers(process.argv[2]);
  if (process.argv[2] === 'modern') serveStdio(make);
  else await make().connect(new StdioServerTransport());
}
