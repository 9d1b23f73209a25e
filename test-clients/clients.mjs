// How a user of each client sets it up, and asks it something. Each has:
// - `db`, a slow server for all projects, which inherits DB_REGION, and whose tool `wipe` is denied;
// - `docs`, another slow one, which cannot be lazy;
// - `local`, a server of one project.
// `offline` points the client at the scripted model, and turns off whatever else it would fetch.

const claudeCode = {
  id: 'claude-code',
  deniesPaths: true,
  offline: (model) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: 'unused',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    ENABLE_TOOL_SEARCH: 'false',
    // On a busy machine, its first turn would otherwise begin before any server has started.
    MCP_CONNECTION_NONBLOCKING: 'false',
  }),
  files: ['../home/.claude.json', '../home/.claude/settings.json'],
  async setUp(user, { db, docs, local }) {
    user.box.write('../home/.claude/settings.json', {
      permissions: { allow: ['mcp__db', 'mcp__docs', 'mcp__local'], deny: ['mcp__db__wipe', 'Read(./.env)'] },
    });
    await user.run('claude', 'mcp', 'add', '--scope', 'user', 'db', '--', ...db);
    await user.run('claude', 'mcp', 'add', '--scope', 'user', 'docs', '--', ...docs);
    await user.run('claude', 'mcp', 'add', 'local', '--', ...local);
  },
  ask: ['claude', '--print', 'Go on.', '--allowedTools', 'mcp__toolpier'],
};

const codex = {
  id: 'codex',
  offline: () => ({ MODEL_KEY: 'unused' }),
  files: ['../home/.codex/config.toml', '.codex/config.toml'],
  async setUp(user, { db, docs, local }) {
    const { box } = user;
    const config = '../home/.codex/config.toml';
    const append = (...lines) => box.write(config, `${box.read(config)}${lines.join('\n')}\n`);
    box.write(config, '');
    append('model = "scripted"', 'model_provider = "scripted"', 'check_for_update_on_startup = false');
    append('[analytics]', 'enabled = false');
    append('[model_providers.scripted]', 'name = "scripted"', `base_url = "${user.modelUrl}/v1"`);
    append('env_key = "MODEL_KEY"', 'wire_api = "responses"');
    append(`[projects."${box.dir}"]`, 'trust_level = "trusted"');
    const approved = ['required = true', 'default_tools_approval_mode = "approve"'];
    await user.run('codex', 'mcp', 'add', 'db', '--', ...db);
    await user.run('codex', 'mcp', 'add', 'docs', '--', ...docs);
    const withKeys = (text, name, keys) => text.replace(`[mcp_servers.${name}]`, ['$&', ...keys].join('\n'));
    const dbKeys = [...approved, 'disabled_tools = ["wipe"]', 'env_vars = ["DB_REGION"]'];
    box.write(config, withKeys(withKeys(box.read(config), 'db', dbKeys), 'docs', approved));
    // Codex has no command that adds a server to a project.
    const launch = [`command = "${local[0]}"`, `args = ${JSON.stringify(local.slice(1))}`];
    box.write('.codex/config.toml', ['[mcp_servers.local]', ...launch, ...approved, ''].join('\n'));
  },
  ask: ['codex', 'exec', '--config', 'mcp_servers.toolpier.default_tools_approval_mode=approve', 'Go on.'],
};

const geminiCli = {
  id: 'gemini',
  offline: (model) => ({
    GOOGLE_GEMINI_BASE_URL: model,
    GEMINI_API_KEY: 'unused',
    GEMINI_TELEMETRY_ENABLED: 'false',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  }),
  files: ['../home/.gemini/settings.json', '.gemini/settings.json'],
  async setUp(user, { db, docs, local }) {
    user.box.write('../home/.gemini/settings.json', {
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    });
    await user.run('gemini', 'mcp', 'add', '--scope', 'user', 'db', ...db, '--exclude-tools', 'wipe');
    await user.run('gemini', 'mcp', 'add', '--scope', 'user', 'docs', ...docs);
    await user.run('gemini', 'mcp', 'add', '--scope', 'project', 'local', ...local);
  },
  ask: ['gemini', '--model', 'gemini-2.5-flash', '--yolo', '--prompt', 'Go on.'],
};

const opencode = {
  id: 'opencode',
  deniesPaths: true,
  offline: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
  }),
  files: ['../home/.config/opencode/opencode.json', 'opencode.json'],
  async setUp(user, { db, docs, local }) {
    const options = { baseURL: `${user.modelUrl}/v1`, apiKey: 'unused' };
    user.box.write('../home/.config/opencode/opencode.json', {
      model: 'scripted/model',
      provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { model: { tool_call: true } } } },
      share: 'disabled',
      permission: { db_wipe: 'deny', read: { '*': 'allow', '*.env': 'deny' } },
    });
    await user.run('opencode', 'mcp', 'add', 'db', '--', ...db);
    await user.run('opencode', 'mcp', 'add', 'docs', '--', ...docs);
    const $schema = 'https://opencode.ai/config.json';
    user.box.write('opencode.json', { $schema, mcp: { local: { type: 'local', command: local } } });
  },
  ask: ['opencode', 'run', 'Go on.'],
};

export const CLIENTS = [claudeCode, codex, geminiCli, opencode];
