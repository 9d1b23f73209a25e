// Windsurf has hooks and ignore files. Under its newer name, Devin, it has permission lists too.

import { join } from 'node:path';
import { carryHooks, guardedByHook } from './hooks.js';
import { hideIgnored, pathGlob } from './path-globs.js';
import { bindOwnTools, carryLists, permissionLists, UNDERSCORED } from './permission-lists.js';
import { committed, inHome, inXdg, itemsOf, managed, onThisSystem, personal, textsOf, usersOwn } from './places.js';
import type { RulePlan } from './plan.js';

const HOOKS = { prefixOf: UNDERSCORED.prefixOf, read: ['read'], edit: ['edit', 'write'], shell: ['exec'] };

export function windsurfRules(plan: RulePlan): void {
  const projects = plan.projects();
  const inProjects = (path: string) => projects.map((project) => committed(project, path));
  const files = plan.read([
    usersOwn(inXdg('devin/config.json')),
    ...inProjects('.devin/config.json'),
    ...projects.map((project) => personal(project, '.devin/config.local.json')),
  ]);
  const lists = permissionLists(files);
  carryLists(plan, lists, { ...UNDERSCORED, hasWildcards: false });
  bindOwnTools(plan, lists, pathGlob);
  for (const file of files) carryHooks(plan, file, HOOKS);

  const system = managed(join(onThisSystem('/etc/windsurf', '/Library/Application Support/Windsurf'), 'hooks.json'));
  for (const file of plan.read([
    usersOwn(inHome('.codeium/windsurf/hooks.json')),
    system,
    ...inProjects('.windsurf/hooks.json'),
  ])) {
    const has = (event: string): boolean => itemsOf(file.content.at(['hooks', event])).length > 0;
    if (has('pre_mcp_tool_use')) plan.keepAll(file, `a hook in ${file.path} judges its calls by their present names`);
    guardedByHook(plan, file, {
      read: has('pre_read_code'),
      edit: has('pre_write_code'),
      shell: has('pre_run_command'),
    });
  }
  const ignoreFiles = ['.codeiumignore', '.windsurfignore', '.devinignore'].flatMap(inProjects);
  for (const place of [usersOwn(inHome('.codeium/.codeiumignore')), ...ignoreFiles]) hideIgnored(plan, place);

  for (const server of plan.request.servers)
    if (textsOf(server.entry.alwaysAllow).length > 0)
      plan.leaveAllow({ server, place: usersOwn(plan.request.clientFile) });
  plan.sayUnread('Windsurf');
}
