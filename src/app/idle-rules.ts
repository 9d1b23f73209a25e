import type { Caller } from '../core/caller.js';
import { globList } from '../core/name-globs.js';
import { didYouMean } from '../core/nearest.js';
import { listWithRest } from '../core/wording.js';
import type { CatalogEntry } from '../gateway/catalog.js';
import { RUN_CODE } from '../gateway/code/name.js';
import type { Gateway } from '../gateway/gateway.js';
import { couldBelongTo } from '../gateway/names.js';
import { type ArgumentRule, argumentNamesOf } from '../gateway/policy/argument-rule.js';
import { isGlob } from '../gateway/policy/layer.js';
import type { Profile } from '../gateway/policy/profile.js';

const NAMES_SHOWN = 5;

type ToolRuleKey = 'allow' | 'ask' | 'deny' | 'listed' | 'direct';

/** Names every rule that can bind nothing, since a misspelt `deny` guards nothing in silence. */
export function idleRules(gateway: Gateway, caller: Caller, skippedProfiles: readonly string[]): string[] {
  const { profiles } = gateway.view;
  const { all, catalog, prompts } = gateway.view.offerTo(caller);
  const promptNames = [...prompts.entries.keys()];
  // What such a server lists for other callers cannot be seen from here.
  const personal = gateway.sources.filter((source) => source.byCaller);
  const mayBindOthers = (glob: string): boolean => personal.some((source) => couldBelongTo(glob, source));
  const hasResources = personal.length > 0 || all.some(({ relay }) => relay?.inventory().capabilities.resources);
  const notes: string[] = [];
  for (const profile of profiles) {
    if (skippedProfiles.includes(profile.name)) continue;
    const { settings } = profile.own;
    const check = (key: string, globs: readonly string[] = [], whyIdle: (glob: string) => string | undefined): void => {
      for (const glob of globs) {
        const reason = !mayBindOthers(glob) && whyIdle(glob);
        if (reason) notes.push(`${key} ${JSON.stringify(glob)} of the profile "${profile.name}" ${reason}`);
      }
    };
    for (const key of ['allow', 'ask', 'deny', 'listed', 'direct'] as const) {
      check(key, [...(settings[key] ?? [])].filter(isGlob), (glob) =>
        whyToolRuleIsIdle(key, glob, profile, catalog.entries),
      );
    }
    if (settings.listTokens !== undefined && settings.discovery !== 'auto')
      notes.push(`listTokens of the profile "${profile.name}" binds nothing, because it has no "discovery": "auto".`);
    for (const rule of profile.own.argumentRules) {
      if (mayBindOthers(rule.glob) && !catalog.entries.some((entry) => rule.covers(entry))) continue;
      const reason = whyArgumentRuleIsIdle(rule, profile, catalog.entries);
      if (reason) notes.push(`${rule.verdict} ${rule.text} of the profile "${profile.name}" ${reason}`);
    }
    for (const key of ['allow', 'deny'] as const) {
      check(`prompts.${key}`, settings.prompts?.[key], (glob) =>
        globList([glob])(promptNames) ? undefined : `matches no prompt.${didYouMean(glob, promptNames)}`,
      );
      check(`resources.${key}`, settings.resources?.[key], () =>
        hasResources ? undefined : 'binds nothing, because no server has resources.',
      );
    }
  }
  return notes;
}

function whyArgumentRuleIsIdle(
  rule: ArgumentRule,
  profile: Profile,
  entries: readonly CatalogEntry[],
): string | undefined {
  const covered = entries.filter((entry) => rule.covers(entry));
  if (covered.length === 0) {
    return (
      whyToolRuleIsIdle(rule.verdict, rule.glob, profile, entries) ??
      'binds nothing, because read_output, search_tools and call_tool lack those arguments.'
    );
  }
  const permitted = covered.filter((entry) => profile.permits(entry));
  if (permitted.length === 0) return 'binds nothing, because the profile allows no tool that it matches.';
  const notes = rule.argumentNames.flatMap((argument) => {
    const lacking = permitted.filter((entry) => !argumentNamesOf(entry).includes(argument));
    if (lacking.length === 0) return [];
    const names = listWithRest([...new Set(lacking.map(({ name }) => name))], NAMES_SHOWN);
    const effect = rule.isUnless ? 'every call' : 'no call';
    const hint = didYouMean(argument, lacking.flatMap(argumentNamesOf));
    return `names "${argument}", which is no argument of ${names}, so it binds ${effect} there.${hint}`;
  });
  return notes.join(' It also ') || undefined;
}

function whyToolRuleIsIdle(
  key: ToolRuleKey,
  glob: string,
  profile: Profile,
  entries: readonly CatalogEntry[],
): string | undefined {
  const matches = globList([glob]);
  const matched = entries.filter(({ names }) => matches(names));
  if (matched.length === 0)
    return `matches no tool.${didYouMean(
      glob,
      entries.flatMap(({ names }) => names),
    )}`;
  if (key === 'deny' || (glob === RUN_CODE && key !== 'listed')) return undefined;
  if (key === 'direct' && matched.some(({ name }) => name === RUN_CODE)) return undefined;
  if (key === 'listed' && !profile.searches)
    return 'binds nothing, because the profile has no "discovery": "search" or "auto".';
  const bound = matched.filter(({ source }) => !source.isGatewaysOwn);
  if (bound.length === 0) {
    return 'binds nothing, because read_output, search_tools and call_tool obey only "deny". Name the tools that they lead to.';
  }
  const isDenied = globList(profile.own.settings.deny?.filter(isGlob));
  return bound.every(({ names }) => isDenied(names))
    ? 'binds nothing, because "deny" covers every tool that it matches.'
    : undefined;
}
