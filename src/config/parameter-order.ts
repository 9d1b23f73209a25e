// Where a tool's parameters may stand among each other, so that a value meant for another program never becomes an option.
import type * as z from 'zod';
import type { Parameter } from './tool-parameter.js';

export const END_OF_OPTIONS = '--';
/** The argument by which a call asks for a tool's unlisted options. */
export const FIND_OPTIONS = 'find_options';

interface Ordered {
  subcommand?: string | undefined;
  parameters: Parameter[];
}

export function refuseWrongOrder(tool: Ordered, context: z.RefinementCtx): void {
  const hasUnlisted = tool.parameters.some(({ unlisted }) => unlisted);
  for (const [index, { name, beforeWord, passedAfter }] of tool.parameters.entries()) {
    const refuse = (field: keyof Parameter, message: string | undefined): void => {
      if (message) context.addIssue({ code: 'custom', path: ['parameters', index, field], message });
    };
    if (hasUnlisted && name === FIND_OPTIONS)
      refuse('name', `"${name}" is how a call asks for the unlisted options. Choose another name.`);
    if (beforeWord !== undefined && !tool.subcommand?.split(' ').includes(beforeWord))
      refuse('beforeWord', `"${beforeWord}" is not a word of the tool's "subcommand". Name one that is.`);
    if (passedAfter !== undefined) refuse('passedAfter', whyNotAfter(passedAfter, index, tool.parameters));
  }
}

function whyNotAfter(anchor: string, index: number, parameters: readonly Parameter[]): string | undefined {
  const start =
    anchor === END_OF_OPTIONS
      ? index
      : parameters.slice(0, index).findIndex((one) => one.name === anchor && isOwnPositional(one));
  if (start < 0) return `must be "--", or the name of an earlier positional that cannot start with "-".`;
  const option = parameters.slice(start).find(({ flag, beforeWord }) => flag && beforeWord === undefined);
  return option && `the option "${option.name}" would go to the other program. Move it before the positionals.`;
}

const isOwnPositional = ({ flag, stdin, allowDash, passedAfter }: Parameter): boolean =>
  !flag && !stdin && !allowDash && passedAfter === undefined;
