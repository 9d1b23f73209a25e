// A program may have hundreds of options. Those marked `unlisted` cost a model nothing until it asks for them.
import { FIND_OPTIONS } from '../../config/parameter-order.js';
import type { Parameter } from '../../config/tool-parameter.js';
import { InvalidArguments, invalidArguments, signatureOf, typeOf } from '../../core/arguments.js';
import type { JsonObject } from '../../core/json.js';
import { nameWords, nearestNames } from '../../core/nearest.js';
import type { Tool } from '../../core/tool.js';

const MOST_DESCRIBED = 20;
const MOST_NEAR = 5;
const MOST_WRONG_NAMES = 10;
const QUERY_CHARS = 200;

type ToolMaker = (parameters: readonly Parameter[]) => Tool;

/** Lists only the tool's common arguments, and takes them all. `fixed` are those that a call may not give. */
export function withUnlistedOptions(make: ToolMaker, parameters: readonly Parameter[], fixed: JsonObject = {}): Tool {
  const tool = make(parameters.filter(({ unlisted }) => !unlisted));
  if (!parameters.some(({ unlisted }) => unlisted)) return tool;
  // A file may hold 20,000 options, and most of its tools are never called.
  let made: Tool | undefined;
  function whole(): Tool {
    made ??= make(parameters);
    return made;
  }
  const properties = (): Record<string, JsonObject> => propertiesOf(whole());
  const open = parameters.filter(({ name }) => !Object.hasOwn(fixed, name));
  const unlisted = open.filter((parameter) => parameter.unlisted);
  const finder = {
    type: 'string',
    description: `${unlisted.length} more options are accepted by name. Give words to look them up, or "*" for all names. Nothing runs.`,
  };
  const inputSchema = {
    ...tool.inputSchema,
    properties: { ...propertiesOf(tool), [FIND_OPTIONS]: finder },
    additionalProperties: true,
  };

  function lineOf(name: string): string {
    const { description } = properties()[name] ?? {};
    return `${name}: ${typeOf(properties()[name])}${description ? ` - ${description}` : ''}`;
  }

  function whyUnknown(name: string): string {
    const spelt = open.filter(({ flag, aliases = [] }) => [flag, ...aliases].some((one) => isSpelling(name, one)));
    const known = Object.keys(properties()).filter((one) => !Object.hasOwn(fixed, one));
    const near = new Set([...spelt.map((one) => one.name), ...nearestNames(name, known, MOST_NEAR)]);
    if (near.size === 0) return `there is no such argument. Look for it with ${FIND_OPTIONS}.`;
    return ['there is no such argument. The nearest are:', ...[...near].map(lineOf)].join('\n    ');
  }

  function lookUp(query: string): string {
    const found = matching(query.slice(0, QUERY_CHARS), open).map(({ name }) => name);
    const rest = found.length > 0 ? found.slice(MOST_DESCRIBED) : unlisted.map(({ name }) => name);
    return [
      'Nothing was run. Give these as arguments, like the listed ones.',
      ...found.slice(0, MOST_DESCRIBED).map(lineOf),
      ...(rest.length > 0 ? [`Look one of these up to see what it does: ${rest.join(', ')}`] : []),
    ].join('\n');
  }

  return {
    ...tool,
    inputSchema,
    fullSchema: () => ({ ...whole().inputSchema, properties: { ...properties(), [FIND_OPTIONS]: finder } }),
    async validate({ [FIND_OPTIONS]: query, ...args }) {
      // Some models fill every listed string with "".
      if (typeof query === 'string' && query !== '') return { [FIND_OPTIONS]: query };
      const issues = Object.keys(args)
        .filter((name) => !Object.hasOwn(properties(), name) && args[name] !== null)
        .slice(0, MOST_WRONG_NAMES)
        .map((name) => ({ path: [name], message: whyUnknown(name) }));
      if ((query ?? '') !== '') issues.push({ path: [FIND_OPTIONS], message: 'expected string' });
      if (issues.length > 0) throw invalidArguments(tool.name, inputSchema, { ...args, [FIND_OPTIONS]: query }, issues);
      try {
        return await whole().validate(args);
      } catch (error) {
        if (!(error instanceof InvalidArguments)) throw error;
        const problems = error.problems.replace(signatureOf(whole().inputSchema), () => signatureOf(inputSchema));
        throw new InvalidArguments(tool.name, problems);
      }
    },
    run(args, context) {
      const query = args[FIND_OPTIONS];
      return typeof query === 'string' ? lookUp(query) : tool.run(args, context);
    },
  };
}

const propertiesOf = ({ inputSchema }: Tool) => inputSchema.properties as Record<string, JsonObject>;

const isSpelling = (typed: string, flag: string | null | undefined): boolean =>
  typed === flag || typed === flag?.replace(/^-+/, '');

/** Best first: the flag itself, then words of the name, then words of the description. */
function matching(query: string, parameters: readonly Parameter[]): Parameter[] {
  const words = nameWords(query).filter((word) => word.length > 1);
  const typed = query.split(/[\s,]+/);
  const hitsIn = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  const scoreOf = ({ name, flag, aliases = [], description = '' }: Parameter): number => {
    const isNamed = [name, flag, ...aliases].some((one) => typed.some((word) => isSpelling(word, one)));
    return (isNamed ? 100 : 0) + 3 * hitsIn(name) + hitsIn(description);
  };
  return parameters
    .map((parameter) => ({ parameter, score: scoreOf(parameter) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ parameter }) => parameter);
}
