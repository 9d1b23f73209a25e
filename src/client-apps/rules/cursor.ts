// Cursor has an allowlist for its editor, permissions for its command line, hooks and an ignore file.

import { join } from 'node:path';
import { carryHooks, guardedByHook } from './hooks.js';
import { hideIgnored, pathGlob } from './path-globs.js';
import { bindOwnTools, carryLists, type ListDialect, permissionLists, type RuleList } from './permission-lists.js';
import { committed, inHome, inXdg, itemsOf, managed, onThisSystem, type RuleFile, usersOwn } from './places.js';
import type { RulePlan } from './plan.js';

const ALLOWLIST: ListDialect = {
  patternOf: (rule) => rule.trim(),
  prefixOf: (server) => `${server}:`,
  ruleFor: (name) => `toolpier:${name}`,
  hasWildcards: false,
};

const PERMISSIONS: ListDialect = {
  ...ALLOWLIST,
  patternOf: (rule) => /^Mcp\((.*)\)$/.exec(rule.trim())?.[1]?.replace(/^[^:]*$/, '$&:*'),
  ruleFor: (name) => `Mcp(toolpier:${name})`,
};

const HOOKS = { prefixOf: () => 'MCP:', read: ['Read'], edit: ['Write', 'Delete'], shell: ['Shell'] };

export function cursorRules(plan: RulePlan): void {
  const projects = plan.projects();
  const inProjects = (path: string) => projects.map((project) => committed(project, path));
  const commandLine = [process.env.CURSOR_CONFIG_DIR || inHome('.cursor'), inXdg('cursor')];
  const lists = permissionLists(
    plan.read([
      ...commandLine.map((folder) => usersOwn(join(folder, 'cli-config.json'))),
      ...inProjects('.cursor/cli.json'),
    ]),
  );
  carryLists(plan, lists, PERMISSIONS);
  bindOwnTools(plan, lists, pathGlob);

  const allowlists = plan
    .read([usersOwn(inHome('.cursor/permissions.json')), ...inProjects('.cursor/permissions.json')])
    .map((file): RuleList => ({ file, keys: ['mcpAllowlist'], verdict: 'allow' }));
  carryLists(plan, allowlists, ALLOWLIST);

  const system = managed(join(onThisSystem('/etc/cursor', '/Library/Application Support/Cursor'), 'hooks.json'));
  for (const file of plan.read([usersOwn(inHome('.cursor/hooks.json')), system, ...inProjects('.cursor/hooks.json')]))
    checkHooks(plan, file);
  for (const place of inProjects('.cursorignore')) hideIgnored(plan, place);
  plan.sayUnread('Cursor');
}

function checkHooks(plan: RulePlan, file: RuleFile): void {
  const has = (event: string): boolean => itemsOf(file.content.at(['hooks', event])).length > 0;
  if (has('beforeMCPExecution')) plan.keepAll(file, `a hook in ${file.path} judges its calls by their present names`);
  guardedByHook(plan, file, { read: has('beforeReadFile'), edit: false, shell: has('beforeShellExecution') });
  carryHooks(plan, file, HOOKS);
}
