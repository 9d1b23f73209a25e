import { describe, expect } from 'vitest';
import { test } from '../../support/scratch.js';
import { CLIENT_FILES, carried, server } from './support.js';

const withOwnFile = (box, client, content, more) =>
  carried(box, client, { home: { [CLIENT_FILES[client]]: content }, ...more });

describe('Codex', () => {
  test("a tool's approval mode moves into toolpier's entry", ({ box }) => {
    const servers = [server('db', { entry: { tools: { wipe: { approval_mode: 'prompt' } } } })];
    expect(carried(box, 'codex', { servers }).ownEntry).toEqual({ tools: { db_wipe: { approval_mode: 'prompt' } } });
  });

  test("the strictest default becomes toolpier's, and other servers' tools keep theirs", ({ box }) => {
    const servers = [
      server('db', { entry: { default_tools_approval_mode: 'prompt' } }),
      server('wiki', { entry: { default_tools_approval_mode: 'approve' }, tools: ['read'] }),
    ];
    expect(carried(box, 'codex', { servers }).ownEntry).toEqual({
      default_tools_approval_mode: 'prompt',
      tools: { wiki_read: { approval_mode: 'approve' } },
    });
  });

  test('a later connect keeps the modes of servers that have moved', ({ box }) => {
    const file = '[mcp_servers.toolpier.tools.db_wipe]\napproval_mode = "prompt"\n';
    expect(withOwnFile(box, 'codex', file, { servers: [] }).ownEntry.tools).toEqual({
      db_wipe: { approval_mode: 'prompt' },
    });
  });

  test('a read-only sandbox denies the tools that change something', ({ box }) => {
    const { deny } = withOwnFile(box, 'codex', 'sandbox_mode = "read-only"\n', { builtIns: true }).clientProfile;
    expect(['write_file', 'git_commit', 'git_log'].map((tool) => deny.includes(tool))).toEqual([true, true, false]);
  });

  test('a forbidden command denies its tool', ({ box }) => {
    const home = {
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["git", ["push", "pull"]], decision = "forbidden")',
    };
    expect(carried(box, 'codex', { home, builtIns: true }).clientProfile.deny).toEqual(['git_push', 'git_pull']);
  });

  test('a profile with other rules for a server keeps it in the client', ({ box }) => {
    const home = { '.codex/safe.config.toml': '[mcp_servers.db]\ndisabled_tools = ["wipe"]\n' };
    expect(carried(box, 'codex', { home }).reasons.db).toContain('safe.config.toml');
  });
});

describe('Gemini CLI', () => {
  const movedRules = (rules) => rules.inHome('.gemini/policies/moved-to-toolpier.toml').value.rule;
  const withPolicy = (box, rule, more) =>
    carried(box, 'gemini', { home: { '.gemini/policies/a.toml': `[[rule]]\n${rule}` }, ...more });

  test("trust becomes an allow of that server's tools alone", ({ box }) => {
    const rules = carried(box, 'gemini', {
      servers: [server('db', { entry: { trust: true }, tools: ['a', 'b'] }), server('x')],
    });
    expect([rules.ownEntry, movedRules(rules)]).toMatchObject([
      {},
      [{ toolName: ['db_a', 'db_b'], decision: 'allow' }],
    ]);
  });

  test.for(['wipe', 'mcp_db_wipe', 'db__wipe'])('tools.exclude binds %s', (name, { box }) => {
    expect(withOwnFile(box, 'gemini', { tools: { exclude: [name] } }).profiles.default.deny).toEqual(['db_wipe']);
  });

  test('a policy keeps its priority and its conditions', ({ box }) => {
    const rules = withPolicy(
      box,
      'mcpName = "db"\ntoolName = "run"\nargsPattern = "DROP"\ndecision = "deny"\npriority = 7',
    );
    expect([movedRules(rules), rules.profiles]).toEqual([
      [{ mcpName: 'toolpier', toolName: ['db_run'], argsPattern: 'DROP', decision: 'deny', priority: 7 }],
      { default: { direct: ['db_run'] } },
    ]);
  });

  test('an ask for a whole server keeps it in the client', ({ box }) => {
    expect(withPolicy(box, 'mcpName = "db"\ndecision = "ask_user"\npriority = 7').reasons.db).toContain('ask rule');
  });

  test('a place in mcp.allowed does not approve all of toolpier', ({ box }) => {
    const [first] = movedRules(withOwnFile(box, 'gemini', { mcp: { allowed: ['db'] } }));
    expect(first).toMatchObject({ toolName: ['*'], decision: 'ask_user', priority: 101 });
  });

  test('an excluded command and an ignore file bind the built-in tools', ({ box }) => {
    const settings = { tools: { exclude: ['run_shell_command(git push)'] } };
    const rules = withOwnFile(box, 'gemini', settings, {
      project: { '.geminiignore': '# Keys\n/keys/\n' },
      builtIns: true,
    });
    expect([rules.clientProfile.deny, rules.projectProfile.hidePaths]).toEqual([['git_push'], [box.path('keys/')]]);
  });
});

describe('opencode', () => {
  test('the new rules keep the order of the old, and an exception is not denied in toolpier', ({ box }) => {
    const permission = { '*': 'ask', 'db_*': 'deny', db_read: 'allow' };
    const rules = withOwnFile(
      box,
      'opencode',
      { permission },
      { servers: [server('db', { tools: ['read', 'wipe'] })] },
    );
    expect(Object.entries(rules.inHome().value.permission).slice(3)).toEqual([
      ['toolpier_db_*', 'deny'],
      ['toolpier_db_read', 'allow'],
    ]);
    expect(rules.profiles.default.deny).toEqual(['db_wipe']);
  });

  test('an allow that a later rule overrode stays overridden', ({ box }) => {
    const rules = withOwnFile(box, 'opencode', { permission: { db_read: 'allow', '*': 'ask' } });
    expect(Object.entries(rules.inHome().value.permission).at(-1)).toEqual(['toolpier_db_*', 'ask']);
  });

  test('a server that only one agent has stays that way', ({ box }) => {
    const rules = withOwnFile(box, 'opencode', { tools: { 'db*': false }, agent: { dba: { tools: { 'db*': true } } } });
    const { tools, agent } = rules.inHome().value;
    expect([tools['toolpier_db_*'], agent.dba.tools['toolpier_db_*'], rules.profiles]).toEqual([
      false,
      true,
      { default: { direct: ['db_*'] } },
    ]);
  });

  test("opencode 2's list gains a rule", ({ box }) => {
    const rules = withOwnFile(box, 'opencode', { permissions: [{ action: 'db_wipe', resource: '*', effect: 'ask' }] });
    expect(rules.inHome().value.permissions[1]).toEqual({ action: 'toolpier_db_wipe', resource: '*', effect: 'ask' });
  });

  test('an ask in a committed file keeps the server in the client', ({ box }) => {
    const project = { 'opencode.json': { permission: { db_wipe: 'ask' } } };
    expect(carried(box, 'opencode', { project }).reasons.db).toContain('opencode.json');
  });

  test('its own rules, and those that it has by default, bind the built-in tools', ({ box }) => {
    const permission = { edit: 'ask', bash: { 'git push *': 'deny' } };
    const rules = withOwnFile(box, 'opencode', { permission }, { builtIns: true });
    expect(rules.clientProfile).toEqual({
      deny: ['git_push'],
      direct: expect.arrayContaining(['write_file']),
      hidePaths: ['**/*.env', '**/*.env.*'],
    });
    expect(rules.inHome().value).toMatchObject({
      permission: { toolpier_write_file: 'ask' },
      agent: { plan: { permission: { toolpier_write_file: 'deny' } } },
    });
  });
});
