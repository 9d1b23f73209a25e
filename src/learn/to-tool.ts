import { basename } from 'node:path';
import { END_OF_OPTIONS, FIND_OPTIONS } from '../config/parameter-order.js';
import type { Effect } from '../core/tool.js';
import type { Help } from './parse/help.js';
import { shorten } from './parse/lines.js';
import type { OptionRow } from './parse/option-rows.js';
import type { Flag } from './parse/option-spec.js';
import { optionsIn } from './parse/usage.js';
import { type PlacedPositional, positionalsOf } from './positionals.js';
import { riskOf } from './risks.js';
import { kindOf, type ValueKind } from './value-kind.js';

const MAX_PARAMETERS = 1000;
const NAME_CHARS = 64;
const ON_BY_DEFAULT = /\(default\strue\)$/;

export interface LearnedParameter extends ValueKind {
  name: string;
  description?: string | undefined;
  flag?: string;
  aliases?: string[];
  required?: true;
  risk?: 'runs' | 'writes' | undefined;
  unlisted?: true;
  beforeWord?: string;
  passedAfter?: string;
  /** Unset for an option of the command's own short help. It is not written to the file. */
  origin?: 'manual' | 'global';
}

export interface LearnedTool {
  name: string;
  description: string;
  subcommand?: string;
  effect: Effect;
  suggestedEffect?: Effect;
  parameters: LearnedParameter[];
}

type UnnamedOption = Omit<LearnedParameter, 'name'> & { flag: string };

/** Returns the tool for the command `words`, with its options before its positionals. */
export function toolOf(words: readonly string[], help: Help, listedAs?: string): LearnedTool {
  const [program = '', ...path] = words;
  const command = [basename(program).replace(/\.(m?js|py|sh|exe)$/, ''), ...path];
  const taken = new Set(['cwd', FIND_OPTIONS]);
  const unique = (wanted: string, instead: string): string => {
    let name = wanted === '' || wanted in Object.prototype || taken.has(wanted) ? instead : wanted;
    for (let count = 2; taken.has(name); count++) name = `${instead}_${count}`;
    taken.add(name);
    return name;
  };
  const named = (option: UnnamedOption): LearnedParameter => {
    const name = `${option.beforeWord && option.flag.length === 2 ? 'global_' : ''}${identifier(option.flag)}`;
    return { name: unique(name, `${name}_option`), ...option };
  };
  const own = optionsOf(help);
  // Names go first to the short help's options and the positionals, so that they are the same with or without a manual.
  const inShortHelp = own.filter(({ origin }) => !origin).map(named);
  const namesGiven = new Map<PlacedPositional | undefined, string>();
  const positionals = positionalsOf(help).map((positional): LearnedParameter => {
    const { name, required, repeats, choices, afterDashes, follows } = positional;
    const plain = identifier(name.toLowerCase());
    const given = unique(plain, `${plain}_argument`);
    namesGiven.set(positional, given);
    const passedAfter = afterDashes ? END_OF_OPTIONS : namesGiven.get(follows);
    return {
      name: given,
      type: repeats ? 'array' : 'string',
      description: shorten(help.positionalNotes.get(name.toLowerCase()) ?? ''),
      ...(required && { required }),
      ...(choices && { enum: choices }),
      ...(passedAfter && { passedAfter }),
      ...(passedAfter && /(args?|arguments|flags|options)$/.test(plain) && { risk: 'runs' }),
    };
  });
  const others = [...own.filter(({ origin }) => origin), ...inheritedOptions(help, own)].map(named);
  const options = [...inShortHelp, ...others].slice(0, MAX_PARAMETERS);
  return {
    name: identifier(command.filter((word) => !word.startsWith('-')).join('_')) || 'run',
    description: shorten(listedAs ?? '') ?? help.summary ?? `Run ${command.join(' ')}.`,
    ...(path.length > 0 && { subcommand: path.join(' ') }),
    effect: 'destructive',
    parameters: inOrder(options, positionals),
  };
}

/** find's tests, such as `-name`, make up the expression that follows its paths. */
function inOrder(options: LearnedParameter[], positionals: LearnedParameter[]): LearnedParameter[] {
  const tests = options.filter(({ flag = '' }) => /^-[a-z]{2}/.test(flag));
  const endsInExpression = positionals.at(-1)?.name === 'expression' && !positionals.some((one) => one.passedAfter);
  if (!endsInExpression || tests.length === 0) return [...options, ...positionals];
  // `-exec` and its like take words up to a terminator, which no parameter can write.
  const usable = tests.filter(({ flag = '' }) => !/^-(exec|ok)(dir)?$|^-not$/.test(flag));
  return [...options.filter((option) => !tests.includes(option)), ...positionals.slice(0, -1), ...usable];
}

/** The command's own `--quiet` stands for its parent's. A letter, such as git's `-C`, may mean something else in each. */
function inheritedOptions({ inherited = [] }: Help, own: readonly UnnamedOption[]): UnnamedOption[] {
  const taken = new Set(own.flatMap(({ flag, aliases = [] }) => [flag, ...aliases]));
  return [...new Set(inherited.map(({ beforeWord }) => beforeWord))].flatMap((beforeWord) => {
    const rows = inherited.filter((row) => row.beforeWord === beforeWord);
    return optionsOf({ rows, bracketed: [], forms: [] }).flatMap(({ aliases = [], ...option }): UnnamedOption[] => {
      if (taken.has(option.flag) && !(beforeWord && option.flag.length === 2)) return [];
      const free = aliases.filter((alias) => !taken.has(alias));
      for (const flag of [option.flag, ...free]) taken.add(flag);
      return [{ ...option, ...(free.length > 0 && { aliases: free }), ...(beforeWord && { beforeWord }) }];
    });
  });
}

function optionsOf({ rows, bracketed, forms }: Pick<Help, 'rows' | 'bracketed' | 'forms'>): UnnamedOption[] {
  const byFlag = new Map<string, UnnamedOption>();
  const inBrackets = new Map(
    bracketed.toReversed().flatMap((row) => row.flags.map(({ name }) => [name, row] as const)),
  );
  const repeating = new Set(bracketed.filter((row) => row.repeats).flatMap((row) => row.flags.map(({ name }) => name)));
  const described = rows.map((row) => ({
    ...row,
    flags: inBrackets.get(row.flags.at(-1)?.name ?? '')?.flags ?? row.flags,
  }));
  const all = [...described, ...bracketed, ...forms.flatMap((form) => optionsIn(form))].flatMap(splitNegations);

  for (const { flags: shown, description, repeats, origin } of all) {
    const flags = shown.filter(({ name }) => isReal(name));
    const fresh = flags.filter(
      ({ name }, at) => !byFlag.has(name) && flags.findIndex((flag) => flag.name === name) === at,
    );
    const main = fresh.find(({ name }) => name.startsWith('--')) ?? fresh[0];
    if (description && !origin) for (const flag of flags) allowBothForms(byFlag.get(flag.name), flag, flags.length);
    if (!main || byFlag.size >= MAX_PARAMETERS) continue;
    // `-o, --output FILE` shows the value once. In `-p, --style=slash`, where --style is known, -p takes none.
    const showsValue = (flag: Flag) => flag.placeholders.length > 0 && !(flag.optional && flag.name.length === 2);
    const isSelfContained = main.placeholders.length > 0 || fresh.length < flags.length;
    const valued = isSelfContained ? main : (flags.findLast(showsValue) ?? main);
    const aliases = fresh.filter((flag) => flag !== main).map(({ name }) => name);
    const kind = kindOf(
      { ...valued, name: main.name, joined: valued.joined && main.name.length > 2 },
      description,
      repeats || repeating.has(main.name),
    );
    const option: UnnamedOption = {
      ...kind,
      description: describe(description, valued, kind),
      flag: main.name,
      ...(aliases.length > 0 && { aliases }),
      risk: riskOf({ ...valued, name: main.name }, description),
      ...(origin && { origin }),
    };
    for (const { name } of fresh) byFlag.set(name, option);
  }
  return [...new Set(byFlag.values())];
}

/** A value is optional if `--time` and `--time=WORD` each have a row of their own. */
function allowBothForms(
  known: UnnamedOption | undefined,
  { name, placeholders, joined }: Flag,
  flagsInRow: number,
): void {
  if (known?.flag !== name || !name.startsWith('--')) return;
  const gainsValue = known.type === 'boolean' && joined;
  const losesValue = known.join && placeholders.length === 0 && flagsInRow === 1;
  if (gainsValue || losesValue) Object.assign(known, { type: 'string', join: true, optionalValue: true });
}

/** `--[no-]color` and `--color / --no-color` are two options, not two names for one. */
function splitNegations(row: OptionRow): OptionRow[] {
  const names = row.flags.map(({ name }) => name);
  const negations = row.flags.filter(
    ({ name, isOpposite }) => isOpposite || (name.startsWith('--no-') && names.includes(`--${name.slice(5)}`)),
  );
  const implied = row.flags
    .filter(({ negatable }) => negatable)
    .map((flag) => ({ ...flag, name: `--no-${flag.name.slice(2)}` }));
  // A switch of cobra's that is on by default is turned off by a value.
  const turnedOff = row.flags
    .filter(
      ({ name, placeholders: [shown] }) =>
        name.startsWith('--') && (shown ? shown === 'true:' : ON_BY_DEFAULT.test(row.description)),
    )
    .map((flag) => ({ ...flag, name: `${flag.name}=false` }));
  const opposites = [...negations, ...implied, ...turnedOff].map((flag) => ({
    ...(row.origin && { origin: row.origin }),
    flags: [{ ...flag, placeholders: [] }],
    description: `The opposite of ${names.find((name) => name.startsWith('--') && name !== flag.name)}`,
  }));
  return [{ ...row, flags: row.flags.filter((flag) => !negations.includes(flag)) }, ...opposites];
}

/** `-NUM` and `--TYPE-format` stand for whole families of options. */
const isReal = (flag: string): boolean => !/^-[A-Z]{3,}$|^-#|^--(.*-)?[A-Z]{3,}(-|$)|-$/.test(flag) || flag === '-#';

function describe(description: string, { placeholders }: Flag, { type, enum: choices }: ValueKind): string | undefined {
  const text = shorten(description);
  const shape = placeholders.join(' ');
  const isInformative = /[^\w<>-]/.test(shape.replace(/\.\.\.$|.*:$/, '')) || (shape !== '' && text === undefined);
  return isInformative && !choices && type !== 'boolean' ? `${shorten(shape)}${text ? `: ${text}` : ''}` : text;
}

function identifier(text: string): string {
  return text
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .slice(0, NAME_CHARS);
}
