// opencode reads its rules in order, and the last that matches wins. Each agent's rules come after the common ones.

import { dirname, join } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { isJsonObject, objectOf } from '../../core/json.js';
import { portableCharacters } from '../../core/portable-names.js';
import { BUILT_INS, CHANGING, EDITING, LISTING, SEARCHING, toolsForCommand } from './built-ins.js';
import { frontMatterOf, keepNamedByAgent, withheldFromAgent } from './hooks.js';
import { pathGlob } from './path-globs.js';
import { committed, managed, onThisSystem, type Place, placesIn, type RuleFile, usersOwn } from './places.js';
import type { RulePlan, Verdict } from './plan.js';
import type { MovingServer } from './types.js';
import { literalStart, matches, remainders } from './wildcards.js';

interface Rule {
  /** A pattern over tool names. */
  action: string;
  /** A pattern over the path or the command. */
  resource: string;
  verdict: Verdict;
}

/** One `tools` or `permission` object, or one `permissions` list of opencode 2. */
interface Section {
  file: RuleFile;
  keys: string[];
  rules: Rule[];
}

const FORMS = ['tools', 'permission', 'permissions'];
const NAMES = ['opencode.json', 'opencode.jsonc'];

/** opencode does not read these freely, unless a rule says so. */
const ENV_FILES = ['*.env', '*.env.*'];

const verdictOf = (value: unknown): Verdict => {
  if (value === true || value === 'allow') return 'allow';
  return value === 'ask' ? 'ask' : 'deny';
};
const prefixOf = ({ nameInClient }: MovingServer): string => `${portableCharacters(nameInClient)}_`;
const isOfAgent = ({ keys }: Section): boolean => keys.length > 1;

export function opencodeRules(plan: RulePlan): void {
  const own = usersOwn(plan.request.clientFile);
  const home = dirname(own.path);
  const system = onThisSystem('/etc/opencode', '/Library/Application Support/opencode');
  const inProjects = (path: string): Place[] => plan.projects().map((project) => committed(project, path));
  const { OPENCODE_CONFIG: extra } = process.env;
  const files = plan.read([
    ...['config.json', ...NAMES].map((name) => usersOwn(join(home, name))),
    own,
    ...(extra ? [usersOwn(extra)] : []),
    ...NAMES.flatMap((name) => [...inProjects(name), ...inProjects(`.opencode/${name}`)]),
    ...NAMES.map((name) => managed(join(system, name))),
  ]);
  const sections = files.flatMap(sectionsOf);
  for (const section of sections) {
    keepDirect(plan, section.rules);
    const moved = plan.serversAt(section.file).flatMap((server) => carry(plan, section, server, sections));
    // A new ask would come after a rule that denies every tool, and so would open one.
    const isShut = (rule: Rule): boolean =>
      rule.verdict === 'ask' &&
      section.rules.findLast(({ action }) => matches(action, rule.action))?.verdict === 'deny';
    write(plan, section, [...bindOwnTools(plan, section).filter((rule) => !isShut(rule)), ...moved]);
  }
  bindPlanAgent(plan, files.find(({ path }) => path === own.path) ?? plan.emptyFile(own));
  const opensEnvFiles = ({ action, resource, verdict }: Rule): boolean =>
    action === 'read' && verdict === 'allow' && matches(resource, '.env');
  if (!sections.some((section) => !isOfAgent(section) && !section.file.project && section.rules.some(opensEnvFiles)))
    plan.hide(
      ENV_FILES.map((glob) => `**/${glob}`),
      own,
    );

  const folders = ['agent', 'agents', 'mode', 'modes'].flatMap((name) => [
    usersOwn(join(home, name)),
    ...inProjects(`.opencode/${name}`),
  ]);
  for (const agent of folders.flatMap((folder) => placesIn(folder, '.md'))) checkAgent(plan, agent);
}

/** opencode's own agent for planning may not edit, which no file says. */
function bindPlanAgent(plan: RulePlan, file: RuleFile): void {
  if (!plan.request.wantsBuiltIns) return;
  const { agents, permissions } = file.content.value;
  const keys = (agents ?? permissions) ? ['agents', 'plan', 'permissions'] : ['agent', 'plan', 'permission'];
  if (typeof file.content.at(keys) === 'string') return;
  write(
    plan,
    { file, keys, rules: [] },
    EDITING.map((tool) => ruleFor(tool, 'deny')),
  );
}

function sectionsOf(file: RuleFile): Section[] {
  const agents = ['agent', 'agents', 'mode'].flatMap((key) =>
    entriesOf(file.content.value[key]).map(([name]) => [key, name]),
  );
  return [[], ...agents]
    .flatMap((owner) => FORMS.map((form) => [...owner, form]))
    .map((keys) => ({ file, keys, rules: rulesOf(file.content.at(keys)) }))
    .filter(({ rules }) => rules.length > 0);
}

function rulesOf(value: unknown): Rule[] {
  if (typeof value === 'string') return [{ action: '*', resource: '*', verdict: verdictOf(value) }];
  if (Array.isArray(value))
    return value.map(objectOf).map(({ action, resource = '*', effect }) => ({
      action: String(action),
      resource: String(resource),
      verdict: verdictOf(effect),
    }));
  return entriesOf(value).flatMap(([action, given]) =>
    entriesOf(isJsonObject(given) ? given : { '*': given }).map(([resource, effect]) => ({
      action,
      resource,
      verdict: verdictOf(effect),
    })),
  );
}

/** The section's rules on one server, under the new names and in the same order. */
function carry(plan: RulePlan, section: Section, server: MovingServer, all: readonly Section[]): Rule[] {
  const { file, rules } = section;
  const start = `toolpier_${plan.names.prefixOf(server)}`;
  const toolsOf = ({ action, resource }: Rule): string[] =>
    matches(resource, '*') && !action.startsWith('toolpier_') ? remainders(action, prefixOf(server)) : [];
  const coversToolpier = ({ action }: Rule): boolean =>
    !literalStart(action).startsWith(start) && remainders(action, start).includes('*');
  const ofToolpier = rules.find(
    (rule) => coversToolpier(rule) && rule.verdict !== 'ask' && !toolsOf(rule).includes('*'),
  );
  const restricts = all.some((other) =>
    other.rules.some((rule) => rule.verdict !== 'allow' && toolsOf(rule).length > 0),
  );
  if (ofToolpier && (ofToolpier.verdict === 'deny' || restricts))
    plan.keepForRuleOnToolpier(server, ofToolpier.verdict, file);

  // Rules such as `*` hold as they are, until one that names the server has to be put after them.
  const first = rules.findIndex((rule) => toolsOf(rule).length > 0 && !coversToolpier(rule));
  if (first < 0) return [];
  // In opencode `db_*` covers a server `db_admin` too, so it may go on doing that.
  const isUnrenamed = (one: MovingServer): boolean => plan.names.prefixOf(one) === prefixOf(one);
  const peers = isUnrenamed(server) ? plan.request.servers.filter(isUnrenamed) : [];
  const laterSections = all.filter((other, at) => at > all.indexOf(section) || isOfAgent(other));
  return rules.slice(first).flatMap((one, at, rest) =>
    toolsOf(one).flatMap((tools) => {
      const rule = { server, tools, verdict: one.verdict, place: file };
      const later = [...rest.slice(at + 1), ...laterSections.flatMap((other) => other.rules)];
      const exceptions = later.filter(({ verdict }) => verdict !== 'deny').flatMap(toolsOf);
      const isShared = plan.names.otherOwner(server, plan.names.pattern(server, tools)) !== undefined;
      const isForToolpier = one.verdict === 'deny' && !isOfAgent(section) && !isShared;
      if (isForToolpier) plan.denyInToolpier(rule, exceptions);
      if (file.owner === 'user')
        return plan.namesFor(rule, { hasWildcards: true, peers }).map((name) => ruleFor(name, one.verdict));
      if (one.verdict === 'allow' && !restricts) return [];
      if (file.owner === 'administrator' || !isForToolpier || exceptions.length > 0)
        plan.keep(server, `its ${one.verdict} rule is in ${file.path}, which is not yours alone to change`);
      return [];
    }),
  );
}

const ruleFor = (tool: string, verdict: Verdict): Rule => ({ action: `toolpier_${tool}`, resource: '*', verdict });

function keepDirect(plan: RulePlan, rules: readonly Rule[]): void {
  for (const { action, verdict } of rules) if (verdict !== 'allow') plan.keepDirect(remainders(action, 'toolpier_'));
}

/** New rules go last, so that they win as the old ones did. */
function write(plan: RulePlan, { file, keys }: Section, added: readonly Rule[]): void {
  const rules = added.filter((rule, at) => added.findLastIndex(({ action }) => action === rule.action) === at);
  keepDirect(plan, rules);
  const form = keys.at(-1);
  if (form === 'permissions') {
    plan.append(
      file,
      keys,
      rules.map(({ action, resource, verdict }) => ({ action, resource, effect: verdict })),
    );
    return;
  }
  // A rule that the user has written for a new name is never loosened.
  for (const { action, verdict } of rules) {
    const value = form === 'tools' ? verdict === 'allow' : verdict;
    const old = file.content.at([...keys, action]);
    if (old === undefined || (verdictOf(old) === 'allow' && verdict !== 'allow') || verdict === 'deny')
      plan.set(file, [...keys, action], value);
  }
}

/** Binds toolpier's tools by the rules on opencode's own, and returns the rules that opencode can hold itself. */
function bindOwnTools(plan: RulePlan, section: Section): Rule[] {
  const { file } = section;
  if (!plan.request.wantsBuiltIns) return [];
  const verdicts = new Map<string, Verdict>();
  // A rule for every tool covers toolpier's as it is.
  for (const { action, resource, verdict } of section.rules.filter(
    (rule) => !matches(rule.action, 'toolpier_grep_files'),
  )) {
    const isAny = (...names: string[]): boolean => names.some((name) => matches(action, name));
    const isEdit = isAny('edit', 'write', 'patch');
    const isWhole = /^\*+$/.test(resource);
    const isHidden = !isWhole && (isAny('read') || (isEdit && verdict === 'deny'));
    if (isHidden && verdict !== 'allow') plan.hide([pathGlob(resource.replace(/^\*(?!\*)\//, ''))], file);
    const tools = [
      ...(isAny('bash', 'shell') ? toolsForCommand(resource) : []),
      ...(isEdit && !isHidden ? EDITING : []),
      ...(isAny('read') && isWhole ? BUILT_INS : []),
      ...(isAny('grep') ? SEARCHING : []),
      ...(isAny('glob', 'list') ? LISTING : []),
    ];
    // Only the allow of a command that changes nothing lifts an earlier rule, as in `git status*` after `*`.
    const lifts = (tool: string): boolean =>
      isAny('bash', 'shell') && !CHANGING.includes(tool) && !section.rules.some(limitsReading);
    for (const tool of tools) {
      if (verdict === 'allow' && lifts(tool)) verdicts.delete(tool);
      else if (verdict !== 'allow' && verdicts.get(tool) !== 'deny') verdicts.set(tool, verdict);
    }
  }
  const staysInClient = (verdict: Verdict): boolean =>
    file.owner === 'user' && (verdict === 'ask' || isOfAgent(section));
  for (const [tool, verdict] of verdicts) if (!staysInClient(verdict)) plan.bindBuiltIns([tool], verdict, file);
  return [...verdicts].filter(([, verdict]) => staysInClient(verdict)).map(([tool, verdict]) => ruleFor(tool, verdict));
}

const limitsReading = ({ action, resource, verdict }: Rule): boolean =>
  action === 'read' && resource === '*' && verdict !== 'allow';

function checkAgent(plan: RulePlan, agent: Place): void {
  const settings = frontMatterOf(plan, agent);
  keepNamedByAgent(plan, agent, settings);
  const limits = (tools: string): boolean =>
    new RegExp(`\\b(${tools})["']?:(?![ \\t]*["']?(true|allow))|action:\\s*["']?(${tools})\\b`).test(settings);
  withheldFromAgent(plan, agent, {
    read: limits('read'),
    edit: limits('edit|write|patch'),
    shell: limits('bash|shell'),
  });
}
