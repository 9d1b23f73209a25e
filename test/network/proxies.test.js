import { afterEach, expect, vi } from 'vitest';
import { hidingProxyLogins } from '../../src/sources/command/proxy-logins.js';
import { proxyFor } from '../../src/system/http/proxies.js';
import { programEnvironment } from '../../src/system/launcher/environment.js';
import { test } from '../support/scratch.js';
import { mcpServer } from './support.js';

afterEach(() => vi.unstubAllEnvs());

function setVariables(variables) {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

test.for([
  ['', 'https://wiki.acme.test', true],
  ['', 'https://localhost:8', false],
  ['', 'https://app.localhost', false],
  ['', 'https://127.9.9.9', false],
  ['', 'https://[::1]', false],
  ['', 'https://[::ffff:127.0.0.1]', false],
  ['', 'https://localhost.acme.test', true],
  ['other.test, ACME.test', 'https://wiki.acme.test.', false],
  ['.acme.test', 'https://acme.test', false],
  ['*.acme.test', 'https://wiki.acme.test', false],
  ['acme.test', 'https://notacme.test', true],
  ['acme.test:443', 'https://acme.test', false],
  ['acme.test:8443', 'https://acme.test', true],
  ['10.0.0.0/8', 'https://10.2.3.4', false],
  ['10.0.0.0/8,10.0.0.0/99,2.3.4', 'https://11.2.3.4', true],
  ['fd00::/8', 'https://[fd00::1]', false],
  ['[fd00::1]:443', 'https://[fd00::1]', false],
  ['a.test,*', 'https://acme.test', false],
])('with NO_PROXY=%s, %s is proxied: %s', ([NO_PROXY, url, isProxied]) => {
  setVariables({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxyFor(new URL(url))?.url.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});

test('lower case wins, and a password needs no escapes', () => {
  setVariables({ HTTPS_PROXY: 'http://upper.test', https_proxy: 'http://ana:p@ss#/%21@lower.test:8' });
  const { url, headers } = proxyFor(new URL('https://acme.test'));
  expect([url.host, headers['proxy-authorization']]).toEqual(['lower.test:8', `Basic ${btoa('ana:p@ss#/!')}`]);
  expect(proxyFor(new URL('http://acme.test'))).toBeUndefined();
});

test('a program gets proxies in both cases, unless its entry sets one', () => {
  setVariables({ HTTP_PROXY: 'http://p.test', https_proxy: 'http://p.test', DISPLAY: ':7', SSL_CERT_FILE: '/ca.pem' });
  const env = programEnvironment({ HTTPS_PROXY: '' });
  expect(env).toMatchObject({ http_proxy: 'http://p.test', HTTPS_PROXY: '', DISPLAY: ':7', SSL_CERT_FILE: '/ca.pem' });
  expect([env.no_proxy, env.https_proxy]).toEqual(['localhost,127.0.0.1,::1', undefined]);
});

test('plain HTTP and its traces are handed to the proxy, with its login', async ({ box }) => {
  const seen = new Set();
  const serve = mcpServer();
  const proxy = await box.mockServer((request, response, body) => {
    seen.add(`${request.url} ${request.headers.host} ${request.headers['proxy-authorization']}`);
    return request.url.endsWith('/traces') ? response.end() : serve(request, response, body);
  });
  const config = box.config({
    mcpServers: { up: { url: 'http://up.test/mcp' } },
    tracing: { endpoint: 'http://traces.test:4318/v1/traces' },
  });
  const { stdout } = await box.run(['call', 'up_act', ...config], {
    env: { HTTP_PROXY: proxy.replace('//', '//a:b@') },
  });
  expect(stdout).toContain('done');
  expect([...seen]).toEqual([
    `http://up.test/mcp up.test Basic ${btoa('a:b')}`,
    `http://traces.test:4318/v1/traces traces.test:4318 Basic ${btoa('a:b')}`,
  ]);
});

test('a failure names the proxy and the fix, and never the password', async ({ box }) => {
  const refusing = await box.mockServer((_, response) => response.writeHead(407).end());
  const config = box.config({ mcpServers: { up: { url: 'http://up.test/mcp' } } });
  for (const [proxy, expected] of [
    [refusing, /HTTP_PROXY.*HTTP 407.*USER:PASSWORD/],
    [refusing.replace('http', 'https'), /HTTP_PROXY.*does not speak TLS/],
    [refusing.replace('http', 'socks5'), /HTTP_PROXY is not the address of an HTTP proxy/],
  ]) {
    const env = { HTTP_PROXY: proxy.replace('//', '//ana:hunter22@') };
    const { stdout, stderr } = await box.run(['call', 'up_act', ...config], { env });
    expect(stdout + stderr).toMatch(expected);
    expect(stdout + stderr).not.toContain('hunter22');
  }
});

test.for(['hunter22', 'abc'])('a program that fails does not show the password %s', async (password, { box }) => {
  const failing = { command: process.execPath, args: [box.write('f.cjs', 'throw new Error(process.env.https_proxy)')] };
  const env = { HTTPS_PROXY: `http://ana:${password}@proxy.test` };
  const config = box.config({ mcpServers: { up: failing }, commands: { run: { command: process.execPath } } });
  for (const call of [['up_act'], ['run_run', JSON.stringify({ args: failing.args })]]) {
    const { stdout, stderr } = await box.run(['call', ...call, ...config], { env });
    expect(stdout + stderr).toContain('proxy.test');
    expect(stdout + stderr).not.toContain(`:${password}`);
  }
});

test('a login that a command prints in pieces is hidden, and nothing else is lost', () => {
  setVariables({ HTTPS_PROXY: 'http://ana:hunter22@proxy.test' });
  const decode = hidingProxyLogins((chunk) => chunk ?? '');
  const pieces = [...'via http://ana:hunter22@proxy.test for ana', undefined].map((piece) => decode(piece));
  expect(pieces.join('')).toBe('via http://[hidden]@proxy.test for ana');
});

test('a proxy that cannot be used turns traces off, and toolpier still serves', async ({ box }) => {
  let requests = 0;
  const proxy = await box.mockServer((_, response) => response.end(String(++requests)));
  const mcpServers = { up: { url: await box.mockServer(mcpServer()) } };
  const config = box.config({ mcpServers, tracing: { endpoint: 'http://traces.test:4318/v1/traces' } });
  const env = { HTTP_PROXY: proxy.replace('http://', 'socks5://ana:hunter22@') };
  const { stdout, stderr } = await box.run(['call', 'up_act', ...config], { env });
  expect([stdout.trim(), requests]).toEqual(['done', 0]);
  expect(stderr).toMatch(/No traces are sent. HTTP_PROXY is not .* add traces.test to NO_PROXY/);
  expect(stderr).not.toContain('hunter22');
});
