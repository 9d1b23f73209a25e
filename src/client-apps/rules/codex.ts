// Codex keeps approval modes in each server's entry, so they move into toolpier's. Its sandbox binds no server.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { type JsonObject, objectOf } from '../../core/json.js';
import { BUILT_INS, CHANGING, GIT_CHANGES, toolsForCommand } from './built-ins.js';
import { carryHooks } from './hooks.js';
import { UNDERSCORED } from './permission-lists.js';
import { committed, itemsOf, managed, type Place, placesIn, type RuleFile, textsOf, usersOwn } from './places.js';
import type { RulePlan } from './plan.js';
import type { MovingServer } from './types.js';

/** From the mode that never asks to the one that always does. */
const MODES = ['approve', 'auto', 'writes', 'prompt'];
const HOOKS = { prefixOf: UNDERSCORED.prefixOf, read: [], edit: ['apply_patch', 'Edit', 'Write'], shell: ['Bash'] };
const RULE_KEYS = ['default_tools_approval_mode', 'tools', 'enabled_tools', 'disabled_tools'];

const modeOf = (value: unknown): string => (typeof value === 'string' ? value : 'auto');
const rankOf = (mode: string): number => (MODES.includes(mode) ? MODES.indexOf(mode) : MODES.length);
const stricter = (one: string, other: string): string => (rankOf(other) > rankOf(one) ? other : one);

export function codexRules(plan: RulePlan): void {
  const own = usersOwn(plan.request.clientFile);
  const home = dirname(own.path);
  const [config] = plan.read([own]);
  const projects = plan.projects(Object.keys(objectOf(config?.content.value.projects)));
  const everywhere = (path: string): Place[] => [
    usersOwn(join(home, path)),
    managed(join('/etc/codex', path)),
    ...projects.map((project) => committed(project, join('.codex', path))),
  ];
  const layers = plan.read([own, ...everywhere('config.toml'), managed('/etc/codex/managed_config.toml')]);
  const profileNames = existsSync(home) ? readdirSync(home).filter((name) => name.endsWith('.config.toml')) : [];
  const optional = plan.read([
    ...profileNames.map((name) => usersOwn(join(home, name))),
    ...everywhere('agents').flatMap((folder) => placesIn(folder, '.toml')),
  ]);
  const asked = new Set<string>();
  const ask = (tools: readonly string[]): void => {
    if (plan.request.wantsBuiltIns) for (const tool of tools) asked.add(tool);
  };
  for (const file of [...layers, ...optional]) {
    const { value } = file.content;
    checkSettings(plan, file, value, layers.includes(file), ask);
    for (const [name, profile] of entriesOf(value.profiles))
      checkSettings(plan, file, objectOf(profile), name === value.profile, ask);
  }
  for (const file of [...layers, ...plan.read(everywhere('hooks.json'))]) carryHooks(plan, file, HOOKS);
  for (const place of everywhere('rules').flatMap((folder) => placesIn(folder, '.rules')))
    bindCommands(plan, place, ask);
  for (const file of plan.read([managed('/etc/codex/requirements.toml')])) {
    const { mcp_servers, permissions, rules } = file.content.value;
    if (mcp_servers !== undefined) plan.keepAll(file, `${file.path} decides which servers may run`);
    if (permissions ?? rules) plan.turnOffBuiltIns(file, `${file.path} limits files or commands`);
  }
  carryModes(plan, objectOf(config?.content.at(['mcp_servers', 'toolpier'])), asked);
}

/** Settings that hold only when they are chosen, as a profile's do, cannot deny. They make Codex ask. */
function checkSettings(
  plan: RulePlan,
  file: RuleFile,
  settings: JsonObject,
  isActive: boolean,
  ask: (tools: readonly string[]) => void,
): void {
  const { sandbox_mode: sandbox, default_permissions: permissions, approval_policy: policy } = settings;
  if (sandbox === 'read-only' || permissions === ':read-only') {
    if (isActive) plan.bindBuiltIns(CHANGING, 'deny', file);
    else ask(CHANGING);
  } else if (policy === 'untrusted') ask(CHANGING);
  // This sandbox keeps `.git` read-only.
  else if (sandbox === 'workspace-write' || permissions === ':workspace') ask(GIT_CHANGES);
  if (typeof permissions === 'string' && !permissions.startsWith(':'))
    plan.turnOffBuiltIns(file, `${file.path} limits paths with the permissions "${permissions}"`);

  for (const server of plan.serversAt(file)) {
    const entry = objectOf(objectOf(settings.mcp_servers)[server.nameInClient]);
    const isItsEntry = RULE_KEYS.every((key) => JSON.stringify(entry[key]) === JSON.stringify(server.entry[key]));
    const isOverride = entry.command === undefined && entry.url === undefined;
    if (isOverride && !isItsEntry && RULE_KEYS.some((key) => key in entry))
      plan.keep(server, `${file.path} gives it other rules`);
    else if (isOverride && entry.enabled === false && !isActive) plan.keep(server, `${file.path} turns it off`);
  }
}

/** A rule reads `prefix_rule(pattern = ["git", ["push", "pull"]], decision = "forbidden")`. */
function bindCommands(plan: RulePlan, place: Place, ask: (tools: readonly string[]) => void): void {
  const text = (plan.textOf(place) ?? '').replace(/^\s*#.*/gm, '');
  for (const rule of text.split('prefix_rule').slice(1)) {
    const decision = /decision\s*=\s*["'](forbidden|prompt)/.exec(rule)?.[1];
    if (!decision) continue;
    const tools = commandsOf(rule).flatMap((command) => toolsForCommand(`${command} *`));
    if (decision === 'forbidden') plan.bindBuiltIns(tools, 'deny', place);
    else ask(tools);
  }
}

/** The first two words of the commands that a rule is for. A pattern that is computed might be any git command. */
function commandsOf(rule: string): string[] {
  const written = /pattern\s*=\s*(\[(?:[^[\]]|\[[^[\]]*\])*\])/.exec(rule)?.[1] ?? '';
  try {
    const [programs, actions] = itemsOf(JSON.parse(written.replaceAll("'", '"').replace(/,\s*\]/g, ']')));
    return textsOf(programs).flatMap((program) =>
      actions === undefined ? [program] : textsOf(actions).map((action) => `${program} ${action}`),
    );
  } catch {
    return ['git'];
  }
}

/**
 * toolpier's default becomes the strictest of the servers', which also covers the tools that they gain later. Each
 * known tool that had another mode is given that one by name.
 */
function carryModes(plan: RulePlan, current: JsonObject, asked: ReadonlySet<string>): void {
  const { servers, wantsBuiltIns } = plan.request;
  const before = modeOf(current.default_tools_approval_mode);
  const common = servers.map(({ entry }) => modeOf(entry.default_tools_approval_mode)).reduce(stricter, before);
  const tools = new Map<string, JsonObject>();
  if (wantsBuiltIns && common !== before) for (const tool of BUILT_INS) tools.set(tool, { approval_mode: before });
  for (const tool of asked) tools.set(tool, { approval_mode: 'prompt' });
  for (const [tool, settings] of entriesOf(current.tools)) tools.set(tool, objectOf(settings));
  const moved = new Map<string, JsonObject>();
  for (const [tool, settings] of servers.flatMap((server) => settingsByTool(plan, server, common))) {
    const rival = moved.get(tool);
    if (!rival || rankOf(modeOf(settings.approval_mode)) > rankOf(modeOf(rival.approval_mode)))
      moved.set(tool, settings);
  }
  const all = Object.fromEntries([...tools, ...moved]);
  const isStricter = (settings: JsonObject): boolean => rankOf(modeOf(settings.approval_mode)) > rankOf(common);
  plan.keepDirect(Object.entries(all).flatMap(([tool, settings]) => (isStricter(settings) ? tool : [])));
  plan.keepDirect(textsOf(current.disabled_tools));
  for (const key of RULE_KEYS) if (current[key] !== undefined) plan.ownEntry[key] = current[key];
  if (Object.keys(all).length > 0) plan.ownEntry.tools = all;
  if (common !== before) {
    plan.ownEntry.default_tools_approval_mode = common;
    plan.account.add(`In Codex, a tool of toolpier's that has no approval mode of its own gets "${common}".`);
  }
  if (current.enabled_tools !== undefined)
    plan.keepAll(
      usersOwn(plan.request.clientFile),
      "toolpier's entry in Codex has enabled_tools, which lacks its tools",
    );
}

function settingsByTool(plan: RulePlan, server: MovingServer, common: string): [string, JsonObject][] {
  const place = usersOwn(plan.request.clientFile);
  const usual = modeOf(server.entry.default_tools_approval_mode);
  const named = objectOf(server.entry.tools);
  if (usual !== common && !server.tools) plan.leaveAllow({ server, place });
  for (const tools of textsOf(server.entry.disabled_tools)) plan.denyTwins({ server, tools, place });
  const tools = new Set([...(usual === common ? [] : (server.tools ?? [])), ...Object.keys(named)]);
  return [...tools].flatMap((tool) => {
    const settings = { approval_mode: usual, ...objectOf(named[tool]) };
    const verdict = rankOf(settings.approval_mode) < rankOf(common) ? 'allow' : 'ask';
    const names = plan.namesFor({ server, tools: tool, verdict, place }, { hasWildcards: false });
    return names.map((name): [string, JsonObject] => [name, settings]);
  });
}
