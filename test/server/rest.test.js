import { expect } from 'vitest';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { http, PROBES } from './wire.js';

test('the routes and their statuses', async ({ box }) => {
  const gone = { command: process.execPath, args: ['-e', 'process.exit(1)'] };
  const { url } = await serveHttp(box, box.config({ echo: true, mcpServers: { gone } }));
  expect((await http(`${url}/initialize`)).json).toMatchObject({
    protocolVersion: '2024-11-05',
    capabilities: { tools: true },
    serverInfo: { name: 'toolpier' },
  });
  const { tools } = (await http(`${url}/tools/list?any=thing`)).json;
  expect(Object.keys(tools.find(({ name }) => name === 'echo'))).toEqual(['name', 'description', 'inputSchema']);

  const post = (body) => http(`${url}/tools/call`, { body });
  const message = 'é'.repeat(100_000);
  expect((await post({ name: 'echo', arguments: { message } })).json).toEqual({
    content: [{ type: 'text', text: message }],
  });
  for (const [body, status, reason] of [
    ['{bad', 400, /not valid JSON/],
    ['null', 400, /name of a tool/],
    [{ name: 'echo', arguments: '{}' }, 400, /must be a JSON object/],
    [{ name: 'echo' }, 400, /message/],
    [{ name: 'ecko' }, 404, /Did you mean "echo"/],
    [{ name: 'gone_anything' }, 502, /gone/],
    [undefined, 405, /takes POST/],
  ]) {
    expect(await post(body)).toMatchObject({
      status,
      text: expect.stringMatching(reason),
      headers: { 'content-type': 'text/plain; charset=utf-8' },
    });
  }
});

test('a failed result is 400, and a closed connection cancels', async ({ box }) => {
  const { url } = await serveHttp(box, [], PROBES);
  const post = (name, args, signal) => http(`${url}/tools/call`, { body: { name, arguments: args }, signal });
  expect(await post('failing')).toMatchObject({ status: 400, text: 'it went wrong\n' });

  const controller = new AbortController();
  const hanging = post('hang', { name: 'a' }, controller.signal);
  await post('wait', { name: 'started a' });
  controller.abort();
  await expect(hanging).rejects.toThrow();
  expect((await post('wait', { name: 'aborted a' })).status).toBe(200);
});

test('a long reply comes whole, wherever its characters fall', async ({ box }) => {
  const { url } = await serveHttp(box, []);
  for (const start of ['', 'a']) {
    const message = start + '😀'.repeat(200_000);
    const { json } = await http(`${url}/tools/call`, { body: { name: 'echo', arguments: { message } } });
    expect(json.content[0].text === message).toBe(true);
  }
});
