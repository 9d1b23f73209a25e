import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { BUILT_INS } from '../../../src/client-apps/rules/built-ins.js';
import { test } from '../../support/scratch.js';
import { CLIENT_FILES, carried, server } from './support.js';

const inZed = (box, agent, more) => carried(box, 'zed', { home: { [CLIENT_FILES.zed]: { agent } }, ...more });

test('every git and file tool is known to the rules', () => {
  const reference = readFileSync(new URL('../../../docs/sources/tools.md', import.meta.url), 'utf8');
  const tools = [...reference.matchAll(/^#+ (git_\w+|\w*(?:file|director)\w*)$/gm)].map(([, name]) => name);
  expect(BUILT_INS.toSorted()).toEqual(tools.toSorted());
});

test("Zed's permissions and profiles gain the new names", ({ box }) => {
  const { agent } = inZed(box, {
    tool_permissions: { tools: { 'mcp:db:wipe': { default: 'confirm' } } },
    profiles: { ask: { context_servers: { db: { tools: { read: true, wipe: false } } } } },
  }).inHome().value;
  expect([agent.tool_permissions.tools['mcp:toolpier:db_wipe'], agent.profiles.ask.context_servers.toolpier]).toEqual([
    { default: 'confirm' },
    { tools: { db_read: true, db_wipe: false } },
  ]);
});

test("Zed's private files and denied commands bind the built-in tools", ({ box }) => {
  const tools = { terminal: { always_deny: [{ pattern: '^git\\s+push' }] } };
  expect(inZed(box, { tool_permissions: { tools } }, { builtIns: true }).clientProfile).toEqual({
    deny: ['git_push'],
    hidePaths: expect.arrayContaining(['**/.env*']),
  });
});

test("Cursor's allowlist names each tool of a server that was allowed whole", ({ box }) => {
  const file = '.cursor/permissions.json';
  const rules = carried(box, 'cursor', {
    home: { [file]: { mcpAllowlist: ['db:*'] } },
    servers: [server('db', { tools: ['a'] })],
  });
  expect(rules.inHome(file).value.mcpAllowlist).toEqual(['db:*', 'toolpier:db_a']);
});

test("Cursor's denied tool and ignored file are bound in toolpier", ({ box }) => {
  const home = { '.cursor/cli-config.json': { permissions: { deny: ['Mcp(db:wipe)'] } } };
  const rules = carried(box, 'cursor', { home, project: { '.cursorignore': '*.pem\r\n' }, builtIns: true });
  expect([rules.profiles.default.deny, rules.projectProfile.hidePaths[0]]).toEqual([['db_wipe'], '**/*.pem']);
});

test.for([
  ['cursor', '.cursor/hooks.json', 'beforeMCPExecution'],
  ['windsurf', '.codeium/windsurf/hooks.json', 'pre_mcp_tool_use'],
])('a hook of %s on MCP calls keeps the server in the client', ([client, file, event], { box }) => {
  expect(
    carried(box, client, { home: { [file]: { hooks: { [event]: [{ command: 'guard' }] } } } }).reasons.db,
  ).toContain('a hook');
});

test('a tool that VS Code always asks for is always asked for under its new name', ({ box }) => {
  const [file, key] = ['.config/Code/User/settings.json', 'chat.tools.eligibleForAutoApproval'];
  const rules = carried(box, 'vscode', { home: { [file]: { [key]: { 'db/wipe': false } } } });
  expect(rules.inHome(file).value[key]).toEqual({ 'db/wipe': false, 'toolpier/db_wipe': false, db_wipe: false });
});

test.for(['claude-desktop', 'cursor', 'vscode', 'windsurf'])(
  '%s says that its own switches cannot be read',
  (client, { box }) => {
    expect(carried(box, client, {}).account).toEqual([expect.stringContaining('cannot be read')]);
  },
);

test('a pattern that hidePaths cannot hold turns the built-in tools off', ({ box }) => {
  const home = { [CLIENT_FILES.zed]: { private_files: ['**/+(a|b).key'] } };
  expect(carried(box, 'zed', { home, builtIns: true }).builtInsOff).toContain('+(a|b).key');
});
