// Gemini CLI turns its settings into policy rules, of which the highest priority wins. The moved rules become a policy file.

import { dirname, join } from 'node:path';
import { type JsonObject, objectOf } from '../../core/json.js';
import { BUILT_INS, EDITING, LISTING, READING, SEARCHING, toolsForCommand, toolsForCommandRegex } from './built-ins.js';
import { carryHooks, frontMatterOf, keepNamedByAgent } from './hooks.js';
import { hideIgnored } from './path-globs.js';
import {
  committed,
  itemsOf,
  managed,
  onThisSystem,
  type Place,
  placesIn,
  type RuleFile,
  textsOf,
  usersOwn,
} from './places.js';
import type { RulePlan, ToolRule, Verdict } from './plan.js';
import type { MovingServer } from './types.js';

/** One rule of a policy file for one tool name, or a setting that amounts to one. */
interface Policy {
  place: Place;
  toolName: string;
  mcpName: unknown;
  verdict: Verdict;
  /** Its other keys, which the new rule keeps. */
  rest: JsonObject;
}

type WriteRule = (tools: string[], verdict: Verdict, rest: JsonObject) => void;

const DECISIONS = { allow: 'allow', ask: 'ask_user', deny: 'deny' };
const CONDITIONS = ['argsPattern', 'modes', 'interactive', 'subagent', 'toolAnnotations'];
const OUTSIDE_PLANNING = ['default', 'autoEdit', 'yolo'];

/** The priorities that Gemini CLI gives its settings, on the scale of a user's policy file. */
const PRIORITY = { exclude: 400, confirmationRequired: 350, allowed: 300, trust: 200, allowedServer: 100 };

const SHELL = ['run_shell_command', 'ShellTool'];

/** toolpier's tools that do what each of Gemini CLI's does. */
const COUNTERPARTS = new Map<string, string[]>([
  ...['read_file', 'read_many_files', 'ReadFileTool'].map((tool): [string, string[]] => [tool, BUILT_INS]),
  ...['write_file', 'replace', 'WriteFileTool', 'EditTool'].map((tool): [string, string[]] => [tool, EDITING]),
  ...['grep_search', 'search_file_content'].map((tool): [string, string[]] => [tool, SEARCHING]),
  ...['glob', 'list_directory'].map((tool): [string, string[]] => [tool, LISTING]),
  ...SHELL.map((tool): [string, string[]] => [tool, toolsForCommand('*')]),
  ['google_web_search', ['web_search']],
]);

const prefixOf = (server: string): string => `mcp_${server.replace(/[^\w.:-]/g, '_')}_`;
const HOOKS = { prefixOf, read: ['read_file'], edit: ['write_file', 'replace'], shell: ['run_shell_command'] };

export function geminiRules(plan: RulePlan): void {
  const own = usersOwn(plan.request.clientFile);
  const home = dirname(own.path);
  const system = onThisSystem('/etc/gemini-cli', '/Library/Application Support/GeminiCli');
  const [trusted] = plan.read([usersOwn(join(home, 'trustedFolders.json'))]);
  const projects = plan.projects(Object.keys(trusted?.content.value ?? {}));
  const inProjects = (path: string): Place[] => projects.map((project) => committed(project, path));
  const settings = plan.read([
    own,
    managed(process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(system, 'settings.json')),
    managed(process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(system, 'system-defaults.json')),
    ...inProjects('.gemini/settings.json'),
  ]);
  const path = join(home, 'policies/moved-to-toolpier.toml');
  const target = plan.read([usersOwn(path)])[0] ?? plan.emptyFile(usersOwn(path));
  const folders = [usersOwn(join(home, 'policies')), managed(join(system, 'policies'))];
  const policyFiles = plan
    .read(folders.flatMap((folder) => placesIn(folder, '.toml')))
    .filter((file) => file.path !== path);
  const policies = [...settings.flatMap(policiesInSettings), ...policyFiles.flatMap(policiesInFile)];
  const write: WriteRule = (toolName, verdict, rest) => {
    const rule = { mcpName: 'toolpier', toolName, decision: DECISIONS[verdict], ...rest };
    if (verdict !== 'allow') plan.keepDirect(toolName);
    if (toolName.length > 0) plan.append(target, ['rule'], [rule]);
  };

  carryTrust(plan, settings, write);
  for (const policy of policies) {
    if (policy.verdict !== 'allow' && /toolpier/.test(`${policy.mcpName} ${policy.toolName}`))
      plan.keepDirect(textsOf(toolsOf(policy, 'toolpier')));
    for (const server of plan.serversAt(policy.place))
      write(carry(plan, policy, server, policies), policy.verdict, policy.rest);
    const tools = policy.verdict === 'allow' ? [] : counterpartsOf(policy);
    if (policy.verdict === 'deny') plan.bindBuiltIns(tools, 'deny', policy.place);
    else if (plan.request.wantsBuiltIns) write(tools, 'ask', { priority: policy.rest.priority, ...modesOf(policy) });
  }

  for (const file of settings) {
    carryHooks(plan, file, HOOKS);
    checkSettings(plan, file);
  }
  const agents = [usersOwn(join(home, 'agents')), ...inProjects('.gemini/agents')];
  for (const agent of agents.flatMap((folder) => placesIn(folder, '.md')))
    keepNamedByAgent(plan, agent, frontMatterOf(plan, agent));
  for (const place of inProjects('.geminiignore')) hideIgnored(plan, place);
}

/** toolpier is never trusted as a whole. The tools of a server that was are allowed by name. */
function carryTrust(plan: RulePlan, settings: readonly RuleFile[], write: WriteRule): void {
  const own = usersOwn(plan.request.clientFile);
  const entry = objectOf(settings.find((file) => file.path === own.path)?.content.at(['mcpServers', 'toolpier']));
  for (const key of ['trust', 'includeTools', 'excludeTools']) if (key in entry) plan.ownEntry[key] = entry[key];
  plan.keepDirect(textsOf(entry.excludeTools));
  // Gemini CLI approves every tool of a server in `mcp.allowed`, where toolpier has to be.
  const allowedServers = settings.flatMap((file) => textsOf(file.content.at(['mcp', 'allowed'])));
  if (allowedServers.length > 0 && !allowedServers.includes('*')) {
    write(['*'], 'ask', { priority: PRIORITY.allowedServer + 1, modes: ['default', 'autoEdit', 'plan'] });
    write([...READING, 'read_output'], 'allow', { priority: PRIORITY.allowedServer + 2 });
  }
  for (const server of plan.request.servers) {
    const isTrusted = server.entry.trust === true;
    const priority = isTrusted ? PRIORITY.trust : PRIORITY.allowedServer + 2;
    const allowAll: ToolRule = { server, tools: '*', verdict: 'allow', place: own };
    if (isTrusted || allowedServers.includes(server.nameInClient))
      write(plan.namesFor(allowAll, { hasWildcards: false }), 'allow', { priority, modes: OUTSIDE_PLANNING });
    if (entry.trust === true && !isTrusted) plan.keepForRuleOnToolpier(server, 'allow', own);
    if (entry.includeTools) plan.keep(server, "toolpier's entry in Gemini CLI has includeTools, which lacks its tools");
    for (const tools of textsOf(server.entry.excludeTools)) plan.denyTwins({ server, tools, place: own });
  }
}

const modesOf = ({ rest: { modes } }: Policy): JsonObject => (modes === undefined ? {} : { modes });

function checkSettings(plan: RulePlan, file: RuleFile): void {
  const { policyPaths, adminPolicyPaths, tools, coreTools } = file.content.value;
  if ([policyPaths, adminPolicyPaths].some((paths) => itemsOf(paths).length > 0)) {
    const reason = `${file.path} loads policies from other places`;
    plan.keepAll(file, reason);
    plan.turnOffBuiltIns(file, reason);
  }
  if (objectOf(tools).core ?? coreTools) {
    const reason = `${file.path} lists the only tools that may run`;
    plan.keepAll(file, reason);
    plan.turnOffBuiltIns(file, reason);
  }
}

function policiesInSettings(place: RuleFile): Policy[] {
  const { tools, excludeTools, allowedTools } = place.content.value;
  const { exclude = excludeTools, confirmationRequired, allowed = allowedTools } = objectOf(tools);
  const listed = (names: unknown, verdict: Verdict, priority: number): Policy[] =>
    textsOf(names).map((name) => {
      const [, toolName = name, commandPrefix] = /^([\w-]+)\((.*)\)$/.exec(name) ?? [];
      const narrowing = SHELL.includes(toolName) && commandPrefix ? { commandPrefix } : {};
      return { place, toolName, mcpName: undefined, verdict, rest: { priority, ...narrowing } };
    });
  const excluded = listed(exclude, 'deny', PRIORITY.exclude);
  // Only in this list does a tool's bare name bind it on every server.
  const bare = excluded.filter(({ toolName }) => !/^mcp_|__|\*/.test(toolName));
  return [
    ...excluded,
    ...bare.map((policy) => ({ ...policy, mcpName: '*' })).filter(({ rest }) => !rest.commandPrefix),
    ...listed(confirmationRequired, 'ask', PRIORITY.confirmationRequired),
    ...listed(allowed, 'allow', PRIORITY.allowed),
  ];
}

function policiesInFile(place: RuleFile): Policy[] {
  return itemsOf(place.content.value.rule).flatMap((rule) => {
    const { toolName, mcpName, decision, ...rest } = objectOf(rule);
    const verdict = decision === 'allow' || decision === 'deny' ? decision : 'ask';
    return textsOf(toolName ?? (verdict === 'allow' ? [] : '*')).map(
      (name): Policy => ({ place, toolName: name, mcpName, verdict, rest }),
    );
  });
}

/** Which of a server's tools a rule is for: one name, or `*`. */
function toolsOf({ toolName, mcpName }: Policy, server: string): string | undefined {
  if (mcpName !== undefined && mcpName !== '*' && mcpName !== server) return undefined;
  const prefix = [prefixOf(server), `${server}__`, 'mcp_*_'].find((start) => toolName.startsWith(start));
  if (prefix) return toolName.slice(prefix.length);
  if (toolName === '*' || toolName === 'mcp_*') return '*';
  return mcpName === undefined || toolName.startsWith('mcp_') ? undefined : toolName;
}

/** The tools that the rewritten rule is for. */
function carry(plan: RulePlan, policy: Policy, server: MovingServer, all: readonly Policy[]): string[] {
  const { place, verdict, rest } = policy;
  const tools = toolsOf(policy, server.nameInClient);
  const coversToolpier = toolsOf(policy, 'toolpier') === '*';
  const isAllowedAlready = server.entry.trust === true && verdict === 'allow';
  if (coversToolpier && tools === undefined && verdict !== 'ask' && !isAllowedAlready)
    plan.keepForRuleOnToolpier(server, verdict, place);
  // Gemini CLI documents these spellings but matches no tool with them, so an allow must not gain an effect.
  const isIdle = verdict === 'allow' && (policy.mcpName === '*' || /__|^mcp_\*_/.test(policy.toolName));
  if (tools === undefined || coversToolpier || isIdle) return [];
  // A name that was meant for one of Gemini CLI's own tools, or for another server's, needs no new rule.
  const isIts = server.tools?.includes(tools) ?? !COUNTERPARTS.has(tools);
  if (policy.mcpName === '*' && !isIts) return [];
  const isOfLongerName = ({ nameInClient }: MovingServer): boolean =>
    nameInClient.length > server.nameInClient.length && policy.toolName.startsWith(prefixOf(nameInClient));
  if (plan.request.servers.some(isOfLongerName) && !server.tools?.includes(tools)) return [];
  const rule = { server, tools, verdict, place };
  if (verdict === 'allow')
    return place.owner === 'user' ? plan.namesFor(rule, { hasWildcards: false }) : plan.leaveAllow(rule);

  const exceptions = all
    .filter((other) => other.verdict !== 'deny' && Number(other.rest.priority) > Number(rest.priority))
    .flatMap((other) => toolsOf(other, server.nameInClient) ?? []);
  const isPlainDeny = verdict === 'deny' && !CONDITIONS.some((key) => key in rest);
  const isHeldByToolpier = isPlainDeny && exceptions.length === 0;
  if (isPlainDeny) plan.denyInToolpier(rule, exceptions);
  if (tools.includes('...')) plan.keep(server, `its rule in ${place.path} has a name that Gemini CLI shortened`);
  else if (place.owner === 'administrator' || (place.owner === 'repository' && !isHeldByToolpier))
    plan.keep(server, `its ${verdict} rule is in ${place.path}, which is not yours alone to change`);
  const needsNoRule = place.owner !== 'user' || (isHeldByToolpier && tools === '*');
  return needsNoRule ? [] : plan.namesFor(rule, { hasWildcards: false });
}

/** A pattern over a file tool's arguments cannot become a glob, so it binds the whole tool. */
function counterpartsOf({ toolName, mcpName, rest }: Policy): string[] {
  if (mcpName !== undefined) return [];
  const prefixes = textsOf(rest.commandPrefix);
  const [regex] = textsOf(rest.commandRegex ?? rest.argsPattern);
  if (prefixes.length > 0) return prefixes.flatMap((prefix) => toolsForCommand(`${prefix}*`));
  if (regex && (SHELL.includes(toolName) || rest.commandRegex)) return toolsForCommandRegex(regex);
  return COUNTERPARTS.get(toolName) ?? [];
}
