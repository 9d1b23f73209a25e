// toolpier with tools that show what the serving layer hands to a call. Takes `--http 0` or nothing.
import { once } from 'node:events';
import { createToolpier } from '../../dist/index.js';

const gates = new Map();
function gate(name) {
  if (!gates.has(name)) {
    let open;
    const opened = new Promise((resolve) => {
      open = resolve;
    });
    gates.set(name, { opened, open });
  }
  return gates.get(name);
}

const behaviours = {
  async steps(_, { progress }) {
    progress?.({ progress: 1, total: 2, message: 'half' });
    await gate('steps').opened;
    gates.delete('steps');
    return 'done';
  },
  async hang({ name }, { signal }) {
    gate(`started ${name}`).open();
    await once(signal, 'abort');
    gate(`aborted ${name}`).open();
    throw signal.reason;
  },
  wait: ({ name }) => gate(name).opened.then(() => `passed ${name}`),
  open({ name }) {
    gate(name).open();
    return `opened ${name}`;
  },
  // These two use the names that were released, which must keep working.
  ask: async ({ method, params }, { client }) => JSON.stringify(await client.ask(method, params)),
  folders: async (_, context) => JSON.stringify((await context.caller.workspaceFolders?.(context.client)) ?? null),
  meta: (_, { meta }) => JSON.stringify(meta ?? null),
  size: ({ text }) => String(text.length),
  failing: () => ({ content: [{ type: 'text', text: 'it went wrong' }], isError: true }),
  routed: ({ region }) => region,
};

const schemas = { routed: { properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } } };

const tools = Object.entries(behaviours).map(([name, run]) => ({
  name,
  description: name,
  effect: 'read',
  inputSchema: { type: 'object', ...schemas[name] },
  validate: (args) => args,
  run,
}));

const toolpier = await createToolpier({ tools });
process.on('SIGTERM', () => toolpier.close());
if (process.argv.includes('--http')) {
  const { url } = await toolpier.serveHttp({ port: 0 });
  console.error(`serving probes at ${url}/mcp`);
} else {
  await toolpier.serveStdio();
}
