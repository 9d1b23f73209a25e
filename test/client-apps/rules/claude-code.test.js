import { expect } from 'vitest';
import { test } from '../../support/scratch.js';
import { carried, server } from './support.js';

const SETTINGS = '.claude/settings.json';
const withPermissions = (box, permissions, more) =>
  carried(box, 'claude-code', { home: { [SETTINGS]: { permissions } }, ...more });
const permissionsOf = (rules) => rules.inHome(SETTINGS).value.permissions;
const withHook = (box, matcher, more) =>
  carried(box, 'claude-code', {
    home: { [SETTINGS]: { hooks: { PreToolUse: [{ matcher, hooks: [{ type: 'command', command: 'guard' }] }] } } },
    ...more,
  });

test('each list gains the new name and keeps the old', ({ box }) => {
  const rules = withPermissions(box, { deny: ['mcp__db__wipe'], ask: ['mcp__db__set*'], allow: ['mcp__db'] });
  expect(permissionsOf(rules)).toEqual({
    deny: ['mcp__db__wipe', 'mcp__toolpier__db_wipe'],
    ask: ['mcp__db__set*', 'mcp__toolpier__db_set*'],
    allow: ['mcp__db', 'mcp__toolpier__db_*'],
  });
});

test('a denied tool is denied in toolpier too, for a client that has no profile yet', ({ box }) => {
  const rules = withPermissions(box, { deny: ['mcp__db__wipe'] });
  expect([rules.profile, rules.profiles]).toEqual([undefined, { default: { deny: ['db_wipe'] } }]);
});

test('rules that were carried over are not carried again', ({ box }) => {
  const first = withPermissions(box, { deny: ['mcp__db__wipe'], allow: ['mcp__db'] });
  const second = withPermissions(box, permissionsOf(first), { config: first.config.value });
  expect([second.edits, second.reasons, second.config.value]).toEqual([[], {}, first.config.value]);
});

test('a rule follows a server that was renamed, and a name that was made portable', ({ box }) => {
  const servers = [server('my.db', { nameInToolpier: 'my.db-claude-code' })];
  const rules = withPermissions(box, { ask: ['mcp__my_db__wipe'] }, { servers });
  expect(permissionsOf(rules).ask).toContain('mcp__toolpier__my_db-claude-code_wipe');
});

test('a pattern also names the tools whose ends toolpier shortens', ({ box }) => {
  const servers = [server('db', { tools: [`${'long_'.repeat(10)}delete`] })];
  const { ask } = permissionsOf(withPermissions(box, { ask: ['mcp__db__*_delete'] }, { servers }));
  expect(ask.at(-1)).toMatch(/^mcp__toolpier__db_(long_){7}l_[0-9a-f]{6}$/);
});

test.for([
  ['a server whose name starts alike', [server('db', { tools: ['read'] }), server('db_admin')], 'db', 'db_read'],
  ['the built-in tools', [server('git', { tools: ['grep', 'push'] })], 'git', 'git_grep'],
])('an allow does not widen to %s', ([, servers, name, allowed], { box }) => {
  const rules = withPermissions(box, { allow: [`mcp__${name}`] }, { servers, builtIns: true });
  expect(permissionsOf(rules).allow).toEqual([`mcp__${name}`, `mcp__toolpier__${allowed}`]);
});

test('an allow that Claude Code ignores gains no effect', ({ box }) => {
  expect(withPermissions(box, { allow: ['mcp__*__read', '*'] }).edits).toEqual([]);
});

test("a deny that would cover another server's tools keeps its own server in the client", ({ box }) => {
  const rules = withPermissions(box, { deny: ['mcp__db'] }, { servers: [server('db'), server('db_admin')] });
  expect([rules.reasons, rules.edits]).toEqual([{ db: expect.stringContaining('"db_admin"') }, []]);
});

test('a server that an allow of all of toolpier would free stays, and is withheld in toolpier', ({ box }) => {
  const config = { mcpServers: { db: { command: 'db' } } };
  const rules = withPermissions(box, { allow: ['mcp__toolpier'] }, { config });
  expect([rules.reasons.db, rules.clientProfile]).toEqual([
    expect.stringContaining('all of toolpier'),
    { deny: ['db_*'] },
  ]);
});

test('a deny binds the same server under the name that it has for another client', ({ box }) => {
  const config = { mcpServers: { db: { command: 'db' }, 'db-cursor': { command: 'db', timeoutMs: 5 } } };
  expect(withPermissions(box, { deny: ['mcp__db__wipe'] }, { config }).clientProfile.deny).toContain('db-cursor_wipe');
});

test("a committed file is not edited, and its rules go to the project's profile", ({ box }) => {
  const project = { [SETTINGS]: { permissions: { deny: ['mcp__db__wipe'], ask: ['mcp__db__set'] } } };
  const rules = carried(box, 'claude-code', { project });
  expect([rules.edits, rules.projectProfile]).toEqual([[], { deny: ['db_wipe'], ask: ['db_set'] }]);
});

test("a project's local settings are rewritten", ({ box }) => {
  const local = '.claude/settings.local.json';
  const rules = carried(box, 'claude-code', { project: { [local]: { permissions: { allow: ['mcp__db__read'] } } } });
  expect(rules.inProject(local).value.permissions.allow).toContain('mcp__toolpier__db_read');
});

test('rules on paths, editing and commands bind the built-in tools', ({ box }) => {
  const permissions = { deny: ['Read(./.env)', 'Read(//etc/keys/**)', 'Bash(git push:*)'], ask: ['Edit'] };
  expect(withPermissions(box, permissions, { builtIns: true }).clientProfile).toEqual({
    hidePaths: ['**/.env', '/etc/keys/**'],
    deny: ['git_push'],
    ask: expect.arrayContaining(['write_file', 'delete_file', 'git_apply']),
  });
});

test("the client's profile keeps the default's rules, and an ask opens nothing", ({ box }) => {
  const config = { profiles: { default: { allow: ['git_log'] } } };
  const rules = withPermissions(box, { ask: ['Bash(git push *)'] }, { builtIns: true, config });
  expect(rules.clientProfile).toEqual({ allow: ['git_log'], deny: ['git_push'] });
});

test('a deny of all reading turns the built-in tools off', ({ box }) => {
  const rules = withPermissions(box, { deny: ['Read'] }, { builtIns: true });
  expect([rules.builtInsOff, rules.clientProfile.deny]).toEqual([
    expect.stringContaining('denies reading'),
    expect.arrayContaining(['read_text_file', 'git_show', 'write_file']),
  ]);
});

test.for(['mcp__db__wipe', 'mcp__db__.*', 'Bash|mcp__db__wipe', 'mcp__.*__wipe'])(
  'a hook that matches %s keeps the server in the client',
  (matcher, { box }) => {
    expect(withHook(box, matcher).reasons.db).toContain('a hook');
  },
);

test.for(['mcp__.*', 'Edit|Write', 'mcp__other__.*', ''])(
  'a hook that matches "%s" lets it move',
  (matcher, { box }) => {
    expect(withHook(box, matcher).reasons).toEqual({});
  },
);

test("a hook that guards edits denies toolpier's", ({ box }) => {
  expect(withHook(box, 'Edit|Write', { builtIns: true }).clientProfile.deny).toContain('edit_file');
});

test("a subagent's tool list keeps only the server that it names", ({ box }) => {
  const home = { '.claude/agents/a.md': '---\ndescription: Uses wiki.\ndisallowedTools: mcp__db__wipe\n---\n' };
  const { reasons } = carried(box, 'claude-code', { home, servers: [server('db'), server('wiki')] });
  expect(reasons).toEqual({ db: expect.stringContaining('a.md') });
});

test('settings that cannot be read keep every server, and the built-in tools off', ({ box }) => {
  const rules = carried(box, 'claude-code', { home: { [SETTINGS]: '{"permissions": ' }, builtIns: true });
  expect([rules.reasons.db, rules.builtInsOff]).toEqual(Array(2).fill(expect.stringContaining('cannot be read')));
});
