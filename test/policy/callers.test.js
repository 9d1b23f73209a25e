import { describe, expect } from 'vitest';
import { http } from '../server/wire.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { as, clientsWith, restCall, TOKENS } from './support.js';

describe('with clients, one of whose tokens is an unset variable', () => {
  const test = sharedSetup(async (box) => {
    const clients = { ...clientsWith(), gone: { token: '${UNSET}' } };
    const { url, child } = await serveHttp(box, box.config({ echo: true, clients }));
    return { url, child };
  });

  test('every route refuses a request without a valid bearer token', async ({ url }) => {
    for (const path of [
      '/mcp',
      '/sse',
      '/messages',
      '/initialize',
      '/tools/list',
      '/tools/call',
      '/metrics',
      '/absent',
    ]) {
      for (const authorization of [undefined, 'Bearer wrong', 'Bearer ', `Basic ${TOKENS.ada}`]) {
        const { status, headers } = await http(url + path, { headers: { authorization } });
        expect([path, status, headers['www-authenticate']]).toEqual([path, 401, expect.stringMatching(/^Bearer/)]);
      }
    }
  });

  test('a client with a valid token is served', async ({ url }) => {
    expect((await restCall(url, 'echo', { message: 'hi' }, as('ada'))).status).toBe(200);
  });

  test('the log names the client that cannot connect', async ({ child }) => {
    expect(child.log).toContain('"gone" cannot connect');
  });
});

describe('a caller cannot', () => {
  const test = sharedSetup(async (box) => {
    const tools = [{ name: 'start', background: true, parameters: [{ name: 'code', flag: '-e' }] }];
    const commands = { node: { command: process.execPath, tools } };
    const { url } = await serveHttp(box, box.config({ echo: true, commands, clients: clientsWith() }));
    const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, as(name))));
    return { url, ada, bo };
  });

  test("read another's stored output", async ({ ada, bo }) => {
    const output = { id: /"id": "(\w+)"/.exec(await ada.ok('echo', { message: 'x'.repeat(40_000) }))[1] };
    await ada.ok('read_output', output);
    await bo.fails('read_output', output);
  });

  test("read, stop or list another's job", async ({ ada, bo }) => {
    const job = { id: /job (\w+)/.exec(await ada.ok('start', { code: '1' }))[1] };
    await ada.ok('job_output', job);
    await bo.fails('job_output', job);
    await bo.fails('job_stop', job);
    expect(await bo.ok('job_list')).toBe('No jobs');
  });

  test("end another's session", async ({ url, ada }) => {
    const headers = { ...as('bo').headers, 'mcp-session-id': ada.transport.sessionId };
    expect((await http(`${url}/mcp`, { method: 'DELETE', headers })).status).toBe(404);
  });
});

test('a reload withdraws a token, and cannot open an exposed server to all', async ({ box }) => {
  const config = { echo: true, http: { allowedHosts: ['tools.test'] } };
  const { url } = await serveHttp(box, box.config({ ...config, clients: clientsWith() }));
  const statusOf = async (headers) => (await http(`${url}/tools/list`, { headers })).status;
  expect(await statusOf({ ...as('ada').headers, host: 'tools.test:8443' })).toBe(200);
  expect(await statusOf({ ...as('ada').headers, host: 'other.test' })).toBe(403);
  box.config(config);
  await expect.poll(() => statusOf(as('ada').headers)).toBe(401);
  expect(await statusOf({})).toBe(401);
});
