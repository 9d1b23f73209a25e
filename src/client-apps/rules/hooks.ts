// Hooks and agents name tools in programs and prose, which cannot be rewritten with certainty.

import { entriesOf } from '../../config/values.js';
import { objectOf } from '../../core/json.js';
import { EDITING, GIT_CHANGES, regexMatches } from './built-ins.js';
import { itemsOf, type Place, type RuleFile, textsOf } from './places.js';
import type { RulePlan } from './plan.js';
import type { MovingServer } from './types.js';

export interface HookDialect {
  /** What a server's tool names start with in the client. */
  prefixOf(server: string): string;
  /** The client's own tools that read files, edit them and run commands. */
  read: string[];
  edit: string[];
  shell: string[];
}

const TOOL_EVENT = /Tool|Permission/i;
const GUARDING_EVENT = /^(PreToolUse|BeforeTool)$/i;

/** For hooks in the form `{hooks: {Event: [{matcher, hooks}]}}`. */
export function carryHooks(plan: RulePlan, file: RuleFile, dialect: HookDialect): void {
  for (const [event, hooks] of entriesOf(file.content.value.hooks).filter(([name]) => TOOL_EVENT.test(name))) {
    for (const hook of itemsOf(hooks).map(objectOf)) {
      const matcher = textsOf(hook.matcher)[0] ?? '';
      for (const server of plan.serversAt(file)) checkServer(plan, file, server, matcher, hook, dialect);
      if (!GUARDING_EVENT.test(event)) continue;
      const guards = (tools: string[]): boolean => tools.some((tool) => isMatched(matcher, tool));
      guardedByHook(plan, file, {
        read: guards(dialect.read),
        edit: guards(dialect.edit),
        shell: guards(dialect.shell),
      });
    }
  }
}

/** A hook that guards the client's own tools knows nothing of toolpier's, so those are denied. */
export function guardedByHook(plan: RulePlan, place: Place, guards: Record<'read' | 'edit' | 'shell', boolean>): void {
  if (guards.read) plan.turnOffBuiltIns(place, `a hook in ${place.path} checks which files are read`);
  if (guards.edit) plan.bindBuiltIns(EDITING, 'deny', place);
  if (guards.shell) plan.bindBuiltIns([...GIT_CHANGES, 'delete_file'], 'deny', place);
}

function checkServer(
  plan: RulePlan,
  file: RuleFile,
  server: MovingServer,
  matcher: string,
  hook: unknown,
  { prefixOf }: HookDialect,
): void {
  const prefix = prefixOf(server.nameInClient);
  // Where the tools are not known, the matcher's own words stand in for them.
  const tools = server.tools ?? ['tool', ...(matcher.match(/[a-z\d]+(?:[_-][a-z\d]+)*/gi) ?? [])];
  const isAboutMcp = server.tools !== undefined || !/^[A-Z][\w|]*$/.test(matcher);
  const hooked = isAboutMcp ? tools.filter((tool) => isMatched(matcher, prefix + tool)) : [];
  const isLost = hooked.some((tool) => !isMatched(matcher, prefixOf('toolpier') + plan.names.of(server, tool)));
  // A hook for every tool also runs for `call_tool`, and is shown the name in its arguments.
  if (hooked.length > 0 && !isMatched(matcher, `${prefixOf('toolpier')}call_tool`))
    plan.keepDirect(
      server.tools ? hooked.map((tool) => plan.names.of(server, tool)) : [plan.names.pattern(server, '*')],
    );
  if (isLost || JSON.stringify(hook).includes(prefix))
    plan.keep(server, `a hook in ${file.path} knows its tools by their present names`);
  else if (hooked.length > 0)
    plan.account.add(`A hook in ${file.path} still runs for the moved tools, and is given their new names.`);
}

function isMatched(matcher: string, tool: string): boolean {
  if (matcher === '' || matcher === '*') return true;
  return /^[\w|]+$/.test(matcher) && !matcher.startsWith('mcp')
    ? matcher.split('|').includes(tool)
    : regexMatches(matcher, tool);
}

/** The settings at the top of an agent's Markdown file, without its description. */
export function frontMatterOf(plan: RulePlan, place: Place): string {
  const settings = /^\s*---\r?\n(.*?)\r?\n---/s.exec(plan.textOf(place) ?? '')?.[1] ?? '';
  return settings.replace(/^(description|name):.*(\r?\n[ \t].*)*/gm, '');
}

/** Keeps each server that an agent's settings name, however the client spells its tools. */
export function keepNamedByAgent(plan: RulePlan, place: Place, settings: string): void {
  for (const server of plan.serversAt(place)) {
    const name = server.nameInClient.replace(/[^a-z\d]/gi, '.');
    if (new RegExp(`(?<![a-z\\d-])(?<!toolpier(_|__|/))${name}(?![a-z\\d-])`, 'i').test(settings))
      plan.keep(server, `the agent ${place.path} names it`);
  }
}

/** An agent that is kept from reading, editing or the shell would have toolpier's tools for that. */
export function withheldFromAgent(
  plan: RulePlan,
  place: Place,
  kinds: Record<'read' | 'edit' | 'shell', boolean>,
): void {
  if (kinds.read) plan.turnOffBuiltIns(place, `the agent ${place.path} limits which files are read`);
  if (kinds.edit) plan.bindBuiltIns(EDITING, 'deny', place);
  if (kinds.shell) plan.bindBuiltIns(GIT_CHANGES, 'deny', place);
}
