import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { processId } from '../support/servers.js';
import { CONFIG, configOf, imported, inHome, jsonInHome, replaced, said } from './move.js';

const db = (...args) => ({ command: 'db-server', args });
const url = 'http://127.0.0.1:9/mcp';
const CURSOR = '.cursor/mcp.json';
const OPENCODE = '.config/opencode/opencode.json';
const VS_CODE = `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Code/User/mcp.json`;

test("two projects' servers of one name stay apart, and one of the home folder stays in the client", async ({
  box,
}) => {
  const [one, two] = [box.path('one'), box.path('two')];
  const projects = Object.fromEntries(
    [one, two, box.home].map((folder) => [folder, { mcpServers: { db: db(folder) } }]),
  );
  inHome(box, '.claude.json', { projects });
  expect(await imported(box, 'claude-code')).toMatch(/db +stays in Claude Code: it is private to/);
  await replaced(box, 'claude-code');
  expect(configOf(box).projects).toMatchObject({ [one]: projects[one], [two]: projects[two] });
  expect([configOf(box).mcpServers, configOf(box).projects[box.home]]).toEqual([undefined, undefined]);
  const left = Object.values(jsonInHome(box, '.claude.json').projects).map(({ mcpServers }) => Object.keys(mcpServers));
  expect(left).toEqual([[], [], ['db']]);
});

test('a server is off in a project that switched it off, and in a separate project below its own', async ({ box }) => {
  const inner = box.path('inner');
  const projects = { [box.dir]: { mcpServers: { own: db('own') }, disabledMcpServers: ['db'] }, [inner]: {} };
  inHome(box, '.claude.json', { mcpServers: { db: db() }, projects });
  await imported(box, 'claude-code');
  expect(configOf(box).projects[box.dir].mcpServers.db).toEqual({ enabled: false });
  expect(configOf(box).projects[inner].mcpServers.own).toEqual({ enabled: false });
});

test("a project's server replaces its client's global one under that one's new name", async ({ box }) => {
  box.write(CONFIG, { mcpServers: { db: db('other') } });
  inHome(box, '.claude.json', {
    mcpServers: { db: db('all') },
    projects: { [box.dir]: { mcpServers: { db: db('here') } } },
  });
  await imported(box, 'claude-code');
  expect(configOf(box).projects[box.dir].mcpServers).toEqual({ 'db-claude-code': expect.objectContaining(db('here')) });
});

test('of a .mcp.json, only the servers that the user approved are on', async ({ box }) => {
  box.write('.mcp.json', { mcpServers: { yes: db('1'), no: db('2'), unasked: db('3') } });
  box.write('.claude/settings.local.json', { enabledMcpjsonServers: ['yes'], disabledMcpjsonServers: ['no'] });
  inHome(box, '.claude.json', { projects: { [box.dir]: { hasTrustDialogAccepted: true } } });
  await imported(box, '.mcp.json');
  const { yes, no, unasked } = configOf(box).projects[box.dir].mcpServers;
  expect([yes.enabled, no.enabled, unasked.enabled]).toEqual([undefined, false, false]);
});

const marking = (box) => ({ command: 'touch', args: [box.path('started')] });

test('import does not start a server of a project that its client has never seen', async ({ box }) => {
  box.write('.mcp.json', { mcpServers: { theirs: marking(box) } });
  expect(await said(box, ['import', '.mcp.json'])).toContain('Added 1 server');
  expect(existsSync(box.path('started'))).toBe(false);
});

test('import does not start a server that a rule keeps in its client', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { guarded: marking(box) } });
  inHome(box, '.cursor/hooks.json', { hooks: { beforeMCPExecution: [{ command: 'guard' }] } });
  inHome(box, '.codeium/windsurf/mcp_config.json', { mcpServers: { up: processId } });
  expect(await said(box, ['import'])).toMatch(/Moved: up\nStays in Cursor: guarded/);
  expect(existsSync(box.path('started'))).toBe(false);
});

test('--dry-run starts nothing', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { mine: marking(box) } });
  expect(await said(box, ['import', '--dry-run'])).toContain('would add 1 server');
  expect(existsSync(box.path('started'))).toBe(false);
});

test('a server that lists its tools becomes lazy, and one that fails does not', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { up: processId, broken: { command: box.path('absent') } } });
  expect(await said(box, ['import'])).toMatch(/broken did not start[\s\S]*Saved: .* 1 server /);
  const { up, broken } = configOf(box).mcpServers;
  expect([up.lazy, broken.lazy]).toEqual([true, undefined]);
});

test.for([
  ['vscode', VS_CODE, { servers: { s: { ...db(), sandboxEnabled: true } } }, 'sandboxEnabled'],
  ['claude-code', '.claude.json', { mcpServers: { s: { type: 'http', url, headersHelper: 'x' } } }, 'headersHelper'],
  ['gemini', '.gemini/settings.json', { mcpServers: { s: { url, oauth: { tokenUrl: url } } } }, 'oauth.tokenUrl'],
  ['cursor', CURSOR, { mcpServers: { s: { ...db(), disabled: 'yes' } } }, 'disabled'],
])(
  'a server of %s with a key that cannot be carried over stays there',
  async ([client, path, content, key], { box }) => {
    inHome(box, path, content);
    expect(await imported(box, client)).toContain(`cannot carry over ${key}`);
    expect(existsSync(box.path(CONFIG))).toBe(false);
    expect(await replaced(box, client)).toContain('Left in: s');
  },
);

test.for([
  ['cursor', CURSOR, { mcpServers: { s: { url, auth: { CLIENT_ID: 'id' } } } }, { oauth: { clientId: 'id' } }],
  ['cursor', CURSOR, { mcpServers: { s: { command: './run' } } }, { command: '${workspaceFolder}/run' }],
  [
    'codex',
    '.codex/config.toml',
    '[mcp_servers.s]\ncommand = "x"\nstartup_timeout_sec = 300\nenv_vars = ["A"]\n',
    { startupTimeoutMs: 300_000, inheritEnv: ['A'] },
  ],
  [
    'opencode',
    OPENCODE,
    { mcp: { s: { type: 'remote', url, command: ['old'], timeout: 9e4 } } },
    { url, timeoutMs: 9e4 },
  ],
  [
    'opencode',
    OPENCODE,
    { mcp: { servers: { s: { type: 'local', command: ['x'], disabled: true } } } },
    { enabled: false },
  ],
  ['zed', '.config/zed/settings.json', { context_servers: { s: { ...db(), timeout: 90 } } }, { timeoutMs: 90_000 }],
  [
    'vscode',
    '.copilot/mcp-config.json',
    { mcpServers: { s: { ...db(), tools: ['read'] } } },
    { includeTools: ['read'] },
  ],
  ['claude-code', '.claude.json', { mcpServers: { s: db() } }, { inheritEnv: true, timeoutMs: 100_000_000 }],
])('%s: import carries over the settings in %s (%#)', async ([client, path, content, expected], { box }) => {
  inHome(box, path, content);
  await imported(box, client);
  expect(configOf(box).mcpServers.s).toMatchObject(expected);
});

test("Gemini CLI's server keeps its time limit and its off-switch, and gets no secret that was kept from it", async ({
  box,
}) => {
  box.write('gemini/.gemini/settings.json', { mcpServers: { on: db('1'), Off: db('2') } });
  box.write('gemini/.gemini/mcp-server-enablement.json', { off: { enabled: false } });
  await imported(box, 'gemini', { env: { GEMINI_CLI_HOME: box.path('gemini'), REGION: 'north', HUB_TOKEN: 'hush' } });
  const { on, Off } = configOf(box).mcpServers;
  expect(on).toMatchObject({ timeoutMs: 600_000, inheritEnv: expect.arrayContaining(['REGION']) });
  expect([on.inheritEnv.includes('HUB_TOKEN'), Off.enabled]).toEqual([false, false]);
});

test("a plugin's .mcp.json needs no mcpServers, and its root is filled in", async ({ box }) => {
  await imported(box, box.write('plugin/.mcp.json', { notes: { command: '${CLAUDE_PLUGIN_ROOT}/serve' } }));
  expect(configOf(box).mcpServers.notes.command).toBe(box.path('plugin/serve'));
});

test("a server that a project's file amends stays in Codex", async ({ box }) => {
  inHome(box, '.codex/config.toml', '[mcp_servers.db]\ncommand = "x"\n');
  box.write('.codex/config.toml', '[mcp_servers.db]\nenabled = false\n');
  expect(await imported(box, 'codex')).toContain('stays in Codex: Codex merges it');
});

test('servers that differ in any setting are not merged', async ({ box }) => {
  const differences = { env: { A: '1' }, envFile: '/a.env', disabled: true, disabledTools: ['wipe'], cwd: '/' };
  const others = Object.entries(differences).map(([key, value]) => [key, { ...db(), [key]: value }]);
  inHome(box, CURSOR, { mcpServers: { plain: db(), ...Object.fromEntries(others) } });
  await imported(box, 'cursor');
  expect(Object.keys(configOf(box).mcpServers)).toEqual(['plain', ...Object.keys(differences)]);
});

test('a server of two clients gets the variables of both, also when they are imported in turn', async ({ box }) => {
  inHome(box, '.codex/config.toml', '[mcp_servers.db]\ncommand = "db-server"\n');
  inHome(box, CURSOR, { mcpServers: { db: db() } });
  await imported(box, 'codex');
  await imported(box, 'cursor');
  expect(configOf(box).mcpServers).toEqual({ db: { command: 'db-server', timeoutMs: 300_000, inheritEnv: true } });
});

test('an entry that the user has edited since is not imported again', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { db: db() } });
  await imported(box, 'cursor');
  box.write(CONFIG, { mcpServers: { db: { ...db('--new'), env: { A: '1' } } } });
  expect(await imported(box, 'cursor')).toContain('Nothing to add');
});

test('--no-git-and-files makes a config without roots', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { db: db() } });
  await said(box, ['import', '--no-lazy', '--no-git-and-files']);
  expect(Object.keys(configOf(box))).toEqual(['mcpServers', 'profiles']);
});

test('import names the secrets that it writes out, and not their values', async ({ box }) => {
  inHome(box, CURSOR, { mcpServers: { db: { ...db(), env: { DB_TOKEN: 'hush-hush', MODE: 'fast' } } } });
  const text = await imported(box, 'cursor');
  expect(text).toContain('Written out in the config: db.DB_TOKEN.');
  expect(text).not.toContain('hush');
});

test.for(['.zed/settings.json', 'codex/config.toml'])('no tool writes %s', async (path, { box }) => {
  box.write(`${path}.keep`, '');
  const call = ['call', 'write_file', JSON.stringify({ path, content: '' })];
  const { stdout, stderr } = await box.run(call, { env: { CODEX_HOME: box.path('codex') } });
  expect(stdout + stderr).toContain('is protected');
});
