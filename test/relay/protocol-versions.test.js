import { Client, SSEClientTransport } from '@modelcontextprotocol/client';
import { describe, expect } from 'vitest';
import { overHttp, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { answering, clientOf, fullEntry } from './support.js';

const VERSIONS = ['legacy', 'modern'];
const LOGS_WANTED = { 'io.modelcontextprotocol/logLevel': 'info' };

for (const transport of ['stdio', 'http']) {
  for (const [kind, version] of VERSIONS.flatMap((kind) => VERSIONS.map((version) => [kind, version]))) {
    describe(`on ${transport}, between a ${kind} client and a ${version} upstream`, () => {
      const test = sharedSetup(async (box) => {
        const heard = [];
        const mcpServers = { up: await fullEntry(box, version, transport) };
        const client = await clientOf(box, transport, { mcpServers }, answering(kind, 'ada', heard));
        return { client, heard };
      });

      test("the client receives the upstream's instructions", async ({ client }) => {
        expect(client.getInstructions()).toContain('Be brief.');
      });

      test('an elicitation reaches the client, and its answer returns', async ({ client }) => {
        expect(await client.ok('up_elicit', { label: 'tea' })).toContain('ada on tea');
      });

      test('a sampling request reaches the client, and its answer returns', async ({ client }) => {
        expect(await client.ok('up_sample', { label: 'x' })).toContain('"model":"ada"');
      });

      test("the upstream can list the client's roots", async ({ client }) => {
        expect(await client.ok('up_roots', { label: 'x' })).toContain('file:///ada');
      });

      test('a running call relays its progress and log until the client cancels it', async ({ client, heard }) => {
        const cancel = new AbortController();
        const progress = [];
        const waiting = client.callTool(
          { name: 'up_wait', arguments: { label: 'w' }, ...(kind === 'modern' && { _meta: LOGS_WANTED }) },
          { signal: cancel.signal, onprogress: ({ message }) => progress.push(message) },
        );
        await expect
          .poll(() => [progress, heard.filter((notice) => notice.startsWith('log '))])
          .toEqual([['w'], ['log w']]);
        cancel.abort();
        await expect(waiting).rejects.toThrow();
        await expect.poll(() => client.ok('up_cancelled')).toBe('w');
      });

      test('a prompt is filled in with its arguments', async ({ client }) => {
        const prompt = await client.getPrompt({ name: 'up_greet', arguments: { who: 'Bo' } });
        expect(prompt.messages[0].content.text).toBe('Hello, Bo');
      });

      test("a prompt's argument is completed", async ({ client }) => {
        const ref = { type: 'ref/prompt', name: 'up_greet' };
        expect((await client.complete({ ref, argument: { name: 'who', value: 'A' } })).completion.values).toEqual([
          'Ada',
        ]);
      });

      test("a resource template is listed under the server's prefix", async ({ client }) => {
        expect((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate).toBe('up+note://made/{id}');
      });

      test('a resource link in a result can be read', async ({ client }) => {
        const [{ uri: linked }] = (await client.callTool({ name: 'up_link' })).content;
        expect((await client.readResource({ uri: linked })).contents).toEqual([
          { uri: linked, text: 'of note://made/7' },
        ]);
      });

      test('a subscriber hears that a resource was updated', async ({ client, heard }) => {
        const [{ uri }] = (await client.listResources()).resources;
        await (kind === 'modern' ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
        await client.ok('up_touch');
        await expect.poll(() => heard).toContain('up+note://fixed');
      });
    });
  }
}

for (const [version, transport, isolate] of [
  ['modern', 'stdio', false],
  ['legacy', 'http', false],
  ['legacy', 'stdio', true],
]) {
  test(`concurrent input requests each reach their own client (${version} upstream on ${transport})`, async ({
    box,
  }) => {
    const up = { ...(await fullEntry(box, version, transport)), isolate };
    const { url } = await serveHttp(box, box.config({ mcpServers: { up } }));
    const names = ['ada', 'bo', 'cy'];
    const clients = await Promise.all(names.map((name, at) => overHttp(box, url, answering(VERSIONS[at % 2], name))));
    const answers = await Promise.all(clients.map((client, at) => client.ok('up_elicit', { label: names[at] })));
    expect(answers.map((answer) => JSON.parse(answer).content.who)).toEqual(names.map((name) => `${name} on ${name}`));
  });
}

test('an input request from a shared legacy stdio server is refused while two clients wait', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: await fullEntry(box, 'legacy', 'stdio') } }));
  const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, answering('legacy', name))));
  await new Promise((onprogress) =>
    ada.callTool({ name: 'up_wait', arguments: { label: 'w' } }, { onprogress }).catch(() => {}),
  );
  expect(await bo.fails('up_elicit', { label: 'x' })).toContain('"isolate": true');
});

test('a client of 2024-11-05 answers an input request over SSE', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: await fullEntry(box, 'modern', 'stdio') } }));
  const { capabilities, prepare } = answering('legacy', 'ada');
  const client = new Client({ name: 'old', version: '1' }, { capabilities });
  prepare(client);
  box.afterwards(() => client.close());
  await client.connect(new SSEClientTransport(new URL('/sse', url)));
  expect(textOf(await client.callTool({ name: 'up_elicit', arguments: { label: 'tea' } }))).toContain('ada on tea');
});
