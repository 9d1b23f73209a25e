import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect } from 'vitest';
import * as z from 'zod';
import * as library from '../../dist/index.js';
import { overHttp, textOf } from '../support/clients.js';
import { inProject, test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';

const { createToolpier, defineTool } = library;

async function pierIn(box, options) {
  const pier = await createToolpier(options);
  box.afterwards(() => pier.close());
  return pier;
}

test('the exports are the documented ones', () => {
  expect(Object.keys(library).sort()).toEqual([
    'ExactNumber',
    'ToolError',
    'createToolpier',
    'defineTool',
    'parseExact',
    'stringifyExact',
  ]);
});

test("the working folder's project applies, and no other", async ({ box }) => {
  const projects = {
    [process.cwd()]: { mcpServers: { db: listing('here', 'drop') }, profile: 'careful' },
    [box.dir]: { mcpServers: { far: listing('there') } },
  };
  const pier = await pierIn(box, { config: { projects, profiles: { careful: { deny: ['db_drop'] } } } });
  expect((await pier.list()).map(({ name }) => name)).toEqual(['db_here']);
});

describe("a program's own tool", () => {
  const test = sharedSetup(async (box) => {
    const size = defineTool({
      name: 'size',
      description: 'The size of a file.',
      effect: 'read',
      input: z.object({ file: z.string(), unit: z.string().default('bytes') }),
      paths: { file: { access: 'read' } },
      run: ({ unit }, context) => `${readFileSync(context.path('file')).length} ${unit}`,
    });
    box.write('a.txt', 'four');
    const pier = await pierIn(box, { config: { roots: [box.dir] }, tools: [size] });
    return { pier };
  });

  test('runs with its defaults filled in', async ({ pier }) => {
    expect(textOf(await pier.call('size', { file: 'a.txt', unit: null }))).toBe('4 bytes');
  });

  test('cannot reach a path outside the roots', async ({ pier }) => {
    expect(await pier.call('size', { file: '../home/.gitconfig' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Access denied/) }],
    });
  });

  test('refuses invalid arguments', async ({ pier }) => {
    expect(await pier.call('size', {})).toMatchObject({ isError: true });
  });

  test('is not called under an unknown name', async ({ pier }) => {
    await expect(pier.call('absent')).rejects.toThrow('Unknown tool');
  });

  test('is served over HTTP', async ({ box, pier }) => {
    const client = await overHttp(box, (await pier.serveHttp({ port: 0 })).url);
    expect(await client.ok('size', { file: 'a.txt' })).toBe('4 bytes');
  });
});

function pierWithWaitingTool(box, { timeoutMs, onStart }) {
  const wait = defineTool({
    name: 'wait',
    description: 'Waits until it is aborted.',
    timeoutMs,
    async run(_, { signal }) {
      const aborted = once(signal, 'abort');
      onStart?.();
      await aborted;
      throw signal.reason;
    },
  });
  return pierIn(box, { tools: [wait] });
}

test('a time-out aborts a running tool', async ({ box }) => {
  const pier = await pierWithWaitingTool(box, { timeoutMs: 10 });
  expect(textOf(await pier.call('wait'))).toBe('Timed out after 10 ms.');
});

test("the caller's signal aborts a running tool", async ({ box }) => {
  const controller = new AbortController();
  const pier = await pierWithWaitingTool(box, { onStart: () => controller.abort(new Error('never mind')) });
  await expect(pier.call('wait', {}, { signal: controller.signal })).rejects.toThrow('never mind');
});

test('close aborts a running tool', async ({ box }) => {
  const pier = await pierWithWaitingTool(box, { onStart: () => pier.close() });
  expect(textOf(await pier.call('wait'))).toBe('toolpier is shutting down.');
});

describe("the library's helpers", () => {
  const test = sharedSetup(async (box) => {
    const url = await box.mockServer((_, response) =>
      response.end('{"results":[{"title":"Pier","url":"https://example.test/","content":"c"}]}'),
    );
    const mcpServers = { cloudflare: { ...listing('list.zones'), prefix: 'cf:' } };
    const pier = await pierIn(box, { config: { roots: [box.dir], search: { provider: 'searxng', url }, mcpServers } });
    return { pier };
  });

  test('files.read returns what files.write wrote', async ({ pier }) => {
    await pier.files.write('a.txt', 'é');
    expect(await pier.files.read('a.txt')).toBe('é');
  });

  test("files.list returns each entry's name and type", async ({ pier }) => {
    await pier.files.createDirectory('d/e');
    await pier.files.write('d/a.txt', 'é');
    expect(await pier.files.list('d')).toEqual([
      { name: 'a.txt', type: 'file' },
      { name: 'e', type: 'directory' },
    ]);
  });

  test('files.delete removes a folder with content only when recursive is set', async ({ box, pier }) => {
    box.write('parent/full/a.txt', '');
    await expect(pier.files.delete('parent/full')).rejects.toThrow('recursive');
    await pier.files.delete('parent/full', { recursive: true });
    expect(await pier.files.list('parent')).toEqual([]);
  });

  test('search returns the results as text', async ({ pier }) => {
    expect(await pier.search('pier', { num: 1 })).toContain('1. Pier');
  });

  test('server().list returns the tools without their prefix', async ({ pier }) => {
    expect((await pier.server('cloudflare').list()).map(({ name }) => name)).toEqual(['list.zones']);
  });

  test('server().call takes a name without its prefix', async ({ pier }) => {
    expect(textOf(await pier.server('cloudflare').call('list.zones'))).toBe('list.zones');
  });

  test('server() suggests the nearest name for an unknown server', async ({ pier }) => {
    expect(() => pier.server('cloudflair')).toThrow('Did you mean "cloudflare"?');
  });
});

test('the example serves its tool on stdio', async ({ box }) => {
  const client = new Client({ name: 'test', version: '1' });
  box.afterwards(() => client.close());
  const args = [inProject('examples/library.mjs'), '--stdio'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: box.dir, env: box.env }));
  expect(textOf(await client.callTool({ name: 'count_words', arguments: { text: 'a b' } }))).toBe('2 words');
});
