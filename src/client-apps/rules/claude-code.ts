// Claude Code keeps its rules in settings files, apart from its servers.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { objectOf } from '../../core/json.js';
import { carryHooks, frontMatterOf, keepNamedByAgent, withheldFromAgent } from './hooks.js';
import { below, pathGlob } from './path-globs.js';
import { bindOwnTools, carryLists, permissionLists, UNDERSCORED } from './permission-lists.js';
import {
  committed,
  inHome,
  itemsOf,
  managed,
  onThisSystem,
  type Place,
  personal,
  placesIn,
  type RuleFile,
  textsOf,
  usersOwn,
} from './places.js';
import type { RulePlan } from './plan.js';

const HOOKS = { prefixOf: UNDERSCORED.prefixOf, read: ['Read'], edit: ['Edit', 'Write'], shell: ['Bash'] };

export function claudeCodeRules(plan: RulePlan): void {
  const home = process.env.CLAUDE_CONFIG_DIR || inHome('.claude');
  const system = onThisSystem('/etc/claude-code', '/Library/Application Support/ClaudeCode');
  const [state] = plan.read([usersOwn(plan.request.clientFile)]);
  const projects = plan.projects(Object.keys(objectOf(state?.content.value.projects)));
  const files = plan.read([
    usersOwn(join(home, 'settings.json')),
    managed(join(system, 'managed-settings.json')),
    managed(join(home, 'remote-settings.json')),
    ...placesIn(managed(join(system, 'managed-settings.d')), '.json'),
    ...projects.flatMap((project) => [
      committed(project, '.claude/settings.json'),
      personal(project, '.claude/settings.local.json'),
    ]),
  ]);
  const lists = permissionLists(files);
  carryLists(plan, lists, UNDERSCORED);
  bindOwnTools(plan, lists, globOf);
  for (const file of files) {
    carryHooks(plan, file, HOOKS);
    keepListedServers(plan, file);
    for (const key of ['denyRead', 'denyWrite'])
      plan.hide(textsOf(file.content.at(['sandbox', 'filesystem', key])).map(pathGlob), file);
  }
  const exclusive = managed(join(system, 'managed-mcp.json'));
  if (existsSync(exclusive.path)) plan.keepAll(exclusive, `${exclusive.path} decides which servers may run`);
  const agents = [usersOwn(join(home, 'agents')), ...projects.map((project) => committed(project, '.claude/agents'))];
  for (const agent of agents.flatMap((folder) => placesIn(folder, '.md'))) checkAgent(plan, agent);
}

/** Two slashes start an absolute path. One starts at the project, or at the folder of the settings. */
function globOf(pattern: string, { path, project }: RuleFile): string {
  if (pattern.startsWith('//')) return pathGlob(pattern.slice(1));
  return pattern.startsWith('/') ? below(project ?? dirname(path), pattern) : pathGlob(pattern);
}

/** These lists judge a server by its name, command or URL, none of which the client sees behind toolpier. */
function keepListedServers(plan: RulePlan, file: RuleFile): void {
  const { allowedMcpServers, deniedMcpServers } = file.content.value;
  const denied = itemsOf(deniedMcpServers).map((item) => objectOf(item).serverName);
  for (const server of plan.serversAt(file))
    if (allowedMcpServers !== undefined || denied.some((name) => name === undefined || name === server.nameInClient))
      plan.keep(server, `${file.path} decides which servers may run`);
}

function checkAgent(plan: RulePlan, agent: Place): void {
  const settings = frontMatterOf(plan, agent);
  keepNamedByAgent(plan, agent, settings);
  const withheld = /^disallowedTools:.*(\r?\n[ \t-].*)*/m.exec(settings)?.[0] ?? '';
  withheldFromAgent(plan, agent, {
    read: /\bRead\b/.test(withheld),
    edit: /\b(Edit|Write)\b/.test(withheld),
    shell: /\bBash\b/.test(withheld),
  });
}
