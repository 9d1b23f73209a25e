// A company's network on loopback: tinyproxy with a login, a private authority, and a name that only the proxy knows.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { expect } from 'vitest';
import { commitAll, makeRepository } from '../test/git/support.js';
import { JSON_TYPE, mcpServer } from '../test/network/support.js';
import { overStdio, serveHttp } from '../test/support/clients.js';
import { test } from '../test/support/scratch.js';
import { sendJson } from '../test/upstream/support.js';

const HOST = 'inside.acme.test';
const PASSWORD = 'proxy-pass-1';

function makeCertificates(box) {
  const request = (name, subject, ...rest) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const args = ['req', '-x509', ...key, '-out', `${name}.pem`, '-days', '2', '-subj', `/CN=${subject}`, ...rest];
    execFileSync('openssl', args, { cwd: box.home, stdio: 'pipe' });
  };
  request('.ca', 'Acme authority');
  const extensions = ['-addext', `subjectAltName=DNS:${HOST}`, '-addext', 'basicConstraints=CA:FALSE'];
  request('.host', HOST, '-CA', '.ca.pem', '-CAkey', '.ca.key', ...extensions);
  return { key: box.read('../home/.host.key'), cert: box.read('../home/.host.pem') };
}

function gitBackend(box, request, response, input) {
  const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
  const cgi = {
    PATH_INFO,
    QUERY_STRING,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
  };
  const env = { ...box.env, ...cgi, GIT_PROJECT_ROOT: box.base, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'ana' };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const end = stdout.indexOf('\r\n\r\n');
  for (const line of stdout.toString('latin1', 0, end).split('\r\n')) response.setHeader(...line.split(': '));
  response.end(stdout.subarray(end + 4));
}

/** The proxy gets a hosts file of its own, so a request that goes round it finds nothing. */
async function startProxy(box) {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const { port } = holder.address();
  await once(holder.close(), 'close');
  const config = box.write('../proxy.conf', `Port ${port}\nListen 127.0.0.1\nTimeout 60\nBasicAuth ana ${PASSWORD}\n`);
  const hosts = box.write('../hosts', `127.0.0.1 ${HOST} other.acme.test\n`);
  const mounts = ['--dev-bind', '/', '/', '--ro-bind', hosts, '/etc/hosts'];
  const child = spawn('bwrap', ['--die-with-parent', ...mounts, 'tinyproxy', '-d', '-c', config], { stdio: 'ignore' });
  box.afterwards(() => child.kill());
  const knock = async () => (await once(get(`http://127.0.0.1:${port}`), 'response'))[0].resume().statusCode;
  await expect.poll(knock).toBeGreaterThanOrEqual(400);
  return `http://ana:${PASSWORD}@127.0.0.1:${port}`;
}

/** `routes` has more handlers, by path. */
async function company(box, routes = {}) {
  const paths = [];
  const serveMcp = mcpServer();
  const server = createServer(makeCertificates(box), async (request, response) => {
    const body = await buffer(request);
    paths.push(request.url.split('?')[0]);
    if (routes[request.url]) routes[request.url](request, response, body.toString());
    else if (request.url.startsWith('/far.git')) gitBackend(box, request, response, body);
    else if (request.url === '/mcp') serveMcp(request, response, body.toString());
    else response.writeHead(200, JSON_TYPE).end('{"results":[],"keys":[]}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.afterwards(() => server.close().closeAllConnections());
  const ca = `${box.home}/.ca.pem`;
  const env = { HTTPS_PROXY: await startProxy(box), NODE_EXTRA_CA_CERTS: ca, GIT_SSL_CAINFO: ca, CURL_CA_BUNDLE: ca };
  return { url: `https://${HOST}:${server.address().port}`, env, paths };
}

test('an upstream, a search, traces and keys go through the proxy, and loopback does not', async ({ box }) => {
  const { url, env, paths } = await company(box);
  const config = box.config({
    mcpServers: { up: { url: `${url}/mcp` }, local: { url: await box.mockServer(mcpServer()) } },
    search: { provider: 'searxng', url },
    tracing: { endpoint: `${url}/v1/traces` },
  });
  const client = await overStdio(box, config, { env: { ...env, HTTP_PROXY: 'socks5://unusable.test' } });
  expect([await client.ok('up_act'), await client.ok('local_act')]).toEqual(['done', 'done']);
  await client.ok('web_search', { query: 'a' });
  await client.close();
  const oauth = { issuer: url, audience: 'a', jwksUri: `${url}/keys` };
  const served = await serveHttp(box, box.config({ oauth }), { env });
  const headers = { ...JSON_TYPE, authorization: 'Bearer eyJhbGciOiJSUzI1NiJ9.e30.AA' };
  await fetch(`${served.url}/mcp`, { method: 'POST', headers, body: '{}' });
  expect(paths).toEqual(expect.arrayContaining(['/mcp', '/search', '/v1/traces', '/keys']));
});

test("discovery and a program's token requests go through the proxy", async ({ box }) => {
  const grants = [];
  const serveMcp = mcpServer();
  const { url, env } = await company(box, {
    '/.well-known/oauth-protected-resource/mcp': (_, response) =>
      sendJson(response, { resource: `${url}/mcp`, authorization_servers: [url] }),
    '/.well-known/oauth-authorization-server': (_, response) => {
      const endpoints = { authorization_endpoint: `${url}/authorize`, token_endpoint: `${url}/token` };
      sendJson(response, { issuer: url, response_types_supported: ['code'], ...endpoints });
    },
    '/token': (request, response, body) => {
      grants.push([new URLSearchParams(body).get('grant_type'), request.headers['proxy-authorization']]);
      sendJson(response, { access_token: 'granted', token_type: 'Bearer' });
    },
    '/mcp': (request, response, body) =>
      request.headers.authorization === 'Bearer granted'
        ? serveMcp(request, response, body)
        : response.writeHead(401).end(),
  });
  const oauth = { grant: 'client_credentials', clientId: 'robot', clientSecret: 'robot-secret' };
  const client = await overStdio(box, box.config({ mcpServers: { up: { url: `${url}/mcp`, oauth } } }), { env });
  expect(await client.ok('up_act')).toBe('done');
  expect(grants).toEqual([['client_credentials', undefined]]);
});

test('SSE and REST upstreams go through the proxy', async ({ box }) => {
  const serveMcp = mcpServer();
  let events;
  const answering = (value) => (_, response) => sendJson(response, value);
  const { url, env } = await company(box, {
    '/sse': (_, response) => {
      events = response.writeHead(200, { 'content-type': 'text/event-stream' });
      events.write('event: endpoint\ndata: /messages\n\n');
    },
    '/messages': (request, response, body) => {
      const end = (reply) => reply && events.write(`event: message\ndata: ${reply}\n\n`);
      serveMcp(request, { writeHead: () => ({ end }) }, body);
      response.writeHead(202).end();
    },
    '/rest/initialize': answering({ protocolVersion: '2024-11-05' }),
    '/rest/tools/list': answering({ tools: [{ name: 'act', inputSchema: { type: 'object' } }] }),
    '/rest/tools/call': answering({ content: [{ type: 'text', text: 'rested' }] }),
  });
  const mcpServers = { sse: { type: 'sse', url: `${url}/sse` }, rest: { type: 'rest', url: `${url}/rest` } };
  const client = await overStdio(box, box.config({ mcpServers }), { env });
  expect([await client.ok('sse_act'), await client.ok('rest_act')]).toEqual(['done', 'rested']);
});

test('each failure on the way says how to fix it', async ({ box }) => {
  const { url, env } = await company(box);
  for (const [address, changes, expected] of [
    [url, { NODE_EXTRA_CA_CERTS: undefined }, /NODE_EXTRA_CA_CERTS/],
    [url.replace('inside', 'other'), {}, /certificate is for another host name/],
    [url, { HTTPS_PROXY: env.HTTPS_PROXY.replace('ana', 'bob') }, /HTTPS_PROXY.*valid login/],
  ]) {
    const config = box.config({ mcpServers: { up: { url: `${address}/mcp` } } });
    const { stdout, stderr } = await box.run(['call', 'up_act', ...config], { env: { ...env, ...changes } });
    expect(stdout + stderr).toMatch(expected);
    expect(stdout + stderr).not.toContain(PASSWORD);
  }
});

test('git clones and pushes over https', async ({ box }) => {
  const { url, env } = await company(box);
  makeRepository(box, 'seed');
  box.git('clone', '-q', '--bare', 'seed', '../far.git');
  const cloning = { url: `${url}/far.git`, repo_path: 'mine' };
  const distrusting = await overStdio(box, ['git', '-r', box.dir], { env: { HTTPS_PROXY: env.HTTPS_PROXY } });
  expect(await distrusting.fails('git_clone', cloning)).toContain('GIT_SSL_CAINFO');
  const git = await overStdio(box, ['git', '-r', box.dir], { env });
  await git.ok('git_clone', cloning);
  box.write('mine/new.txt', 'new');
  commitAll(box, 'through the proxy', 'mine');
  await git.ok('git_push', { repo_path: 'mine' });
  expect(box.git('-C', '../far.git', 'log', '-1', '--format=%s')).toBe('through the proxy');
});

test('a sandbox gets the proxy and the authority with a network, and never the display', async ({ box }) => {
  const { url, env } = await company(box);
  const commands = {
    curl: { sandbox: { network: true } },
    online: { command: 'env', sandbox: { network: true } },
    offline: { command: 'env', sandbox: true },
  };
  const client = await overStdio(box, box.config({ commands }), { env: { ...env, DISPLAY: ':77' } });
  expect(await client.ok('curl_run', { args: ['-sS', `${url}/page`] })).toContain('results');
  expect(await client.ok('online_run', { args: [] })).not.toContain('DISPLAY');
  expect(await client.ok('offline_run', { args: [] })).not.toMatch(/DISPLAY|PROXY/);
});
