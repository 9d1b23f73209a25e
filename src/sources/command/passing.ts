import { END_OF_OPTIONS } from '../../config/parameter-order.js';
import type { Parameter } from '../../config/tool-parameter.js';
import { invalidArguments } from '../../core/arguments.js';
import type { JsonObject } from '../../core/json.js';
import type { Tool } from '../../core/tool.js';

/**
 * Takes a single value for an array that is `oneOrMany`. Refuses values for another program while the positional that
 * they follow is missing, since the program itself would read them.
 */
export function withPassingChecked(tool: Tool, parameters: readonly Parameter[]): Tool {
  const lists = parameters.filter(({ type, oneOrMany }) => oneOrMany && type === 'array');
  const passed = parameters.filter(({ passedAfter }) => passedAfter !== undefined && passedAfter !== END_OF_OPTIONS);
  if (lists.length === 0 && passed.length === 0) return tool;
  return {
    ...tool,
    async validate(args) {
      const single = lists.filter(({ name }) => isSingleValue(args[name]));
      const values = await tool.validate({
        ...args,
        ...Object.fromEntries(single.map(({ name }) => [name, [args[name]]])),
      });
      const issues = passed
        .filter(({ name, passedAfter = '' }) => isGiven(values, name) && !isGiven(values, passedAfter))
        .map(({ name, passedAfter }) => ({ message: `${name}: goes after "${passedAfter}", so give that too.` }));
      if (issues.length > 0) throw invalidArguments(tool.name, tool.inputSchema, values, issues);
      return values;
    },
  };
}

/** Some clients send an array as a string of JSON. */
const isSingleValue = (value: unknown): boolean =>
  typeof value === 'string' && !/^\s*\[\s*(".*")?\s*\]\s*$/s.test(value);

const isGiven = (values: JsonObject, name: string): boolean => [values[name] ?? ''].flat().some((item) => item !== '');
