// Plays the user in a client scenario: puts the suite's server behind toolpier, uses all that it offers through an
// official client, and runs `toolpier login` whenever toolpier says to.

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { BIN, Scratch } from '../test/support/box.js';

const MOST_LOGINS = 2;
const SAMPLES = { string: 'text', number: 2, integer: 2, boolean: true, object: {}, array: [] };

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const isModern = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION === '2026-07-28';
const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};
const box = new Scratch();
const config = box.config({
  startupWaitMs: 30_000,
  mcpServers: { suite: { type: 'http', url: process.argv.at(-1), prefix: '', oauth } },
});

try {
  for (let logins = 0; (await useEverything()).includes('toolpier login suite') && logins < MOST_LOGINS; logins++) {
    if (!(await logIn())) break;
  }
} finally {
  await box.clear();
}

/** Returns all that toolpier said. */
async function useEverything() {
  const client = new Client(
    { name: 'driver', version: '1' },
    {
      capabilities: { elicitation: { form: { applyDefaults: true } } },
      ...(isModern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    },
  );
  client.setRequestHandler('elicitation/create', ({ params }) => ({
    action: 'accept',
    content: requiredValues(params.requestedSchema),
  }));
  const server = { command: process.execPath, args: [BIN, ...config], env: box.env, stderr: 'pipe' };
  const transport = new StdioClientTransport(server);
  let said = '';
  const note = (text) => {
    said += `${text}\n`;
    console.error(String(text));
  };
  const attempt = (request) => request.then((result) => note(JSON.stringify(result)), note);
  transport.stderr.on('data', note);
  await client.connect(transport);

  const { tools } = await client.listTools();
  const calls =
    context.toolCalls ?? tools.map(({ name, inputSchema }) => ({ name, arguments: requiredValues(inputSchema) }));
  for (const call of calls) await attempt(client.callTool(call));
  for (const { uri } of (await client.listResources()).resources) await attempt(client.readResource({ uri }));
  for (const { name } of (await client.listPrompts()).prompts) await attempt(client.getPrompt({ name }));
  await client.close();
  return said;
}

function requiredValues({ properties = {}, required = [] }) {
  const open = required.filter((name) => properties[name]?.default === undefined);
  return Object.fromEntries(open.map((name) => [name, SAMPLES[properties[name]?.type]]));
}

/** The suite's login page grants at once, so a fetch that follows its redirect does for a browser. */
async function logIn() {
  const child = box.node([BIN, 'login', 'suite', '--no-browser', ...config]);
  child.stderr.on('data', (text) => {
    const [, page] = /^ {2}(http\S+)$/m.exec(text) ?? [];
    if (page) fetch(page).catch(() => child.kill());
  });
  const status = await child.exited;
  console.error(child.log);
  return status === 0;
}
