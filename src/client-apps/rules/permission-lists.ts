// The lists `permissions.allow`, `.ask` and `.deny`, which several clients share. Deny wins over ask, and ask over allow.

import { BUILT_INS, EDITING, LISTING, SEARCHING, toolsForCommand } from './built-ins.js';
import { type RuleFile, textsOf } from './places.js';
import type { RulePlan, ToolRule, Verdict } from './plan.js';
import type { MovingServer } from './types.js';
import { isWildcard, literalStart, matches, remainders } from './wildcards.js';

export interface RuleList {
  file: RuleFile;
  keys: string[];
  verdict: Verdict;
}

export interface ListDialect {
  /** The pattern over full tool names that a rule stands for, if it can be about MCP tools. */
  patternOf(rule: string, verdict: Verdict): string | undefined;
  /** What a server's full tool names start with. */
  prefixOf(server: string): string;
  /** The rule for a tool of toolpier's, or for a pattern over them. */
  ruleFor(name: string): string;
  /** Whether a rule may hold a wildcard in a part of a tool's name. */
  hasWildcards: boolean;
}

/** Rules such as `mcp__db__wipe`, `mcp__db__*` and `mcp__db`. */
export const UNDERSCORED: ListDialect = {
  patternOf(rule, verdict) {
    const name = rule.trim().replace(/\(\*?\)$/, '');
    const pattern = /^mcp__(?!.*__)[^*(]+$/.test(name) ? `${name}__*` : name;
    // An allow that does not spell out its server has no effect, and must not gain one.
    return verdict !== 'allow' || /^mcp__[^*(]+__[^(]*$/.test(pattern) ? pattern : undefined;
  },
  prefixOf: (server) => `mcp__${server.replace(/[^\w-]/g, '_')}__`,
  ruleFor: (name) => `mcp__toolpier__${name}`,
  hasWildcards: true,
};

export const permissionLists = (files: readonly RuleFile[]): RuleList[] =>
  files.flatMap((file) =>
    (['deny', 'ask', 'allow'] as const).map((verdict) => ({ file, keys: ['permissions', verdict], verdict })),
  );

export function carryLists(plan: RulePlan, lists: readonly RuleList[], dialect: ListDialect): void {
  const patternsOf = ({ file, keys, verdict }: RuleList): string[] =>
    textsOf(file.content.at(keys)).flatMap((rule) => dialect.patternOf(rule, verdict) ?? []);
  const toolsIn = (list: RuleList, server: MovingServer): string[] =>
    patternsOf(list).flatMap((pattern) => remainders(pattern, dialect.prefixOf(server.nameInClient)));
  for (const list of lists) {
    const { file, verdict } = list;
    if (verdict !== 'allow')
      plan.keepDirect(patternsOf(list).flatMap((pattern) => remainders(pattern, dialect.prefixOf('toolpier'))));
    for (const server of plan.serversAt(file)) {
      const start = dialect.prefixOf('toolpier') + plan.names.prefixOf(server);
      const coversToolpier = (pattern: string): boolean =>
        !literalStart(pattern).startsWith(start) && remainders(pattern, start).includes('*');
      const wasSo = lists.some((other) => other.verdict === verdict && toolsIn(other, server).includes('*'));
      if (verdict !== 'ask' && !wasSo && patternsOf(list).some(coversToolpier))
        plan.keepForRuleOnToolpier(server, verdict, file);
      for (const tools of toolsIn(list, server)) carry(plan, list, { server, tools, verdict, place: file }, dialect);
    }
  }
}

function carry(plan: RulePlan, { file, keys }: RuleList, rule: ToolRule, dialect: ListDialect): void {
  const { server, tools, verdict } = rule;
  if (verdict !== 'allow' && (file.owner === 'administrator' || tools.includes('('))) {
    plan.keep(
      server,
      `its ${verdict} rule in ${file.path} ${tools.includes('(') ? 'depends on arguments' : "is an administrator's"}`,
    );
    return;
  }
  if (verdict === 'deny') plan.denyInToolpier(rule);
  // toolpier holds a deny that the client's file cannot.
  if (verdict === 'deny' && isWildcard(tools) && !dialect.hasWildcards) return;
  if (file.owner === 'user') plan.append(file, keys, plan.namesFor(rule, dialect).map(dialect.ruleFor));
  else if (verdict === 'allow') plan.leaveAllow(rule);
  else if (verdict === 'ask') plan.askInToolpier(rule);
}

/** Binds toolpier's tools by rules such as `Read(./.env)`, `Edit` and `Bash(git push:*)`. */
export function bindOwnTools(
  plan: RulePlan,
  lists: readonly RuleList[],
  globOf: (pattern: string, file: RuleFile) => string,
): void {
  for (const { file, keys, verdict } of lists.filter((list) => list.verdict !== 'allow')) {
    for (const rule of textsOf(file.content.at(keys))) {
      const [, tool = '', given = ''] = /^([^(]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
      const isAny = (...names: string[]): boolean => names.some((name) => matches(tool.toLowerCase(), name));
      const isWhole = /^(\.\/)?(\*\*\/)?\**$/.test(given);
      const isEdit = isAny('edit', 'write', 'multiedit');
      if (isAny('bash', 'shell', 'exec')) plan.bindBuiltIns(toolsOfCommandRule(given || '*'), verdict, file);
      if (isAny('websearch')) plan.bindBuiltIns(['web_search'], verdict, file);
      if (isEdit && (isWhole || verdict === 'ask')) plan.bindBuiltIns(EDITING, verdict, file);
      if (!isWhole && (isAny('read', 'grep', 'glob') || (isEdit && verdict === 'deny')))
        plan.hide([globOf(given, file)], file);
      if (!isWhole) continue;
      if (isAny('grep')) plan.bindBuiltIns(SEARCHING, verdict, file);
      if (isAny('glob', 'ls')) plan.bindBuiltIns(LISTING, verdict, file);
      if (isAny('read') && verdict === 'ask') plan.bindBuiltIns(BUILT_INS, verdict, file);
      else if (isAny('read')) plan.turnOffBuiltIns(file, `${file.path} denies reading files`);
    }
  }
}

/** A colon stands between a command and its arguments, and a rule is taken to cover longer commands too. */
function toolsOfCommandRule(given: string): string[] {
  const command = given.replace(':', ' ');
  return toolsForCommand(command.endsWith('*') ? command : `${command} *`);
}
