import { describe, expect } from 'vitest';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { http, PROBES } from './wire.js';

describe('the REST routes', () => {
  const test = sharedSetup(async (box) => {
    const gone = { command: process.execPath, args: ['-e', 'process.exit(1)'] };
    const { url } = await serveHttp(box, box.config({ echo: true, mcpServers: { gone } }));
    const post = (body) => http(`${url}/tools/call`, { body });
    return { url, post };
  });

  test('/initialize describes the server', async ({ url }) => {
    expect((await http(`${url}/initialize`)).json).toMatchObject({
      protocolVersion: '2024-11-05',
      capabilities: { tools: true },
      serverInfo: { name: 'toolpier' },
    });
  });

  test("/tools/list returns each tool's name, description and schema", async ({ url }) => {
    const { tools } = (await http(`${url}/tools/list?any=thing`)).json;
    expect(Object.keys(tools.find(({ name }) => name === 'echo'))).toEqual(['name', 'description', 'inputSchema']);
  });

  test("/tools/call returns the tool's result", async ({ post }) => {
    const message = 'é'.repeat(100_000);
    expect((await post({ name: 'echo', arguments: { message } })).json).toEqual({
      content: [{ type: 'text', text: message }],
    });
  });

  test('a bad call gets its own status and a reason in plain text', async ({ post }) => {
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
});

describe('a REST call', () => {
  const test = sharedSetup(async (box) => {
    const { url } = await serveHttp(box, [], PROBES);
    const post = (name, args, signal) => http(`${url}/tools/call`, { body: { name, arguments: args }, signal });
    return { post };
  });

  test('gets 400 and the text when the tool returns an error', async ({ post }) => {
    expect(await post('failing')).toMatchObject({ status: 400, text: 'it went wrong\n' });
  });

  test('is cancelled when its connection closes', async ({ post }) => {
    const controller = new AbortController();
    const hanging = post('hang', { name: 'a' }, controller.signal);
    await post('wait', { name: 'started a' });
    controller.abort();
    await expect(hanging).rejects.toThrow();
    expect((await post('wait', { name: 'aborted a' })).status).toBe(200);
  });
});

test('a long reply arrives with no character split', async ({ box }) => {
  const { url } = await serveHttp(box, []);
  for (const start of ['', 'a']) {
    const message = start + '😀'.repeat(200_000);
    const { json } = await http(`${url}/tools/call`, { body: { name: 'echo', arguments: { message } } });
    expect(json.content[0].text === message).toBe(true);
  }
});
