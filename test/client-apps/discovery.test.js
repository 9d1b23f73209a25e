import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';
import { CONFIG, configOf, imported, inHome, jsonInHome, replaced, said } from './move.js';
import { carried, server } from './rules/support.js';

const mcpServers = { db: listing('read', 'wipe') };

test('import writes auto and says what that means, but a client that searches keeps the whole list', async ({
  box,
}) => {
  inHome(box, '.cursor/mcp.json', { mcpServers });
  inHome(box, '.claude.json', { mcpServers });
  expect(await said(box, ['import', '--no-lazy'])).toContain('"always allow" for call_tool covers every tool');
  expect(configOf(box).profiles).toEqual({ default: { discovery: 'auto' }, 'from-claude-code': { discovery: 'list' } });
  expect(await replaced(box, 'claude-code')).not.toContain('call_tool');
  expect(jsonInHome(box, '.claude.json').mcpServers.toolpier.args).toContain('from-claude-code');
  expect(await said(box, ['import', '--no-lazy'])).toContain('Nothing to add');
});

test('import writes no discovery for a client that searches', async ({ box }) => {
  inHome(box, '.claude.json', { mcpServers });
  await imported(box, 'claude-code');
  expect(configOf(box).profiles).toBeUndefined();
});

test.for([{ mcpServers: { old: listing('one') } }, { profiles: { default: { discovery: 'list' } } }])(
  'import leaves the discovery of a config that is in use, or that has chosen (%#)',
  async (config, { box }) => {
    inHome(box, '.cursor/mcp.json', { mcpServers });
    box.write(CONFIG, config);
    await imported(box, 'cursor');
    expect(configOf(box).profiles).toEqual(config.profiles);
  },
);

test('a tool that the client asks for cannot be reached past that rule when search is turned on later', async ({
  box,
}) => {
  inHome(box, '.claude.json', { mcpServers });
  inHome(box, '.claude/settings.json', { permissions: { ask: ['mcp__db__wipe'] } });
  await imported(box, 'claude-code');
  await replaced(box, 'claude-code');
  const config = configOf(box);
  config.profiles.default.discovery = 'search';
  box.write(CONFIG, config);
  const client = await overStdio(box, jsonInHome(box, '.claude.json').mcpServers.toolpier.args.slice(1));
  expect(await client.ok('call_tool', { name: 'db_read' })).toBe('read');
  expect(await client.fails('call_tool', { name: 'db_wipe' })).toContain('"direct"');
  expect(await client.names()).toContain('db_wipe');
});

const claude = (settings) => ({ '.claude/settings.json': settings });
const codex = (entry) => ({ '.codex/config.toml': `[mcp_servers.toolpier]\n${entry}` });
const zed = (agent) => ({ '.config/zed/settings.json': { private_files: [], agent } });

test.for([
  ['claude-code', claude({ permissions: { deny: ['mcp__toolpier__db_wipe'], ask: ['mcp__toolpier'] } })],
  ['claude-code', claude({ hooks: { PreToolUse: [{ matcher: 'mcp__.*wipe', hooks: [] }] } })],
  ['codex', codex('tools.db_wipe.approval_mode = "prompt"\ntools.db_read.approval_mode = "approve"')],
  ['codex', codex('disabled_tools = ["db_wipe"]')],
  ['gemini', { '.gemini/settings.json': { tools: { confirmationRequired: ['mcp_toolpier_db_wipe'] } } }],
  ['gemini', { '.gemini/settings.json': { mcpServers: { toolpier: { excludeTools: ['db_wipe'] } } } }],
  ['opencode', { '.config/opencode/opencode.json': { agent: { safe: { permission: { db_wipe: 'deny' } } } } }],
  ['vscode', { '.config/Code/User/settings.json': { 'chat.tools.eligibleForAutoApproval': { 'db/wipe': false } } }],
  ['zed', zed({ profiles: { safe: { context_servers: { db: { tools: { wipe: false } } } } } })],
  ['zed', zed({ tool_permissions: { tools: { 'mcp:toolpier:db_wipe': { default: 'confirm' } } } })],
])('a rule that only %s holds makes its tool direct (%#)', ([client, home], { box }) => {
  const rules = carried(box, client, { home, servers: [server('db', { tools: ['read', 'wipe'] })] });
  expect(rules.profiles).toEqual({ default: { direct: ['db_wipe'] } });
});
