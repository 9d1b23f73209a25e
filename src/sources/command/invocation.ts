import { END_OF_OPTIONS } from '../../config/parameter-order.js';
import type { Parameter, ParameterValue } from '../../config/tool-parameter.js';
import type { CommandTool } from '../../config/tools-file.js';

export type Values = Record<string, ParameterValue | undefined>;

/** What a program is given for one call. */
export interface Invocation {
  args: string[];
  input?: string | undefined;
  cwd?: string | undefined;
}

/** Puts the subcommand first, with the options that go before its words, then each value in the order that the parameters were declared. */
export function invocationOf({ subcommand = '', parameters }: CommandTool, values: Values): Invocation {
  const words = subcommand.split(' ').filter(Boolean);
  const argsOf = (some: Parameter[]): string[] => some.flatMap((one) => argsFor(one, values[one.name]));
  const start = words.flatMap((word, at) => [
    ...argsOf(parameters.filter(({ beforeWord }) => beforeWord === word && words.indexOf(word) === at)),
    word,
  ]);
  const rest = parameters.filter(({ stdin, beforeWord }) => !stdin && beforeWord === undefined);
  const firstPassed = rest.findIndex((one) => one.passedAfter === END_OF_OPTIONS && argsOf([one]).length > 0);
  const args =
    firstPassed < 0
      ? argsOf(rest)
      : [...argsOf(rest.slice(0, firstPassed)), END_OF_OPTIONS, ...argsOf(rest.slice(firstPassed))];
  const piped = parameters.find((parameter) => parameter.stdin);
  return { args: [...start, ...args], input: piped && values[piped.name]?.toString() };
}

function argsFor({ flag, join, optionalValue, arity = 1 }: Parameter, value: ParameterValue | undefined): string[] {
  if (value === undefined || value === false) return [];
  const items = Array.isArray(value) ? value.map(String) : [String(value)];
  if (!flag) return items;
  if (value === true) return [flag];
  // A one-letter option would take the "=" as part of its value.
  if (optionalValue && flag.length === 2) return items.map((item) => flag + item);
  if (join || optionalValue) return items.map((item) => `${flag}=${item}`);
  return items.flatMap((item, index) => (index % arity === 0 ? [flag, item] : [item]));
}
