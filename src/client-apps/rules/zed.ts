// Zed's tool permissions decide what is asked for, and its agent profiles decide which tools there are.

import { entriesOf } from '../../config/values.js';
import { type JsonObject, objectOf } from '../../core/json.js';
import { BUILT_INS, EDITING, LISTING, SEARCHING, toolsForCommand, toolsForCommandRegex } from './built-ins.js';
import { pathGlob } from './path-globs.js';
import { committed, itemsOf, type RuleFile, textsOf, usersOwn } from './places.js';
import type { RulePlan, Verdict } from './plan.js';

const PERMISSIONS = ['agent', 'tool_permissions', 'tools'];
const OWN_PREFIX = 'mcp:toolpier:';
const EXACT = { hasWildcards: false };

/** Zed's agent reads none of these, unless `private_files` says otherwise. */
const PRIVATE_FILES = ['**/.env*', '**/*.pem', '**/*.key', '**/*.cert', '**/*.crt', '**/secrets.yml'];

/** toolpier's tools that do what each of Zed's does. */
const COUNTERPARTS = new Map<string, string[]>([
  ['read_file', BUILT_INS],
  ['edit_file', EDITING],
  ['write_file', EDITING],
  ['delete_path', ['delete_file']],
  ['move_path', ['move_file']],
  ['copy_path', ['copy_file']],
  ['create_directory', ['create_directory']],
  ['grep', SEARCHING],
  ['list_directory', LISTING],
  ['terminal', toolsForCommand('*')],
]);

const verdictOf = (mode: unknown): Verdict => (mode === 'deny' || mode === 'allow' ? mode : 'ask');

export function zedRules(plan: RulePlan): void {
  const own = usersOwn(plan.request.clientFile);
  const [settings] = plan.read([own]);
  if (settings?.content.value.private_files === undefined) plan.hide(PRIVATE_FILES, own);
  for (const file of plan.read([own, ...plan.projects().map((project) => committed(project, '.zed/settings.json'))]))
    for (const key of ['private_files', 'file_scan_exclusions'])
      plan.hide(
        textsOf(file.content.value[key])
          .filter((glob) => glob !== '...')
          .map(pathGlob),
        file,
      );
  if (!settings) return;
  for (const [tool, rules] of entriesOf(settings.content.at(PERMISSIONS))) {
    carryPermission(plan, settings, tool, objectOf(rules));
    bindOwnTool(plan, settings, tool, objectOf(rules));
  }
  for (const [name] of entriesOf(settings.content.at(['agent', 'profiles']))) carryProfile(plan, settings, name);
}

function carryPermission(plan: RulePlan, file: RuleFile, key: string, rules: JsonObject): void {
  if (key.startsWith(OWN_PREFIX) && verdictOf(rules.default) !== 'allow')
    plan.keepDirect([key.slice(OWN_PREFIX.length)]);
  for (const server of plan.request.servers) {
    const prefix = `mcp:${server.nameInClient}:`;
    if (!key.startsWith(prefix)) continue;
    const rule = { server, tools: key.slice(prefix.length), verdict: verdictOf(rules.default), place: file };
    if (rule.verdict === 'deny') plan.denyInToolpier(rule);
    for (const name of plan.namesFor(rule, EXACT)) plan.set(file, [...PERMISSIONS, `mcp:toolpier:${name}`], rules);
  }
}

/** A regular expression over paths cannot become a glob, so it binds the whole tool. */
function bindOwnTool(plan: RulePlan, file: RuleFile, tool: string, rules: JsonObject): void {
  const counterparts = COUNTERPARTS.get(tool) ?? [];
  const bind = (tools: string[], verdict: Verdict): void => {
    if (verdict === 'deny') plan.bindBuiltIns(tools, verdict, file);
    const deniesByDefault = file.content.at(['agent', 'tool_permissions', 'default']) === 'deny';
    if (verdict !== 'ask' || deniesByDefault || !plan.request.wantsBuiltIns) return;
    plan.keepDirect(tools);
    for (const keys of tools.map((name) => [...PERMISSIONS, `mcp:toolpier:${name}`]))
      if (file.content.at(keys) === undefined) plan.set(file, keys, { default: 'confirm' });
  };
  if (rules.default !== undefined) bind(counterparts, verdictOf(rules.default));
  for (const [key, verdict] of [
    ['always_deny', 'deny'],
    ['always_confirm', 'ask'],
  ] as const)
    for (const { pattern } of itemsOf(rules[key]).map(objectOf))
      bind(tool === 'terminal' ? toolsForCommandRegex(String(pattern)) : counterparts, verdict);
}

function carryProfile(plan: RulePlan, file: RuleFile, name: string): void {
  const profile = objectOf(file.content.at(['agent', 'profiles', name]));
  const switchOf = (tool: string): string[] => [
    'agent',
    'profiles',
    name,
    'context_servers',
    'toolpier',
    'tools',
    tool,
  ];
  for (const server of plan.request.servers) {
    const { tools: switches } = objectOf(objectOf(profile.context_servers)[server.nameInClient]);
    for (const [tools, isOn] of entriesOf(switches))
      for (const tool of plan.namesFor({ server, tools, verdict: isOn ? 'allow' : 'deny', place: file }, EXACT))
        plan.set(file, switchOf(tool), isOn);
  }
  const ownSwitches = entriesOf(objectOf(objectOf(profile.context_servers).toolpier).tools);
  plan.keepDirect(ownSwitches.flatMap(([tool, isOn]) => (isOn ? [] : tool)));
  // A profile of the user's own has only the tools that it turns on. Zed's "write" has all but those turned off.
  const hasAllServers = profile.enable_all_context_servers ?? name === 'write';
  if (!hasAllServers || !plan.request.wantsBuiltIns) return;
  const switches = objectOf(profile.tools);
  const isOff = (tool: string): boolean =>
    switches[tool] === false || (name !== 'write' && tool !== 'write_file' && switches[tool] !== true);
  const withheld = [...COUNTERPARTS].flatMap(([tool, counterparts]) => (isOff(tool) ? counterparts : []));
  plan.keepDirect(withheld);
  for (const tool of withheld) if (file.content.at(switchOf(tool)) === undefined) plan.set(file, switchOf(tool), false);
}
