import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect } from 'vitest';
import { test } from '../../support/scratch.js';
import { listing } from '../../support/servers.js';

const SETTINGS = '../home/.claude/settings.json';
const db = listing('read', 'wipe');

async function run(box, ...args) {
  const { status, stdout, stderr } = await box.run(args);
  expect(status, stderr).toBe(0);
  return stdout;
}

function installClaudeCode(box, settings) {
  box.write('../home/.claude.json', { mcpServers: { db } });
  box.write(SETTINGS, settings);
}

const serversOfClaudeCode = (box) => parse(box.read('../home/.claude.json')).mcpServers;

/** Calls a tool with the profile that Claude Code starts toolpier with. */
function callAsClaudeCode(box, ...call) {
  const { args } = serversOfClaudeCode(box).toolpier;
  return box.run(['call', ...call, ...args.slice(1)]);
}

test('a denied tool cannot be called between import and connect', async ({ box }) => {
  installClaudeCode(box, { permissions: { deny: ['mcp__db__wipe'] } });
  await run(box, 'import');
  await run(box, 'call', 'db_read');
  expect((await box.run(['call', 'db_wipe'])).status).not.toBe(0);
});

test('connect without --replace writes the rules, and --undo takes them out', async ({ box }) => {
  const text = '{\n  // Mine.\n  "permissions": { "ask": ["mcp__db__wipe"] }\n}\n';
  installClaudeCode(box, text);
  await run(box, 'import');
  await run(box, 'connect', 'claude-code');
  expect(parse(box.read(SETTINGS)).permissions.ask).toEqual(['mcp__db__wipe', 'mcp__toolpier__db_wipe']);
  await run(box, 'connect', 'claude-code', '--undo');
  expect(box.read(SETTINGS)).toBe(text);
});

test('an import into a connected client writes the rules at once', async ({ box }) => {
  installClaudeCode(box, { permissions: { ask: ['mcp__db__wipe'] } });
  await run(box, 'connect', 'claude-code');
  await run(box, 'import');
  expect(parse(box.read(SETTINGS)).permissions.ask).toContain('mcp__toolpier__db_wipe');
});

test('a file that the client may not read cannot be read through toolpier', async ({ box }) => {
  installClaudeCode(box, { permissions: { deny: ['Read(./.env)'] } });
  box.write('.env', 'hidden');
  box.write('notes', 'shown');
  await run(box, 'import', '--git-and-files');
  await run(box, 'connect', 'claude-code', '--replace');
  const read = async (path) => (await callAsClaudeCode(box, 'read_text_file', JSON.stringify({ path }))).status;
  expect([await read('notes'), await read('.env')]).toEqual([0, 1]);
});

test('a server that a hook guards stays in the client, and the account says why', async ({ box }) => {
  installClaudeCode(box, { hooks: { PreToolUse: [{ matcher: 'mcp__db__wipe', hooks: [] }] } });
  expect(await run(box, 'import')).toContain('a hook in');
  await run(box, 'connect', 'claude-code', '--replace');
  expect(serversOfClaudeCode(box)).toHaveProperty('db');
});

test("Codex's approval modes outlast a second connect", async ({ box }) => {
  const file = '../home/.codex/config.toml';
  const start = `command = ${JSON.stringify(db.command)}\nargs = ${JSON.stringify(db.args)}`;
  box.write(file, `[mcp_servers.db]\n${start}\n[mcp_servers.db.tools.wipe]\napproval_mode = "prompt"\n`);
  await run(box, 'import');
  await run(box, 'connect', 'codex', '--replace');
  await run(box, 'connect', 'codex', '--replace');
  const { db: left, toolpier } = parseToml(box.read(file)).mcp_servers;
  expect([left, toolpier.tools]).toEqual([undefined, { db_wipe: { approval_mode: 'prompt' } }]);
});

test('a denied tool stays denied where toolpier has the server with other settings', async ({ box }) => {
  installClaudeCode(box, { permissions: { deny: ['mcp__db__wipe'] } });
  box.write('../home/.config/toolpier/config.json', { mcpServers: { data: { ...db, env: { SIGNED: 'x' } } } });
  await run(box, 'connect', 'claude-code');
  const statusOf = async (tool) => (await callAsClaudeCode(box, tool)).status;
  expect([await statusOf('data_read'), (await statusOf('data_wipe')) === 0]).toEqual([0, false]);
});
