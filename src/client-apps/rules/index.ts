// Carries a client's rules on tools, paths and editing over to toolpier.

import { objectOf } from '../../core/json.js';
import { listWithRest } from '../../core/wording.js';
import { discoveryOf, searchesByItself } from '../discovery.js';
import type { ConfigFile } from '../files/config-file.js';
import { BUILT_INS } from './built-ins.js';
import { claudeCodeRules } from './claude-code.js';
import { claudeDesktopRules } from './claude-desktop.js';
import { codexRules } from './codex.js';
import { cursorRules } from './cursor.js';
import { geminiRules } from './gemini.js';
import { lookAlikesOf } from './look-alikes.js';
import { opencodeRules } from './opencode.js';
import { textsOf } from './places.js';
import { RulePlan } from './plan.js';
import { hasRules, type ProfileRules, withCopyOf, withDirect, withProjectRules, withRules } from './profiles.js';
import type { CarriedRules, MovingServer, RulesRequest } from './types.js';
import { vscodeRules } from './vscode.js';
import { matches } from './wildcards.js';
import { windsurfRules } from './windsurf.js';
import { zedRules } from './zed.js';

export { withEdit } from './edits.js';
export type { CarriedRules, FileEdit, MovingServer, RulesRequest } from './types.js';

const RULES_OF: Record<string, (plan: RulePlan) => void> = {
  'claude-code': claudeCodeRules,
  'claude-desktop': claudeDesktopRules,
  codex: codexRules,
  cursor: cursorRules,
  gemini: geminiRules,
  opencode: opencodeRules,
  vscode: vscodeRules,
  windsurf: windsurfRules,
  zed: zedRules,
};

const MOST_NAMED = 4;

export const profileOf = (client: string): string => `from-${client}`;

/** Reads the client's files and writes nothing. Asked again after its answer was carried out, it changes nothing more. */
export function carryRules(request: RulesRequest): CarriedRules {
  const plan = planFor({ ...request, servers: [...request.servers, ...lookAlikesOf(request)] });
  const name = profileOf(request.client);
  const hasProfile =
    hasRules(plan.clientRules) || needsWholeList(request) || request.config.at(['profiles', name]) !== undefined;
  const config = withProfiles(plan, hasProfile ? name : undefined);
  const edits = [...plan.edits.values()];
  const editedFiles = [...new Set(edits.map(({ path }) => path))];
  return {
    config,
    profile: hasProfile ? name : undefined,
    ownEntry: plan.ownEntry,
    edits,
    staying: plan.staying,
    builtInsOff: plan.builtInsOff,
    account: [
      ...editedFiles.map((path) => `Connecting adds rules for the tools' new names to ${path}.`),
      ...described('The profile "default", for every client,', plan.defaultRules),
      ...described(`The profile "${name}"`, plan.clientRules),
      ...[...plan.projectRules].flatMap(([folder, rules]) => described(`In ${folder}, toolpier`, rules)),
      ...plan.account,
      ...aboutSearch(config, hasProfile ? name : 'default'),
    ],
  };
}

/** A server that stays leaves no rule behind, so the plan is made again without it until no more stay. */
function planFor(request: RulesRequest): RulePlan {
  const addRules = RULES_OF[request.client];
  if (!addRules) throw new Error(`The rules of the client "${request.client}" are not known.`);
  const staying = new Map<MovingServer, string>();
  for (;;) {
    const plan = new RulePlan({ ...request, servers: request.servers.filter((server) => !staying.has(server)) });
    addRules(plan);
    checkEarlierDenials(plan);
    for (const server of staying.keys()) plan.withhold(server);
    const isSettled = plan.staying.size === 0;
    for (const [server, reason] of plan.staying) staying.set(server, reason);
    if (!isSettled) continue;
    for (const [server, reason] of staying) plan.keep(server, reason);
    return plan;
  }
}

/** toolpier may deny what this client does not, for the sake of another client or of a server that once had to stay. */
function checkEarlierDenials(plan: RulePlan): void {
  const { config, client, servers } = plan.request;
  for (const profile of ['default', profileOf(client)]) {
    const denied = textsOf(config.at(['profiles', profile, 'deny'])).filter(
      (glob) => !plan.defaultRules.deny.has(glob),
    );
    for (const server of servers) {
      const all = plan.names.pattern(server, '*');
      const some = denied.filter((glob) => matches(all, glob) && !BUILT_INS.includes(glob));
      if (denied.includes(all)) plan.keep(server, `the profile "${profile}" of toolpier's config denies ${all}`);
      else if (profile === 'default' && some.length > 0)
        plan.account.add(
          `The profile "default" already denies ${listWithRest(some, MOST_NAMED)}, for this client too.`,
        );
    }
  }
}

const needsWholeList = ({ client, config }: RulesRequest): boolean =>
  searchesByItself(client) && discoveryOf(config) === 'auto';

function aboutSearch(config: ConfigFile, profile: string): string[] {
  const { discovery, code, direct } = objectOf(config.at(['profiles', profile]));
  const ways = [
    ...(discovery === 'auto' || discovery === 'search' ? ['call_tool'] : []),
    ...(code ? ['run_code'] : []),
  ];
  if (ways.length === 0) return [];
  const exempt = textsOf(direct);
  return [
    ...(discovery === 'auto'
      ? ['Once the list of tools grows costly, the model searches it and uses call_tool ("discovery": "auto").']
      : []),
    `An "always allow" for ${ways.join(' or ')} covers every tool behind it. The client's rules on single tools bind only ` +
      `those under "direct" in the profile "${profile}"${exempt.length > 0 ? `: ${listWithRest(exempt, MOST_NAMED)}` : ', which has none'}.`,
  ];
}

function withProfiles(plan: RulePlan, clientProfile: string | undefined): ConfigFile {
  let config = withRules(plan.request.config, 'default', plan.defaultRules);
  if (clientProfile) config = withRules(withCopyOf(config, 'default', clientProfile), clientProfile, plan.clientRules);
  if (clientProfile && needsWholeList(plan.request))
    config = config.with(
      ['profiles', clientProfile, 'discovery'],
      discoveryOf(plan.request.config, clientProfile) ?? 'list',
    );
  // This is written even while nothing searches or runs code, since the user may turn either on at any time.
  config = withDirect(config, clientProfile ?? 'default', plan.direct);
  for (const [folder, rules] of plan.projectRules)
    if (hasRules(rules)) config = withProjectRules(config, folder, rules);
  return config;
}

function described(subject: string, { deny, ask, hidePaths }: ProfileRules): string[] {
  const lists = { denies: [...deny], 'asks before': [...ask].filter((tool) => !deny.has(tool)), hides: [...hidePaths] };
  return Object.entries(lists)
    .filter(([, items]) => items.length > 0)
    .map(([verb, items]) => `${subject} ${verb} ${listWithRest(items, MOST_NAMED)}.`);
}
