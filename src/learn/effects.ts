// A wrong `read` would open a hole, so an effect is only suggested, and counts once the user has confirmed it.
import { UsageError } from '../core/errors.js';
import { didYouMean, nameWords } from '../core/nearest.js';
import type { Effect } from '../core/tool.js';
import type { LearnedParameter, LearnedTool } from './to-tool.js';

const VERBS: Record<Effect, string> = {
  read: `list ls get show view display print status log logs diff describe inspect search find grep cat info explain
    version history compare count query blame top ps whoami`,
  write: 'add create new init initialize clone commit record fork comment append',
  destructive: `delete remove rm rmi prune purge clean clear drop destroy kill stop reset restore revert replace overwrite
    set unset edit update upgrade modify change rename move mv apply patch merge rebase push pull publish install uninstall
    run exec execute start restart manage download write save fix sync switch checkout login logout`,
};
const EFFECT_BY_VERB = new Map(
  Object.entries(VERBS).flatMap(([effect, verbs]) => verbs.split(/\s+/).map((verb) => [verb, effect as Effect])),
);
const LEADING_VERBS = /^[a-z]+((, (or |and )?| or | and |\/)[a-z]+)*/;
const SHOWS_A_CREDENTIAL = /token|password|credential/i;

/** Adds `suggestedEffect` where the tool's name and description agree on something milder than `destructive`. */
export function withSuggestedEffects(tools: readonly LearnedTool[]): LearnedTool[] {
  // A positional of a parent can name any of its subcommands.
  const isParent = ({ subcommand }: LearnedTool): boolean =>
    tools.some((other) => other.subcommand?.startsWith(subcommand ? `${subcommand} ` : ''));
  return tools.map((tool) => withSuggestion(tool, isParent(tool) && tool.parameters.some(({ flag }) => !flag)));
}

function withSuggestion({ parameters, ...tool }: LearnedTool, reachesOthers: boolean): LearnedTool {
  const marked = parameters.map((one): LearnedParameter => (isCommand(one) ? { ...one, risk: 'runs' } : one));
  const suggestedEffect = reachesOthers || marked.some(isCommand) ? undefined : effectOf(tool);
  return { ...tool, ...(suggestedEffect && { suggestedEffect }), parameters: marked };
}

/** Takes the suggestion for each of `names`, which are subcommands or tools. */
export function withEffectsConfirmed(tools: readonly LearnedTool[], names: readonly string[]): LearnedTool[] {
  const confirmed = new Set(names.map((name) => suggestedTool(name.trim(), tools)));
  return tools.map((tool) => {
    const { suggestedEffect: effect, ...rest } = tool;
    if (!effect || !confirmed.has(tool)) return tool;
    return { ...rest, effect, parameters: tool.parameters.filter(({ risk }) => effect !== 'read' || !risk) };
  });
}

function suggestedTool(name: string, tools: readonly LearnedTool[]): LearnedTool {
  const tool = tools.find((one) => one.name === name || one.subcommand === name);
  const known = tools.map((one) => one.subcommand ?? one.name);
  if (!tool) throw new UsageError(`--confirm: ${name} is not among the tools learned.${didYouMean(name, known)}`);
  if (tool.suggestedEffect) return tool;
  throw new UsageError(
    `--confirm: no effect is suggested for ${name}. Leave it out, and set its "effect" in the file.`,
  );
}

const isCommand = ({ flag, name }: LearnedParameter): boolean =>
  !flag && /^((sub)?command|cmd|script|program)(_|$)/.test(name);

function effectOf({ name, subcommand, description }: Omit<LearnedTool, 'parameters'>): 'read' | 'write' | undefined {
  const byName = nameWords(subcommand?.split(' ').at(-1) ?? name).flatMap((word) => EFFECT_BY_VERB.get(word) ?? []);
  const text = description.toLowerCase();
  const verbs = text.match(LEADING_VERBS)?.[0].split(/\W+/) ?? [];
  const laterVerbs = text.match(/(?<=\b(and|or|then) )[a-z]+/g) ?? [];
  const hasDescription = !subcommand || !/^run \S+ /.test(text) || !description.endsWith(` ${subcommand}.`);
  // A verb that we do not know may do anything: "version" is described as "Bump a package version".
  const byHelp = verbs
    .filter((word) => word !== 'or' && word !== 'and')
    .map((word) => effectOfVerb(word) ?? 'destructive');
  const effects = [
    ...byName,
    ...(hasDescription ? byHelp : []),
    ...laterVerbs.flatMap((word) => EFFECT_BY_VERB.get(word) ?? []),
  ];
  if (effects.length === 0 || effects.includes('destructive') || SHOWS_A_CREDENTIAL.test(name)) return undefined;
  return effects.includes('write') ? 'write' : 'read';
}

const effectOfVerb = (word: string): Effect | undefined =>
  EFFECT_BY_VERB.get(word) ??
  EFFECT_BY_VERB.get(word.replace(/e?s$/, '')) ??
  EFFECT_BY_VERB.get(word.replace(/s$/, ''));
