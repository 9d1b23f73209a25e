import { basename } from 'node:path';
import type { Effect } from '../core/tool.js';
import type { Help } from './parse/help.js';
import { shorten, wordsOf } from './parse/lines.js';
import type { OptionRow } from './parse/option-rows.js';
import { FLAG, type Flag } from './parse/option-spec.js';
import { isSpecialForm, optionsIn, type Positional, positionalsIn } from './parse/usage.js';
import { riskOf } from './risks.js';
import { kindOf, type ValueKind } from './value-kind.js';

const MAX_PARAMETERS = 1000;
const NAME_CHARS = 64;
const ANY_ARGUMENTS: Positional = { name: 'args', required: false, repeats: true, choices: undefined };

export interface LearnedParameter extends ValueKind {
  name: string;
  description?: string | undefined;
  flag?: string;
  aliases?: string[];
  required?: true;
  risk?: 'runs' | 'writes' | undefined;
  unlisted?: true;
  beforeWord?: string;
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
  const taken = new Set(['cwd']);
  const unique = (wanted: string, instead: string): string => {
    let name = wanted === '' || wanted in Object.prototype || taken.has(wanted) ? instead : wanted;
    for (let count = 2; taken.has(name); count++) name = `${instead}_${count}`;
    taken.add(name);
    return name;
  };
  const options = optionsOf(help).map((option): LearnedParameter => {
    const name = identifier(option.flag);
    return { name: unique(name, `${name}_option`), ...option };
  });
  const positionals = positionalsOf(help.forms).map(({ name, required, repeats, choices }): LearnedParameter => {
    const plain = identifier(name.toLowerCase());
    return {
      name: unique(plain, `${plain}_argument`),
      type: repeats ? 'array' : 'string',
      description: shorten(help.positionalNotes.get(name.toLowerCase()) ?? ''),
      ...(required && { required }),
      ...(choices && { enum: choices }),
    };
  });
  return {
    name: identifier(command.filter((word) => !word.startsWith('-')).join('_')) || 'run',
    description: shorten(listedAs ?? '') ?? help.summary ?? `Run ${command.join(' ')}.`,
    ...(path.length > 0 && { subcommand: path.join(' ') }),
    effect: 'destructive',
    parameters: [...options, ...positionals],
  };
}

function optionsOf({ rows, bracketed, forms }: Help): UnnamedOption[] {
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

  for (const { flags: shown, description, repeats } of all) {
    const flags = shown.filter(({ name }) => isReal(name));
    const fresh = flags.filter(
      ({ name }, at) => !byFlag.has(name) && flags.findIndex((flag) => flag.name === name) === at,
    );
    const main = fresh.find(({ name }) => name.startsWith('--')) ?? fresh[0];
    if (description) for (const flag of flags) allowBothForms(byFlag.get(flag.name), flag, flags.length);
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
  const opposites = [...negations, ...implied].map((flag) => ({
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

/** Returns the positionals of the fullest form. With several forms, none is required and more may follow. */
function positionalsOf(forms: readonly string[]): Positional[] {
  if (forms.length === 0) return [ANY_ARGUMENTS];
  const hasMode = (form: string): boolean => wordsOf(form).some((word) => FLAG.test(word));
  const plain = forms.filter((form) => !hasMode(form));
  if (forms.every(isSpecialForm)) return [ANY_ARGUMENTS];
  const [fullest = []] = (plain.length > 0 ? plain : forms)
    .map((form) => positionalsIn(form))
    .sort((a, b) => b.length - a.length);
  const some = fullest.slice(0, 20);
  // git shows as required what an option can stand in for, as in `git add --all`.
  if (forms.length === 1 && !forms[0]?.includes('[<options>]') && !some.some(({ name }) => name === 'action'))
    return some;
  const isOpenEnded =
    some.some(({ repeats }) => repeats) ||
    (some.at(-1)?.name !== 'action' && forms.every((form) => positionalsIn(form).length <= some.length));
  return [
    ...some.map((one) => ({ ...one, required: false, choices: undefined })),
    ...(isOpenEnded ? [] : [ANY_ARGUMENTS]),
  ];
}

function identifier(text: string): string {
  return text
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .slice(0, NAME_CHARS);
}
