import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { CONFIG, configOf, imported, inHome, jsonInHome, replaced, said } from './move.js';

const db = { command: 'db-server' };
const CURSOR = '.cursor/mcp.json';
const GEMINI = '.gemini/settings.json';
const CLAUDE_SETTINGS = '.claude/settings.json';
const APPLICATION_DATA = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
const VS_CODE = `${APPLICATION_DATA}/Code/User/mcp.json`;
const codexEntry = (box) => parseToml(box.read('../home/.codex/config.toml')).mcp_servers.toolpier;

test('Codex waits for toolpier and for its slowest call, and hands on its variables', async ({ box }) => {
  box.write(CONFIG, { mcpServers: { db: { ...db, timeoutMs: 3_600_000, inheritEnv: ['B'], env: { A: '${A}' } } } });
  await said(box, ['connect', 'codex']);
  const env_vars = expect.arrayContaining(['A', 'B', 'SSH_AUTH_SOCK', 'HTTPS_PROXY', 'NODE_EXTRA_CA_CERTS']);
  expect(codexEntry(box)).toMatchObject({ required: true, tool_timeout_sec: 3600, env_vars });
});

test("a later import brings a connected client's entry up to date", async ({ box }) => {
  box.write(CONFIG, {});
  await said(box, ['connect', 'codex']);
  inHome(box, GEMINI, { mcpServers: { db: { ...db, args: ['$DB_NAME'] } } });
  await imported(box, 'gemini');
  expect(codexEntry(box).env_vars).toContain('DB_NAME');
});

test('Claude Desktop gets the values of proxy settings, but never a password', async ({ box }) => {
  const env = { HTTP_PROXY: 'http://127.0.0.1:9', HTTPS_PROXY: 'http://me:hush@127.0.0.1:9' };
  await said(box, ['connect', 'claude-desktop'], { env });
  const written = jsonInHome(box, `${APPLICATION_DATA}/Claude/claude_desktop_config.json`).mcpServers.toolpier.env;
  expect([written.HTTP_PROXY, written.HTTPS_PROXY]).toEqual([env.HTTP_PROXY, undefined]);
});

test("toolpier joins Gemini CLI's mcp.allowed, and undo takes only that out of a changed list", async ({ box }) => {
  inHome(box, GEMINI, { mcp: { allowed: ['db'] }, mcpServers: { db } });
  await imported(box, 'gemini');
  await replaced(box, 'gemini');
  const connected = jsonInHome(box, GEMINI);
  expect([connected.mcp.allowed, Object.keys(connected.mcpServers)]).toEqual([['db', 'toolpier'], ['toolpier']]);
  inHome(box, GEMINI, { ...connected, mcp: { allowed: ['db', 'toolpier', 'new'] } });
  await said(box, ['connect', 'gemini', '--undo']);
  expect(jsonInHome(box, GEMINI)).toEqual({ mcp: { allowed: ['db', 'new'] }, mcpServers: { db } });
});

test('no server is taken out of a client that would not start toolpier', async ({ box }) => {
  inHome(box, GEMINI, { mcp: { excluded: ['toolpier'] }, mcpServers: { db } });
  await imported(box, 'gemini');
  expect(await replaced(box, 'gemini')).toContain('Left in: db, since toolpier is switched off');
});

test('undo restores a file of rules byte for byte, after two connects', async ({ box }) => {
  const settings = '{\r\n  // mine\r\n  "permissions": { "deny": ["mcp__db__wipe"] }\r\n}';
  inHome(box, CLAUDE_SETTINGS, settings);
  inHome(box, '.claude.json', { mcpServers: { db } });
  await imported(box, 'claude-code');
  await replaced(box, 'claude-code');
  expect(jsonInHome(box, CLAUDE_SETTINGS).permissions.deny).toContain('mcp__toolpier__db_wipe');
  expect(await replaced(box, 'claude-code')).toContain('connected already');
  await said(box, ['connect', 'claude-code', '--undo']);
  expect(box.read(`../home/${CLAUDE_SETTINGS}`)).toBe(settings);
});

test("--replace and --undo cover each of a client's files", async ({ box }) => {
  const files = { [VS_CODE]: { servers: { one: db } }, '.copilot/mcp-config.json': { mcpServers: { two: db } } };
  const contents = () => Object.keys(files).map((path) => jsonInHome(box, path));
  for (const [path, content] of Object.entries(files)) inHome(box, path, content);
  await imported(box, 'vscode');
  await replaced(box, 'vscode');
  expect(contents().map((file) => Object.keys(file.servers ?? file.mcpServers))).toEqual([['toolpier'], ['toolpier']]);
  await said(box, ['connect', 'vscode', '--undo']);
  expect(contents()).toEqual(Object.values(files));
});

test("a client that confines a server does not get another client's free copy of it", async ({ box }) => {
  inHome(box, VS_CODE, { servers: { db: { ...db, sandboxEnabled: true } } });
  inHome(box, CURSOR, { mcpServers: { db } });
  await said(box, ['import', '--no-lazy']);
  await replaced(box, 'vscode');
  expect(jsonInHome(box, VS_CODE).servers.toolpier.args.slice(-2)).toEqual(['--profile', 'from-vscode']);
  expect(configOf(box).profiles['from-vscode'].deny).toEqual(['db_*']);
});

test("connecting again keeps the flags and keys that the user gave toolpier's entry", async ({ box }) => {
  const toolpier = { command: 'toolpier', args: ['--read-only'], env: { MINE: '1' }, disabledTools: ['git_push'] };
  inHome(box, CURSOR, { mcpServers: { toolpier } });
  await said(box, ['connect', 'cursor']);
  const args = [expect.stringMatching(/toolpier\.cjs$/), '--read-only'];
  expect(jsonInHome(box, CURSOR).mcpServers.toolpier).toMatchObject({ ...toolpier, command: expect.any(String), args });
});
