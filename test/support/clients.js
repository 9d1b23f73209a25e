// The built program behind the official clients.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';
import { BIN } from './box.js';

export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');

/** `sdk1` is the 1.x client; `legacy` and `modern` are the 2.x client, with `initialize` and in 2026-07-28. */
export const CLIENT_KINDS = ['sdk1', 'legacy', 'modern'];

const INFO = { name: 'test', version: '1' };

async function sdkFor(kind) {
  if (kind !== 'sdk1') return { Client, StdioClientTransport, StreamableHTTPClientTransport };
  return {
    ...(await import('@modelcontextprotocol/sdk/client/index.js')),
    ...(await import('@modelcontextprotocol/sdk/client/stdio.js')),
    ...(await import('@modelcontextprotocol/sdk/client/streamableHttp.js')),
  };
}

/** Connects a client, which also gets `ok`, `fails` and `names`. `prepare(client)` can set its handlers first. */
async function connect(box, makeTransport, { kind = 'legacy', capabilities = {}, prepare }) {
  const sdk = await sdkFor(kind);
  const client = new sdk.Client(INFO, {
    capabilities,
    ...(kind === 'modern' && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
  });
  await prepare?.(client);
  box.afterwards(() => client.close());
  await client.connect(makeTransport(sdk, client));
  const textWhen =
    (isError) =>
    async (name, args = {}) => {
      const result = await client.callTool({ name, arguments: args });
      expect(Boolean(result.isError), `${name} said: ${textOf(result).slice(0, 2000)}`).toBe(isError);
      return textOf(result);
    };
  const names = async () => (await client.listTools()).tools.map((tool) => tool.name);
  return Object.assign(client, { ok: textWhen(false), fails: textWhen(true), names });
}

/** Starts `toolpier ...args` on stdio. `client.log` is its stderr so far. `bin` names another script to start. */
export function overStdio(box, args, { env, cwd = box.dir, bin = BIN, ...options } = {}) {
  const makeTransport = (sdk, client) => {
    const server = { command: process.execPath, args: [bin, ...args], cwd, env: { ...box.env, ...env } };
    const transport = new sdk.StdioClientTransport({ ...server, stderr: 'pipe', maxBufferSize: 2 ** 27 });
    client.log = '';
    transport.stderr.on('data', (chunk) => {
      client.log += chunk;
    });
    return transport;
  };
  return connect(box, makeTransport, options);
}

export function overHttp(box, url, { headers, ...options } = {}) {
  return connect(
    box,
    (sdk) => new sdk.StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }),
    options,
  );
}

/** Starts `toolpier ...args --http 0`, and returns the process and the base URL that it printed. */
export async function serveHttp(box, args, { bin = BIN, port = 0, ...options } = {}) {
  const child = box.node([bin, ...args, '--http', String(port)], options);
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', () => {
      const match = /serving .*? at (http:\/\/127\.0\.0\.1:\d+)\/mcp(\n|\\n)/.exec(child.log);
      if (match) resolve(match[1]);
    });
    child.exited.then((status) => reject(new Error(`toolpier ended with ${status}: ${child.log}`)));
  });
  return { child, url, consoleUrl: /Console: (\S+?)(\\n|\n)/.exec(child.log)?.[1] };
}

/** The capabilities of a client that shows the pages of MCP Apps. */
export const SHOWS_PAGES = {
  extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } },
};
