import fc from 'fast-check';
import { expect } from 'vitest';
import { UsageError } from '../../src/core/errors.js';
import { errorOf, readSettings, settingsFrom, test } from './support.js';

test('all errors come at once, in order, with line, column, key and fix', ({ config }) => {
  const text = `{
  "rots": ["."],
  "git": { "trustd": [] },
  "files": 3,
  "search": { "provider": "brav" },
  "mcpServers": {
    "a": { "comand": "x" },
    "b.c": { "command": "x", "args": "-y", "timeoutMs": 0 },
    "d": {},
    "e": { "type": "sse", "command": "x", "env": { "V": 1.10 } }
  }
}`;
  expect(config.errors(text.replaceAll('\n', '\r\n'))).toEqual([
    'config.json:2:3: rots: unknown key. Did you mean "roots"?',
    'config.json:3:12: git.trustd: unknown key. Did you mean "trusted"?',
    'config.json:4:3: files: expected a boolean or an object, got a number.',
    'config.json:5:15: search.provider: expected one of "google", "searxng", "brave", "tavily". Did you mean "brave"?',
    'config.json:7:12: mcpServers.a.comand: unknown key. Did you mean "command"?',
    'config.json:8:30: mcpServers["b.c"].args: expected an array, got a string.',
    'config.json:8:44: mcpServers["b.c"].timeoutMs: expected a number of at least 1.',
    'config.json:9:5: mcpServers.d: expected "command" for a program, or "url" for a remote server.',
    'config.json:10:12: mcpServers.e.type: "sse" needs "url", but the entry has "command".',
    'config.json:10:52: mcpServers.e.env.V: this number could lose digits. Put it in quotes.',
  ]);
});

test.for([
  [{ colour: 1 }, /colour: unknown key. Expected one of: roots, git/],
  [{ mcp_servers: {} }, /Did you mean "mcpServers"/],
  [{ servers: { a: {} } }, /servers: unknown key. Write "mcpServers"/],
  [{ mcpServers: {}, port: 1 }, /port: unknown key. Write "http"/],
  [{ mcpServers: {}, profile: {} }, /Did you mean "profiles"/],
  [{ commands: { a: { timeout: 1 } } }, /Did you mean "timeoutMs"/],
  [{ commands: { a: { tools: [{ name: 'x' }, { name: 'x' }] } } }, /commands.a.tools\[1\].name: .*twice/],
  [{ search: { provider: 'google', apiKey: 'k' } }, /search.engineId: missing/],
  [{ http: { port: 70_000 } }, /http.port: expected a port/],
  [{ http: { allowedOrigins: ['*'] } }, /allowedOrigins\[0\]: expected an origin/],
  [[], /:1:1: expected an object, got an array/],
  ['', /config.json is empty/],
  ['// nothing\n', /config.json is empty/],
  ['{"echo": true\n "git": false}', /:2:2: not valid JSON: comma expected/],
  ['{“echo”: true}', /:1:2: .*straight double quotes/],
  ['```json\n{}\n```', /:1:1: .*Markdown fence/],
  ['{\u00a0"echo": true}', /:1:2: .*special space/],
  ['{"roots": ["C:\\code"]}', /backslash/],
  ['{"git": false,\n"git": true}', /:2:1: git: duplicate key, first given on line 1/],
  [Buffer.from('\ufeff{}', 'utf16le'), /Save it as UTF-8/],
])('a bad config is refused with the message $1', ([content, message], { config }) => {
  expect(config.errors(content)).toEqual([expect.stringMatching(message)]);
});

const withServer = (keys) => ({ mcpServers: { a: { command: 'x', ...keys } } });

test.for([{ sandbox: {}, mcpServers: {} }, { pin: true }, withServer({ sandbox: true })])(
  'a safeguard that cannot be enforced is refused: %j',
  (value, { config }) => {
    expect(config.errors(value)).toEqual([expect.stringMatching(/cannot be enforced here/)]);
  },
);

test.for([
  ['pin on a command', { commands: { a: { pin: true } } }],
  ['a client whose profile does not exist', { clients: { a: { token: 'x', profile: 'absent' } } }],
  ['a misspelt "clients"', { mcpServers: {}, client: {} }],
])('%s is refused, never ignored', ([, value], { config }) => {
  expect(config.errors(value)).toHaveLength(1);
});

test('a safeguard that is turned off is accepted', ({ config }) => {
  expect(config.read(withServer({ pin: false, isolate: false })).servers).toHaveLength(1);
});

test('no error shows a value', ({ config }) => {
  const a = { url: 'ftp://u:SECRET@h', headers: { 'Authorization: SECRET': '', X: 'SECRET\nx' }, type: 'SECRET' };
  const b = { command: 'x', env: { 'KEY=SECRET': '' }, args: 'SECRET' };
  const errors = [...config.errors({ mcpServers: { a, b } }), ...config.errors('{"search": {"apiKey": SECRET}}')];
  expect(errors).toHaveLength(7);
  expect(errors.join()).not.toContain('SECRET');
});

test('the errors of every tools file come together', ({ box, config }) => {
  box.write('../etc/a.json', '{"tools": [\n  {"name": "x", "subcomand": "y"}\n]}');
  expect(config.errors({ commands: { a: { tools: 'a.json' }, b: { tools: 'b.json' } } })).toEqual([
    'a.json:2:17: tools[0].subcomand: unknown key. Did you mean "subcommand"?',
    'Cannot read b.json: there is no such file.',
  ]);
});

test('a file with a BOM, CRLF, comments and trailing commas reads like a clean one', ({ config }) => {
  const saved = '\ufeff// mine\r\n{\r\n\t"roots": ["a//b",], /* for now */\r\n\t"http": {"port": "81",},\r\n}\r\n';
  expect(config.read(saved)).toEqual(config.read({ roots: ['a/b'], http: { port: 81 } }));
});

test('a file over 16 MiB is refused', ({ config }) => {
  expect(config.errors(Buffer.alloc(16 * 2 ** 20 + 1, ' '))[0]).toMatch(/limit of 16 MiB/);
});

test('nesting deeper than 64 levels is refused', ({ config }) => {
  expect(config.errors('['.repeat(100_000))[0]).toMatch(/:1:65: .*limit of 64 levels/);
});

test('a list of over 1000 entries is refused', ({ config }) => {
  expect(config.errors({ roots: Array(1001).fill('.') })[0]).toMatch(/limit of 1000 entries/);
});

test('only the first 20 errors are shown', ({ config }) => {
  expect(config.errors({ roots: Array(30).fill(1) }).slice(20)).toEqual(['and 10 more.']);
});

test('a folder is refused as a config', ({ box, config: _ }) => {
  expect(errorOf(() => readSettings(box.dir))).toMatch(/not a regular file/);
});

test('any value under any key results in settings or a UsageError', ({ box, config: _ }) => {
  const keys = (names, value) =>
    fc.dictionary(fc.constantFrom(...names.split(' '), '__proto__'), value, { maxKeys: 2 });
  const any = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('${', '${UNSET}', 'http://h', 'x'));
  const entry = keys('command url args env headers type cwd tools envFile port provider trusted', any);
  const section = fc.oneof(any, entry, keys('a b', entry));
  const holds = (value) => {
    try {
      return Array.isArray(settingsFrom(value, box.dir).servers);
    } catch (error) {
      return error instanceof UsageError;
    }
  };
  fc.assert(fc.property(keys('roots git search commands mcpServers http', section), holds), { seed: 1, numRuns: 500 });
});

test('the program exits with 2 and writes nothing to stdout', async ({ box }) => {
  const { status, stdout, stderr } = await box.run(['tools', ...box.config({ ecko: true })]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/config.json:1:2: ecko: unknown key. Did you mean "echo"\?/);
});
