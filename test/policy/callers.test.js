import { expect } from 'vitest';
import { http } from '../server/wire.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { as, clientsWith, restCall, TOKENS } from './support.js';

test('every route wants a token, and an unset one locks out only its client', async ({ box }) => {
  const clients = { ...clientsWith(), gone: { token: '${UNSET}' } };
  const { url, child } = await serveHttp(box, box.config({ echo: true, clients }));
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
  expect((await restCall(url, 'echo', { message: 'hi' }, as('ada'))).status).toBe(200);
  expect(child.log).toContain('"gone" cannot connect');
});

test('sessions, stored output and jobs belong to their caller', async ({ box }) => {
  const tools = [{ name: 'start', background: true, parameters: [{ name: 'code', flag: '-e' }] }];
  const commands = { node: { command: process.execPath, tools } };
  const { url } = await serveHttp(box, box.config({ echo: true, commands, clients: clientsWith() }));
  const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, as(name))));
  const output = { id: /"id": "(\w+)"/.exec(await ada.ok('echo', { message: 'x'.repeat(40_000) }))[1] };
  const job = { id: /job (\w+)/.exec(await ada.ok('start', { code: '1' }))[1] };
  await Promise.all([ada.ok('read_output', output), ada.ok('job_output', job)]);
  await Promise.all([bo.fails('read_output', output), bo.fails('job_output', job), bo.fails('job_stop', job)]);
  expect(await bo.ok('job_list')).toBe('No jobs');
  const headers = { ...as('bo').headers, 'mcp-session-id': ada.transport.sessionId };
  expect((await http(`${url}/mcp`, { method: 'DELETE', headers })).status).toBe(404);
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
