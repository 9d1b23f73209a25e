import { Client, SSEClientTransport } from '@modelcontextprotocol/client';
import { expect } from 'vitest';
import { overHttp, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { answering, clientOf, fullEntry } from './support.js';

const ERAS = ['older', 'modern'];
const LOGS_WANTED = { 'io.modelcontextprotocol/logLevel': 'info' };

for (const transport of ['stdio', 'http']) {
  for (const [kind, era] of ERAS.flatMap((kind) => ERAS.map((era) => [kind, era]))) {
    test(`on ${transport}, everything passes between a client (${kind}) and an upstream (${era})`, async ({ box }) => {
      const heard = [];
      const mcpServers = { up: await fullEntry(box, era, transport) };
      const client = await clientOf(box, transport, { mcpServers }, answering(kind, 'ada', heard));
      expect(client.getInstructions()).toContain('Be brief.');

      expect(await client.ok('up_elicit', { label: 'tea' })).toContain('ada on tea');
      expect(await client.ok('up_sample', { label: 'x' })).toContain('"model":"ada"');
      expect(await client.ok('up_roots', { label: 'x' })).toContain('file:///ada');

      const cancel = new AbortController();
      const progress = [];
      const waiting = client.callTool(
        { name: 'up_wait', arguments: { label: 'w' }, ...(kind === 'modern' && { _meta: LOGS_WANTED }) },
        { signal: cancel.signal, onprogress: ({ message }) => progress.push(message) },
      );
      await expect.poll(() => [progress, heard]).toEqual([['w'], ['log w']]);
      cancel.abort();
      await expect(waiting).rejects.toThrow();
      await expect.poll(() => client.ok('up_cancelled')).toBe('w');

      const prompt = await client.getPrompt({ name: 'up_greet', arguments: { who: 'Bo' } });
      expect(prompt.messages[0].content.text).toBe('Hello, Bo');
      const ref = { type: 'ref/prompt', name: 'up_greet' };
      expect((await client.complete({ ref, argument: { name: 'who', value: 'A' } })).completion.values).toEqual([
        'Ada',
      ]);

      expect((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate).toBe('up+note://made/{id}');
      const [{ uri: linked }] = (await client.callTool({ name: 'up_link' })).content;
      expect((await client.readResource({ uri: linked })).contents).toEqual([
        { uri: linked, text: 'of note://made/7' },
      ]);

      const [{ uri }] = (await client.listResources()).resources;
      await (kind === 'modern' ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
      await client.ok('up_touch');
      await expect.poll(() => heard).toContain('up+note://fixed');
    });
  }
}

for (const [era, transport, isolate] of [
  ['modern', 'stdio', false],
  ['older', 'http', false],
  ['older', 'stdio', true],
]) {
  test(`questions asked side by side each find their client (${era} upstream on ${transport})`, async ({ box }) => {
    const up = { ...(await fullEntry(box, era, transport)), isolate };
    const { url } = await serveHttp(box, box.config({ mcpServers: { up } }));
    const names = ['ada', 'bo', 'cy'];
    const clients = await Promise.all(names.map((name, at) => overHttp(box, url, answering(ERAS[at % 2], name))));
    const answers = await Promise.all(clients.map((client, at) => client.ok('up_elicit', { label: names[at] })));
    expect(answers.map((answer) => JSON.parse(answer).content.who)).toEqual(names.map((name) => `${name} on ${name}`));
  });
}

test('a shared older stdio server that asks while two clients wait is refused, not guessed at', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: await fullEntry(box, 'older', 'stdio') } }));
  const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, answering('older', name))));
  await new Promise((onprogress) =>
    ada.callTool({ name: 'up_wait', arguments: { label: 'w' } }, { onprogress }).catch(() => {}),
  );
  expect(await bo.fails('up_elicit', { label: 'x' })).toContain('"isolate": true');
});

test('a client of 2024-11-05 calls and is asked over SSE', async ({ box }) => {
  const { url } = await serveHttp(box, box.config({ mcpServers: { up: await fullEntry(box, 'modern', 'stdio') } }));
  const { capabilities, prepare } = answering('older', 'ada');
  const client = new Client({ name: 'old', version: '1' }, { capabilities });
  prepare(client);
  box.afterwards(() => client.close());
  await client.connect(new SSEClientTransport(new URL('/sse', url)));
  expect(textOf(await client.callTool({ name: 'up_elicit', arguments: { label: 'tea' } }))).toContain('ada on tea');
});
