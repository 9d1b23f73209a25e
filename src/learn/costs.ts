// Chooses the options that a tool lists. The rest stay in the file as `unlisted`.
import type { LearnedParameter, LearnedTool } from './to-tool.js';

/** Room for the prefix that a config may put before a name. */
const PREFIX_TOKENS = 10;
/** No more than these fit in any budget that is allowed. */
const MOST_LISTED = 100;
const LONG_CHOICES_CHARS = 300;
const FEWEST_TO_SHARE = 4;

/** Names that people use every day, in whichever program has them. */
const EVERYDAY = new Set(
  `all author body branch cached count data detach dry_run env exclude field file filename filter follow force format global graph
  grep gzip head header ignore_case include interactive jq json label limit location max_count message method name name_only
  oneline output patch publish quiet recursive request rm save_dev selector short silent since sort staged stat state tag
  tail title until url user volume workdir workspace`.split(/\s+/),
);
/** Global options that say where a command acts. */
const SCOPES = new Set(['namespace', 'context', 'repo', 'project', 'region', 'workspace']);

const isScope = ({ name, beforeWord }: LearnedParameter): boolean => SCOPES.has(name) && beforeWord === undefined;

export type CostOf = (tool: LearnedTool) => number;

/** Unlists options, the rarest first, until each tool costs at most `maxTokens`. */
export function withinBudget(tools: readonly LearnedTool[], maxTokens: number, costOf: CostOf): LearnedTool[] {
  const shared = sharedOptions(tools);
  const isGlobal = (option: LearnedParameter): boolean =>
    !isScope(option) && (option.origin === 'global' || shared.has(keyOf(option)));
  const fits = (tool: LearnedTool): boolean => costOf(tool) + PREFIX_TOKENS <= maxTokens;
  return tools.map((tool) => fitted(tool, isGlobal, fits));
}

function fitted(
  learned: LearnedTool,
  isGlobal: (option: LearnedParameter) => boolean,
  fits: (tool: LearnedTool) => boolean,
): LearnedTool {
  const { parameters } = learned;
  const optional = parameters.filter(({ required }) => !required);
  const global = optional.filter((one) => one.flag && isGlobal(one));
  // Telling a model of unlisted options costs as much as one or two of them.
  const own = global.length > 2 ? optional.filter((one) => !global.includes(one)) : optional;
  const ranked = own.toSorted((a, b) => rankOf(b) - rankOf(a)).slice(0, MOST_LISTED);
  const listing = (count: number): LearnedTool => {
    const listed = new Set(ranked.slice(0, count));
    return {
      ...learned,
      parameters: parameters.map((one) => (one.required || listed.has(one) ? one : { ...one, unlisted: true })),
    };
  };
  if (fits(listing(ranked.length))) return listing(ranked.length);
  let [fitting, tooMany] = [0, ranked.length];
  while (tooMany - fitting > 1) {
    const count = Math.floor((fitting + tooMany) / 2);
    if (fits(listing(count))) fitting = count;
    else tooMany = count;
  }
  const tool = listing(fitting);
  if (fitting > 0 || fits(tool)) return tool;
  return {
    ...tool,
    parameters: tool.parameters.map((one) =>
      one.required ? { ...one, enum: undefined, description: undefined } : one,
    ),
  };
}

/** Authors give a short flag to what is used often. Among equals, the help's own order holds. */
function rankOf({ name, flag, aliases = [], description = '', enum: choices = [], risk }: LearnedParameter): number {
  const isLong = choices.join().length > LONG_CHOICES_CHARS;
  if (!flag) return isLong ? 0 : 10;
  if (isLong || /^(help|version|usage|manual)$/.test(name) || /deprecated|^the opposite of/i.test(description))
    return -2;
  const hasShortFlag = [flag, ...aliases].some((one) => one.length === 2);
  const isEveryday = EVERYDAY.has(name) || SCOPES.has(name);
  return 3 * Number(isEveryday) + 2 * Number(hasShortFlag) - Number(name.startsWith('no_')) - Number(risk === 'runs');
}

/** The options that most of the tools have alike. */
function sharedOptions(tools: readonly LearnedTool[]): Set<string> {
  const counts = new Map<string, number>();
  for (const key of tools.flatMap(({ parameters }) => parameters.map(keyOf)))
    counts.set(key, (counts.get(key) ?? 0) + 1);
  const least = Math.max(FEWEST_TO_SHARE, 0.75 * tools.length);
  return new Set([...counts].filter(([, count]) => count >= least).map(([key]) => key));
}

const keyOf = ({ flag, description }: LearnedParameter): string => `${flag} ${description}`;
