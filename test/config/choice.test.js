import { expect } from 'vitest';
import { errorOf, loadSettings, setEnv, test } from './support.js';

const SERVER = { name: 'a', url: 'http://127.0.0.1:1/mcp', enabled: true };

const USER_CONFIG = '../home/user-config.json';

test('with no config, the workspace is the root and echo is on', ({ config }) => {
  expect(loadSettings({})).toMatchObject({ file: undefined, echo: true, roots: [{ path: '${workspaceFolder}' }] });
  expect(config.warnings()).toBe('');
});

test('the user config is read when no other is named', ({ box, config: _ }) => {
  box.write(USER_CONFIG, {});
  expect(loadSettings({})).toMatchObject({ file: box.path(USER_CONFIG), echo: false, roots: [] });
});

test('--config beats TOOLPIER_CONFIG, which beats the user config', ({ box, config: _ }) => {
  box.write(USER_CONFIG, {});
  setEnv({ TOOLPIER_CONFIG: box.write('variable.json', {}) });
  expect(loadSettings({}).file).toBe(box.path('variable.json'));
  box.write('flag.json', {});
  expect(loadSettings({ file: 'flag.json' }).file).toBe(box.path('flag.json'));
});

test('a --config that does not exist is refused', ({ config }) => {
  expect(errorOf(() => loadSettings({ file: config.folder }))).toMatch(/etc: there is no such file/);
});

test('an empty --config is refused', ({ config: _ }) => {
  expect(errorOf(() => loadSettings({ file: '' }))).toMatch(/--config is empty/);
});

test('--root replaces the roots, and starts at the working folder', ({ box, config }) => {
  const { file } = config.read({ roots: ['a'] });
  expect(loadSettings({ file, roots: ['b', '~'] }).roots.map((root) => root.path)).toEqual([box.path('b'), box.home]);
});

test('an empty --root is refused', ({ config: _ }) => {
  expect(errorOf(() => loadSettings({ roots: [''] }))).toMatch(/--root is empty/);
});

test('only serve --http looks in the working folder', ({ box, config: _ }) => {
  const file = box.write('mcp-config.json', { servers: [SERVER] });
  box.write('config.json', { commands: { sh: {} } });
  expect(loadSettings({})).toMatchObject({ file: undefined, servers: [], commands: [] });
  expect(loadSettings({ lookForRestConfig: true })).toMatchObject({ file, ownFiles: [file], echo: true, roots: [] });
});

test('with two configs, serve --http needs --config to choose', ({ box, config: _ }) => {
  const file = box.write('mcp-config.json', { servers: [SERVER] });
  box.write(USER_CONFIG, {});
  expect(errorOf(() => loadSettings({ lookForRestConfig: true }))).toMatch(/two configs.*--config/);
  expect(loadSettings({ lookForRestConfig: true, file }).servers).toHaveLength(1);
});

test('an mcp-config.json that was only found names no program or root, and reads no variable', ({ box, config }) => {
  setEnv({ PRIVATE: 'not-for-them' });
  box.write('mcp-config.json', {
    roots: ['/'],
    commands: { sh: {} },
    mcpServers: { x: { command: 'sh' } },
    servers: [{ ...SERVER, auth: { 'X-Key': '${PRIVATE}' } }],
  });
  const { roots, commands, servers } = loadSettings({ lookForRestConfig: true });
  expect([roots, commands]).toEqual([[], []]);
  expect(servers.map(({ transport }) => transport.headers)).toEqual([{ 'X-Key': '${PRIVATE}' }]);
  expect(config.warnings()).toMatch(/mcpServers: unknown key, ignored. It belongs in toolpier's own config/);
});

test('a named file is told apart by its keys', ({ config }) => {
  expect(config.read({ servers: [SERVER] }, 'other.json').servers[0].transport.type).toBe('http-or-rest');
  expect(config.read({ mcpServers: { a: { command: 'x' } } }, 'mcp-config.json').servers[0].transport.type).toBe(
    'stdio',
  );
});

test('an empty file is told apart by its name', ({ config }) => {
  expect([config.read({}, 'mcp-config.json').echo, config.read({}).echo]).toEqual([true, false]);
});

test('with no config, the variables of mcp-config.json apply', ({ config: _ }) => {
  setEnv({ MCP_SERVERS: JSON.stringify([SERVER]), MCP_PORT: '4000' });
  expect(loadSettings({})).toMatchObject({ roots: [], echo: true, servers: [{ name: 'a' }], http: { port: 4000 } });
});

test('the variables of mcp-config.json do not reach any other config', ({ config }) => {
  setEnv({ MCP_SERVERS: JSON.stringify([SERVER]), MCP_PORT: '4000' });
  expect(config.read({})).toMatchObject({ servers: [], http: { port: 3333 } });
});
