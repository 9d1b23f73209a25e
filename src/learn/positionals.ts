// Which positionals a command takes, and which of them are meant for another program.

import type { Help } from './parse/help.js';
import { wordsOf } from './parse/lines.js';
import { FLAG } from './parse/option-spec.js';
import { isSpecialForm, type Positional, positionalsIn } from './parse/usage.js';

const MAX_POSITIONALS = 20;
const ANY_ARGUMENTS: Positional = { name: 'args', required: false, repeats: true, choices: undefined };
const ARGUMENTS = /(^|[-_])(args?|arguments?)$/i;
const PROGRAM = /^(command|cmd|prog|program|script|utility|executable|package|file)$/i;
const RUNS = /\b(runs?|exec|executes?|starts?|invokes?)\b/i;
const FOR_ANOTHER = /^(\w+ )?arguments (for|to|passed)\b/i;

export interface PlacedPositional extends Positional {
  /** The earlier positional after which the program stops reading options. */
  follows?: Positional;
}

export function positionalsOf(help: Help): PlacedPositional[] {
  const { forms } = help;
  if (forms.every(isSpecialForm)) return [ANY_ARGUMENTS];
  // A flag makes a form a mode, and so does a word before the options, as in `node inspect [options]`.
  const plain = forms.filter(
    (form) => !wordsOf(form).some((word) => FLAG.test(word)) && !/^[a-z]+ \[options/.test(form),
  );
  const [{ form, shown } = { form: '', shown: [] }] = (plain.length > 0 ? plain : forms)
    .map((form) => ({ form, shown: positionalsIn(form).slice(0, MAX_POSITIONALS) }))
    .sort((a, b) => b.shown.length - a.shown.length);
  const own = isExact(help, shown) ? shown : loosened(shown, forms);
  const hasSubcommands = help.subcommands.length > 0;
  return hasSubcommands || own.some(({ afterDashes }) => afterDashes) ? own : withPassing(own, form, help);
}

/** git shows as required what an option can stand in for, as in `git add --all`, and npm what has a default. */
function isExact({ forms, bracketed, rows }: Help, shown: readonly Positional[]): boolean {
  // grep's `--regexp` takes the place of its pattern.
  const hasPatternOption = rows.some(({ flags }) => flags.some(({ name }) => name === '--regexp'));
  const isVague = shown.some(
    ({ name, isOneOfSeveral }) =>
      name === 'action' || isOneOfSeveral || (hasPatternOption && /^patterns?$/i.test(name)),
  );
  return forms.length === 1 && !forms[0]?.includes('[<options>]') && bracketed.length === 0 && !isVague;
}

/** Where the usage is not exact, no positional is required and more may follow. */
function loosened(shown: readonly Positional[], forms: readonly string[]): Positional[] {
  const optional = shown.map((one) => ({ ...one, required: false, choices: undefined }));
  const last = optional.at(-1);
  if (!last)
    return forms.some((form) => form === '[<options>]' || positionalsIn(form).length > 0) ? [ANY_ARGUMENTS] : [];
  if (shown.some(({ repeats, afterDashes }) => repeats || afterDashes)) return optional;
  const all = forms.map((form) => positionalsIn(form));
  const repeats = all.flat().some((one) => one.repeats);
  if (repeats && shown.length === 1 && last.name !== 'action') return [{ ...last, repeats }];
  const takesMore =
    repeats || last.name === 'action' || last.isOneOfSeveral || all.some(({ length }) => length > shown.length);
  return takesMore ? [...optional, ANY_ARGUMENTS] : optional;
}

/** Finds the arguments for another program in a form that shows no `--`. */
function withPassing(positionals: Positional[], form: string, help: Help): PlacedPositional[] {
  const last = positionals.at(-1);
  if (!last || last === ANY_ARGUMENTS) return positionals;
  const earlier = positionals.slice(0, -1);
  const saysItRuns = RUNS.test(help.summary ?? '');
  const afterDashes = (count: number): Positional[] =>
    positionals.map((one, at) =>
      at < positionals.length - count ? one : { ...one, afterDashes: true, repeats: one === last || one.repeats },
    );
  if (!ARGUMENTS.test(last.name))
    return /^(command|cmd)$/i.test(last.name) && earlier.length === 0 && saysItRuns ? afterDashes(1) : positionals;
  const [target, program] = [earlier.at(-2), earlier.at(-1)];
  if (!program || !PROGRAM.test(program.name))
    return FOR_ANOTHER.test(help.positionalNotes.get(last.name.toLowerCase()) ?? '') ? afterDashes(1) : positionals;
  // A lone COMMAND may be one of the program's own subcommands.
  if (!target && !saysItRuns && !/script|file/i.test(program.name)) return positionals;
  // A program that shows its options last reads them anywhere.
  if (/(flags|options)\]$/i.test(form)) return afterDashes(2);
  // In `IMAGE [COMMAND] [ARG...]` the arguments do without the command. In `host [command [arg ...]]` they need it.
  const follows = target?.required && form.includes(`[${program.name}] `) ? target : program;
  return [...earlier, { ...last, repeats: true, follows }];
}
