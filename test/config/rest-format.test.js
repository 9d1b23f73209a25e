import { expect } from 'vitest';
import { inProject } from '../support/scratch.js';
import { errorOf, loadSettings, readSettings, setEnv, test } from './support.js';

const NAME = 'mcp-config.json';
const url = 'http://127.0.0.1:1';

test('servers are off unless enabled, and unknown keys are ignored', ({ config }) => {
  const servers = [
    { name: 'a', url, enabled: true, prefix: 'a:', auth: { Authorization: 'Bearer abc' }, comment: 'x' },
    { name: 'b', url, enabled: true, transport: 'sse', auth: null },
    { name: 'c', transport: 'stdio', enabled: false },
    { name: 'd', url, enabeld: true },
  ];
  expect(config.read({ servers }, NAME).servers).toMatchObject([
    { name: 'a', prefix: 'a:', transport: { type: 'http-or-rest', url, headers: { Authorization: 'Bearer abc' } } },
    { name: 'b', prefix: undefined, timeoutMs: 60_000, transport: { type: 'sse' } },
  ]);
  expect(config.warnings()).toMatch(/^[^\n]*servers\[3\].enabeld: unknown key, ignored. Did you mean "enabled"\?\n$/);
});

/** Reads a file with these keys, while every variable of the format is set. */
function readWithVariables(config, keys) {
  setEnv({
    MCP_SERVER_PORT: ':5000',
    MCP_SERVERS: 'not read',
    GOOGLE_PSE_API_KEY: 'k',
    GOOGLE_PSE_SEARCH_ENGINE_ID: 'e',
  });
  return config.read({ servers: [], ...keys }, NAME);
}

test.for([
  [':81', 81],
  ['82', 82],
  [83, 83],
  [0, 0],
  ['', 5000],
  [undefined, 5000],
])('the port %j is read as %i when the variable says 5000', ([port, expected], { config }) => {
  expect(readWithVariables(config, { port }).http.port).toBe(expected);
});

test("the file's search key overrides the variable", ({ config }) => {
  const { search } = readWithVariables(config, { google_pse: { api_key: 'own' } });
  expect(search).toEqual({ provider: 'google', apiKey: 'own', engineId: 'e' });
});

test('the file can turn off the search that the variables set up', ({ config }) => {
  expect(readWithVariables(config, { google_pse: { enabled: false } }).search).toBeUndefined();
});

test('errors in the file name their place', ({ config }) => {
  const on = { name: 'a', enabled: true };
  const servers = [
    { ...on, transport: 'stdio' },
    { ...on, url: 'localhost:1' },
  ];
  expect(config.errors({ port: '0.0.0.0:1', profiles: {}, servers }, NAME)).toEqual([
    expect.stringMatching(/^mcp-config.json:1:2: port: expected a port/),
    expect.stringMatching(/profiles: "profiles" cannot be enforced here/),
    expect.stringMatching(/servers\[0\].transport: .*"mcpServers"/),
    expect.stringMatching(/servers\[1\].name: an earlier server/),
    expect.stringMatching(/servers\[1\].url: expected a URL/),
  ]);
});

test('an error in MCP_PORT names the variable', ({ config: _ }) => {
  setEnv({ MCP_PORT: 'http' });
  expect(errorOf(() => loadSettings({}))).toMatch(/^MCP_PORT: expected a port/);
});

test('an error in MCP_SERVERS names the variable, line and column', ({ config: _ }) => {
  setEnv({ MCP_SERVERS: '[{"name": }]' });
  expect(errorOf(() => loadSettings({}))).toMatch(/^MCP_SERVERS:1:11: not valid JSON/);
});

const summary = (name) =>
  readSettings(inProject(`examples/${name}`)).servers.map(({ prefix, transport }) => [prefix, transport.url]);

test('the two Cloudflare examples name the same servers', ({ config }) => {
  expect(summary('cloudflare.mcp-config.json')).toEqual([['cloudflare:', 'https://docs.mcp.cloudflare.com/mcp']]);
  expect(summary('cloudflare.config.json')).toEqual(summary('cloudflare.mcp-config.json'));
  expect(config.warnings()).toBe('');
});

test("a token turns on the rest of the Cloudflare example's servers", ({ config }) => {
  setEnv({ CLOUDFLARE_API_TOKEN: 'example-token' });
  expect(summary('cloudflare.config.json')).toHaveLength(5);
  expect(config.warnings()).toBe('');
});
