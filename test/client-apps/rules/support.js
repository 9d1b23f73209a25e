import { join } from 'node:path';
import { afterEach, vi } from 'vitest';
import { ConfigFile } from '../../../src/client-apps/files/config-file.js';
import { carryRules, withEdit } from '../../../src/client-apps/rules/index.js';

export const CLIENT_FILES = {
  'claude-code': '.claude.json',
  'claude-desktop': '.config/Claude/claude_desktop_config.json',
  codex: '.codex/config.toml',
  cursor: '.cursor/mcp.json',
  gemini: '.gemini/settings.json',
  opencode: '.config/opencode/opencode.json',
  vscode: '.config/Code/User/mcp.json',
  windsurf: '.codeium/windsurf/mcp_config.json',
  zed: '.config/zed/settings.json',
};

const OWN_FOLDERS = ['XDG_CONFIG_HOME', 'CLAUDE_CONFIG_DIR', 'CURSOR_CONFIG_DIR', 'OPENCODE_CONFIG'];

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

export const server = (name, more) => ({ nameInClient: name, nameInToolpier: name, entry: {}, ...more });

/** Writes `home` and `project` files, asks what the client's rules need, and gives the files as they would become. */
export function carried(
  box,
  client,
  { home = {}, project = {}, servers = [server('db')], config = {}, builtIns = false },
) {
  const inHome = (path) => join(box.path('../home'), path);
  for (const [path, content] of Object.entries(home)) box.write(`../home/${path}`, content);
  for (const [path, content] of Object.entries(project)) box.write(path, content);
  vi.stubEnv('HOME', inHome(''));
  for (const name of OWN_FOLDERS) vi.stubEnv(name, '');
  vi.spyOn(process, 'cwd').mockReturnValue(box.path('.'));
  const rules = carryRules({
    client,
    clientFile: inHome(CLIENT_FILES[client]),
    servers,
    wantsBuiltIns: builtIns,
    config: ConfigFile.of('config.json', JSON.stringify(config)),
  });
  const fileAt = (path) => rules.edits.filter((edit) => edit.path === path).reduce(withEdit, ConfigFile.read(path));
  const { profiles = {}, projects = {} } = rules.config.value;
  return {
    ...rules,
    inHome: (path = CLIENT_FILES[client]) => fileAt(inHome(path)),
    inProject: (path) => fileAt(box.path(path)),
    profiles,
    clientProfile: profiles[rules.profile],
    projectProfile: profiles[projects[box.path('.')]?.profile],
    reasons: Object.fromEntries([...rules.staying].map(([{ nameInClient }, reason]) => [nameInClient, reason])),
  };
}
