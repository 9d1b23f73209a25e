import type { Parameter, ParameterValue } from '../../config/tool-parameter.js';
import type { CommandTool } from '../../config/tools-file.js';

export type Values = Record<string, ParameterValue | undefined>;

/** What a program is given for one call. */
export interface Invocation {
  args: string[];
  input?: string | undefined;
  cwd?: string | undefined;
}

/** Puts the subcommand first, then each value in the order that the parameters were declared. */
export function invocationOf({ subcommand = '', parameters }: CommandTool, values: Values): Invocation {
  const words = subcommand.split(' ').filter(Boolean);
  const args = parameters.flatMap((parameter) => (parameter.stdin ? [] : argsFor(parameter, values[parameter.name])));
  const piped = parameters.find((parameter) => parameter.stdin);
  return { args: [...words, ...args], input: piped && values[piped.name]?.toString() };
}

function argsFor({ flag, join, optionalValue, arity = 1 }: Parameter, value: ParameterValue | undefined): string[] {
  if (value === undefined || value === false) return [];
  const items = Array.isArray(value) ? value.map(String) : [String(value)];
  if (!flag) return items;
  if (value === true) return [flag];
  // A one-letter option would take the "=" as part of its value.
  if (optionalValue && flag.length === 2) return [flag + value];
  if (join || optionalValue) return items.map((item) => `${flag}=${item}`);
  return items.flatMap((item, index) => (index % arity === 0 ? [flag, item] : [item]));
}
