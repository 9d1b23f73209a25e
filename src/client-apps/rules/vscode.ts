// VS Code asks before an MCP tool runs. Its settings say which tools must always be asked for.

import { dirname, join } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { objectOf } from '../../core/json.js';
import { EDITING, toolsForCommand, toolsForCommandRegex } from './built-ins.js';
import { frontMatterOf, keepNamedByAgent } from './hooks.js';
import { committed, placesIn, type RuleFile, usersOwn } from './places.js';
import type { RulePlan, ToolRule } from './plan.js';

const ELIGIBLE = 'chat.tools.eligibleForAutoApproval';

export function vscodeRules(plan: RulePlan): void {
  const home = dirname(plan.request.clientFile);
  const inProjects = (path: string) => plan.projects().map((project) => committed(project, path));
  for (const file of plan.read([usersOwn(join(home, 'settings.json')), ...inProjects('.vscode/settings.json')])) {
    carryAlwaysAsked(plan, file);
    if (refusedIn(file, 'chat.tools.edits.autoApprove').length > 0) plan.bindBuiltIns(EDITING, 'ask', file);
    for (const command of refusedIn(file, 'chat.tools.terminal.autoApprove')) {
      const regex = /^\/(.*)\/\w*$/.exec(command)?.[1];
      plan.bindBuiltIns(regex ? toolsForCommandRegex(regex) : toolsForCommand(`${command} *`), 'ask', file);
    }
  }
  const folders = [
    usersOwn(join(home, 'prompts')),
    ...['agents', 'chatmodes', 'prompts'].flatMap((name) => inProjects(`.github/${name}`)),
  ];
  for (const agent of folders.flatMap((folder) => placesIn(folder, '.md')))
    keepNamedByAgent(plan, agent, frontMatterOf(plan, agent));
  for (const toolSets of folders.flatMap((folder) => placesIn(folder, '.toolsets.jsonc')))
    keepNamedByAgent(plan, toolSets, plan.textOf(toolSets) ?? '');
  plan.sayUnread('VS Code');
}

function refusedIn(file: RuleFile, setting: string): string[] {
  const isRefused = (value: unknown): boolean => value === false || objectOf(value).approve === false;
  return entriesOf(file.content.value[setting]).flatMap(([key, value]) => (isRefused(value) ? [key] : []));
}

/** A key names a tool with its server, as in `db/wipe`, or without. The new rule is written both ways. */
function carryAlwaysAsked(plan: RulePlan, file: RuleFile): void {
  for (const key of refusedIn(file, ELIGIBLE)) {
    if (key.startsWith('toolpier/')) plan.keepDirect([key.slice('toolpier/'.length)]);
    if (/^(\w+\/)?(runInTerminal|terminal)$/.test(key)) plan.bindBuiltIns(toolsForCommand('*'), 'ask', file);
    if (/^(\w+\/)?(editFiles|createFile)$/.test(key)) plan.bindBuiltIns(EDITING, 'ask', file);
    for (const server of plan.serversAt(file)) {
      const tools = key.startsWith(`${server.nameInClient}/`) ? key.slice(server.nameInClient.length + 1) : key;
      const isCarried =
        tools.startsWith(plan.names.prefixOf(server)) && refusedIn(file, ELIGIBLE).includes(`toolpier/${key}`);
      const isOfOther = tools === key && server.tools?.includes(key) === false;
      if (tools.includes('/') || isCarried || isOfOther) continue;
      const rule: ToolRule = { server, tools, verdict: 'ask', place: file };
      if (file.owner !== 'user') plan.askInToolpier(rule);
      else
        for (const name of plan.namesFor(rule, { hasWildcards: false }))
          for (const spelling of [`toolpier/${name}`, name]) plan.set(file, [ELIGIBLE, spelling], false);
    }
  }
}
