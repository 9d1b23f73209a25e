import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { isJsonObject } from '../../core/json.js';
import { isWithin } from '../../system/paths/real-path.js';
import type { ConfigFile } from '../files/config-file.js';
import { claudeStateFile, inClaudeFolder } from '../places.js';
import {
  type Dialect,
  hasAddress,
  listAt,
  NO_TIME_LIMIT_MS,
  positive,
  type ServerPlace,
  type Switches,
  USUAL_STARTUP_MS,
} from './dialect.js';

const SHORTEST_TIMEOUT_MS = 1000;
const MANAGED_SETTINGS =
  process.platform === 'darwin'
    ? '/Library/Application Support/ClaudeCode/managed-settings.json'
    : '/etc/claude-code/managed-settings.json';

export const claudeCode: Dialect = {
  syntax: () => 'braces',

  sections(file, project) {
    // A plugin's servers belong to no project, and need no "mcpServers" around them.
    if (!file.value.mcpServers && Object.values(file.value).some(hasAddress)) return [{ keys: [], project: undefined }];
    const isPlugin = existsSync(join(dirname(file.path), '.claude-plugin')) && isWithin(file.path, inClaudeFolder(''));
    return [
      { keys: ['mcpServers'], project: isPlugin ? undefined : project },
      ...projectsOf(file).map((folder) => ({ keys: ['projects', folder, 'mcpServers'], project: folder })),
    ];
  },

  pluginFiles: (read) =>
    entriesOf(read(inClaudeFolder('plugins/installed_plugins.json')).value.plugins)
      .flatMap(([, installs]) => installs)
      .flatMap((install) => (isJsonObject(install) ? [join(String(install.installPath), '.mcp.json')] : [])),

  knownProjects: projectsOf,

  particulars(entry) {
    const timeoutMs = entry.takeDuration('timeout') ?? 0;
    entry.ignore('alwaysLoad');
    return { timeoutMs: timeoutMs >= SHORTEST_TIMEOUT_MS ? timeoutMs : undefined };
  },

  defaults(place) {
    // A file of unknown origin is read in this dialect too, and nothing is known of the client that used it.
    if (!/^\.(claude|mcp)\.json$/.test(basename(place.file.path))) return {};
    const setting = (name: string): number | undefined =>
      positive(
        settingsOf(place)
          .findLast((file) => file.at(['env', name]))
          ?.at(['env', name]) ?? process.env[name],
      );
    return {
      inheritEnv: true,
      timeoutMs: setting('MCP_TOOL_TIMEOUT') ?? NO_TIME_LIMIT_MS,
      startupTimeoutMs: setting('MCP_TIMEOUT') ?? USUAL_STARTUP_MS,
    };
  },

  switches(place) {
    const { name, file, project, read } = place;
    const isShared = basename(file.path) === '.mcp.json';
    const state = isShared ? read(claudeStateFile()) : file;
    const isOffIn = (folder: string): boolean => listAt(state, 'projects', folder, 'disabledMcpServers').includes(name);
    const policy = policyOn(place);
    if (project === undefined) return { offIn: projectsOf(state).filter(isOffIn), ...policy };
    if (isOffIn(project)) return { offBecause: 'it is in disabledMcpServers' };
    if (isShared) return { ...approvalOf(place, project, state), ...policy };
    return { offIn: projectsOf(state).filter((folder) => isOwnProjectBelow(folder, project)), ...policy };
  },
};

function projectsOf(file: ConfigFile): string[] {
  return entriesOf(file.value.projects).map(([folder]) => folder);
}

/** A project of toolpier's covers the folders below it. One of Claude Code's covers only its repository. */
function isOwnProjectBelow(folder: string, project: string): boolean {
  if (folder === project || !isWithin(folder, project)) return false;
  return existsSync(join(folder, '.git')) || !existsSync(join(project, '.git'));
}

/** The later files win. */
function settingsOf({ project, read }: ServerPlace): ConfigFile[] {
  const ofProject = project
    ? ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name))
    : [];
  return [inClaudeFolder('settings.json'), ...ofProject, MANAGED_SETTINGS].map(read);
}

/** Claude Code asks before it starts a server of a project's `.mcp.json`, and keeps the answers. */
function approvalOf(place: ServerPlace, project: string, state: ConfigFile): Switches {
  const record = state.at(['projects', project]);
  const recordsIn = (files: ConfigFile[]) => [record, ...files.map(({ value }) => value)].filter(isJsonObject);
  const names = (list: unknown): boolean => Array.isArray(list) && list.includes(place.name);
  if (recordsIn(settingsOf(place)).some((answers) => names(answers.disabledMcpjsonServers)))
    return { offBecause: 'you rejected it in Claude Code' };
  // A repository's own settings cannot approve its servers before the user has trusted the folder.
  const isTrusted = isJsonObject(record) && record.hasTrustDialogAccepted !== false;
  const approving = recordsIn(settingsOf(isTrusted ? place : { ...place, project: undefined }));
  if (approving.some((answers) => answers.enableAllProjectMcpServers === true || names(answers.enabledMcpjsonServers)))
    return {};
  return record === undefined ? { isUnvetted: true } : { offBecause: 'you never approved it in Claude Code' };
}

/** These lists judge a server by its name, command or URL, none of which Claude Code sees behind toolpier. */
function policyOn(place: ServerPlace): Switches {
  const settings = settingsOf(place);
  const nameOf = (rule: unknown): unknown => (isJsonObject(rule) ? rule.serverName : undefined);
  const denied = settings.flatMap((file) => listAt(file, 'deniedMcpServers')).map(nameOf);
  if (denied.includes(place.name)) return { offBecause: 'it is in deniedMcpServers' };
  if (denied.includes(undefined)) return { obstacle: 'deniedMcpServers judges servers by their command or URL' };
  if (settings.every(({ value }) => value.allowedMcpServers === undefined)) return {};
  const allowed = settings.flatMap((file) => listAt(file, 'allowedMcpServers')).map(nameOf);
  const allowsBoth = allowed.includes(place.name) && allowed.includes('toolpier') && !allowed.includes(undefined);
  return allowsBoth ? {} : { obstacle: 'allowedMcpServers does not name both it and toolpier' };
}
