// A config of each client, as people have them. Each has the same `memory` server, and one of its own.

const memory = '"command": "npx", "args": ["-y", "server-memory"]';

export const SAMPLES = {
  'claude-code': {
    file: '.claude.json',
    text: `{"numStartups":41,"mcpServers":{"memory":{"type":"stdio",${memory},"env":{}}},"projects":{"/code/app":{"allowedTools":[],"mcpServers":{"sentry":{"type":"http","url":"https://sentry.example/mcp","headers":{"Authorization":"Bearer \${SENTRY:-none}"}}}}}}`,
    ofProject: {
      sentry: { type: 'http', url: 'https://sentry.example/mcp', headers: { Authorization: 'Bearer ${SENTRY:-none}' } },
    },
  },
  'claude-desktop': {
    file: `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Claude/claude_desktop_config.json`,
    text: `\ufeff{\r\n  "globalShortcut": "",\r\n  "mcpServers": {\r\n    "db": { "command": "db-mcp", "args": ["\${literal}"], "env": { "PASSWORD": "$ECRET" } },\r\n    "memory": { ${memory} }\r\n  }\r\n}\r\n`,
    own: { db: { command: 'db-mcp', args: ['$${literal}'], env: { PASSWORD: '$$ECRET' } } },
  },
  cursor: {
    file: '.cursor/mcp.json',
    text: `{\n\t"mcpServers": {\n\t\t"mem": { ${memory} }, // the same, by another name\n\t\t"figma": { "url": "https://figma.example/mcp", "headers": { "X-Key": "\${env:FIGMA}" } }\n\t}\n}`,
    own: { figma: { url: 'https://figma.example/mcp', headers: { 'X-Key': '${env:FIGMA}' } } },
  },
  vscode: {
    file: `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Code/User/mcp.json`,
    text: `// Servers\n{\n    "inputs": [{ "id": "key", "type": "promptString" }],\n    "servers": {\n        "memory": { "type": "stdio", ${memory} },\n        "ask": { "command": "ask", "env": { "KEY": "\${input:key}" } },\n    },\n}\n`,
    own: { ask: { command: 'ask', env: { KEY: '${input:key}' } } },
  },
  codex: {
    file: '.codex/config.toml',
    text: `model = "any" # mine\n\n[mcp_servers.memory]\ncommand = "npx"\nargs = [\n  "-y",\n  "server-memory",\n]\n\n[mcp_servers.memory.env]\n\n# The tracker\n[mcp_servers."my tracker"]\nurl = "https://tracker.example/mcp"\nbearer_token_env_var = "TRACKER"\ntool_timeout_sec = 90\ndisabled_tools = ["drop"]\n\n# Keep this\n[profiles.fast]\nmodel = "small"\n`,
    own: {
      'my tracker': {
        type: 'http',
        url: 'https://tracker.example/mcp',
        headers: { Authorization: 'Bearer ${TRACKER}' },
        timeoutMs: 90_000,
        excludeTools: ['drop'],
      },
    },
  },
  gemini: {
    file: '.gemini/settings.json',
    text: `{\n  "theme": "dark",\n  "mcp": { "excluded": ["maps"] },\n  "mcpServers": {\n    "memory": { ${memory}, "trust": true },\n    "maps": { "httpUrl": "https://maps.example/mcp?key=$MAPS_KEY", "timeout": 5000 }\n  }\n}\n`,
    own: { maps: { type: 'http', url: 'https://maps.example/mcp?key=${MAPS_KEY}', timeoutMs: 5000, enabled: false } },
  },
  windsurf: {
    file: '.codeium/windsurf/mcp_config.json',
    text: `{ "mcpServers": { "memory": { ${memory} }, "db": { "serverUrl": "https://db.example/sse" } } }\n`,
    own: { 'db-windsurf': { url: 'https://db.example/sse' } },
  },
  zed: {
    file: '.config/zed/settings.json',
    text: `// Zed\n{\n  "ui_font_size": 16, /* big */\n  "context_servers": {\n    "extension": { "settings": {} },\n    "old": { "command": { "path": "old-mcp", "args": ["a"], "env": null } },\n    "memory": { "source": "custom", ${memory} } // last\n  }\n}\n`,
    own: { old: { command: 'old-mcp', args: ['a'] } },
  },
  opencode: {
    file: '.config/opencode/opencode.jsonc',
    text: `{\n  "mcp": {\n    "memory": { "type": "local", "command": ["npx", "-y", "server-memory"] },\n    "pier": { "type": "local", "command": ["npx", "-y", "toolpier@latest"] },\n    "jira": { "type": "local", "command": ["jira-mcp"], "environment": { "TOKEN": "{env:JIRA}" } }\n  }\n}\n`,
    own: { jira: { command: 'jira-mcp', env: { TOKEN: '${JIRA:-}' } } },
  },
};
