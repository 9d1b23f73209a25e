// One parameter of a tools file: how it is declared, and which values that declaration allows.
import * as z from 'zod';
import { messageOf } from '../core/errors.js';
import { isJsonNumber, type JsonNumber, stringifyExact } from '../core/exact-json.js';
import { compareNumbers, exactNumbersIn, isWhole } from '../core/numbers.js';

/** A number of any size, which otherwise behaves as `z.number()` does. */
const anyNumber = z
  .unknown()
  .check(({ value, issues }) => {
    if (!isJsonNumber(value)) issues.push({ code: 'invalid_type', expected: 'number', input: value });
  })
  .meta({ type: 'number' }) as z.ZodType<JsonNumber>;

const fields = z.strictObject({
  name: z.string().min(1),
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']).default('string'),
  description: z.string().optional(),
  flag: z.string().nullish().describe('The option that the value follows. Without one, the value is positional.'),
  required: z.boolean().default(false),
  enum: z
    .array(z.union([z.string(), anyNumber]))
    .min(1)
    .optional(),
  pattern: z.string().optional(),
  minimum: anyNumber.optional(),
  maximum: anyNumber.optional(),
  default: z.union([z.string(), anyNumber, z.boolean(), z.array(z.string())]).optional(),
  arity: z.int().min(1).optional().describe('How many values of an array follow each flag.'),
  join: z.boolean().optional().describe('Pass --flag=value as one argument.'),
  optionalValue: z.boolean().optional().describe('A call may give true for the bare flag. A value is joined to it.'),
  allowDash: z.boolean().optional().describe('A positional value may start with "-".'),
  path: z.boolean().optional().describe('The value is a path, and must lie inside the roots.'),
  stdin: z.boolean().optional().describe('The value goes to standard input.'),
  aliases: z.array(z.string().min(1)).optional().describe('Other spellings of the flag.'),
  oneOrMany: z.boolean().optional().describe('A call may give one value or a list. The flag is repeated for each.'),
  beforeWord: z.string().min(1).optional().describe('The word of the subcommand that this option goes before.'),
  passedAfter: z
    .string()
    .min(1)
    .optional()
    .describe('The value is for another program and may start with "-". It follows "--", or the positional named.'),
  unlisted: z.boolean().optional().describe('Left out of the listed schema, but accepted, and described on request.'),
  risk: z
    .enum(['runs', 'writes'])
    .optional()
    .describe('It can run a program or write a file, so a read tool does not take it.'),
});

export type Parameter = z.output<typeof fields>;
export type ParameterValue = NonNullable<Parameter['default']> | (string | JsonNumber)[];

export const parameterSchema = fields.superRefine((parameter, context) => {
  const problem = misplacedField(parameter) ?? contradiction(parameter) ?? refusedValue(parameter);
  if (problem) context.addIssue({ code: 'custom', path: [problem.field], message: problem.message });
});

/** The values that a call may give for `parameter`. */
export function valueSchema(
  parameter: Parameter,
  isExact = declaresExactNumbers(parameter),
): z.ZodType<ParameterValue> {
  if (parameter.type === 'boolean') return z.boolean();
  if (parameter.type !== 'array') {
    const item = itemSchema(parameter, isExact);
    const list = parameter.required ? z.array(item).min(1) : z.array(item);
    const others = [...(parameter.optionalValue ? [z.boolean()] : []), ...(parameter.oneOrMany ? [list] : [])];
    return others.length > 0 ? z.union([item, ...others]) : item;
  }
  const { arity = 1, required } = parameter;
  const list = z
    .array(itemSchema(parameter) as z.ZodType<string>)
    .refine((items) => items.length % arity === 0, `takes its values in groups of ${arity}.`);
  return required ? list.min(1) : list;
}

export const isNumeric = ({ type }: Parameter): boolean => type === 'number' || type === 'integer';

/** Whether its own `enum`, bounds or `default` have more digits than zod's numbers hold. */
export const declaresExactNumbers = (parameter: Parameter): boolean =>
  isNumeric(parameter) && exactNumbersIn(parameter).length > 0;

/** One value. With `isExact`, a number is judged by all of its digits. */
function itemSchema(parameter: Parameter, isExact = declaresExactNumbers(parameter)): z.ZodType<string | JsonNumber> {
  const schema = isExact ? exactItemSchema(parameter) : plainItemSchema(parameter);
  if (parameter.flag || parameter.stdin || parameter.allowDash || parameter.passedAfter) return schema;
  const fix = parameter.path ? 'Put "./" before it.' : 'Give another value.';
  return schema.refine(
    (value) => !String(value).startsWith('-'),
    `must not start with "-", which the program would read as an option. ${fix}`,
  );
}

function exactItemSchema({ type, minimum, maximum, enum: listed }: Parameter): z.ZodType<string | JsonNumber> {
  // Most clients round a long fraction that they read in the list.
  const matches = (value: JsonNumber, item: JsonNumber): boolean =>
    compareNumbers(value, item) === 0 || (!isWhole(item) && value === Number(String(item)));
  const isListed = (value: JsonNumber): boolean =>
    listed?.filter(isJsonNumber).some((item) => matches(value, item)) ?? true;
  return anyNumber
    .refine((value) => type === 'number' || isWhole(value), 'must be a whole number.')
    .refine((value) => minimum === undefined || compareNumbers(value, minimum) >= 0, `must be at least ${minimum}.`)
    .refine((value) => maximum === undefined || compareNumbers(value, maximum) <= 0, `must be at most ${maximum}.`)
    .refine(isListed, `must be one of ${listed?.join(', ')}.`);
}

function plainItemSchema({ type, pattern, minimum, maximum, enum: listed }: Parameter): z.ZodType<string | JsonNumber> {
  if (listed) return z.literal(listed as (string | number)[]);
  if (type === 'string' || type === 'array') {
    return pattern === undefined ? z.string() : z.string().regex(new RegExp(pattern, 'u'));
  }
  const number = type === 'integer' ? z.int() : z.number();
  const fromMinimum = minimum === undefined ? number : number.min(Number(minimum));
  return maximum === undefined ? fromMinimum : fromMinimum.max(Number(maximum));
}

interface FieldProblem {
  field: keyof Parameter;
  message: string;
}

const TYPES_BY_FIELD: [keyof Parameter, Parameter['type'][]][] = [
  ['enum', ['string', 'number', 'integer', 'array']],
  ['join', ['string', 'number', 'integer', 'array']],
  ['pattern', ['string', 'array']],
  ['path', ['string', 'array']],
  ['minimum', ['number', 'integer']],
  ['maximum', ['number', 'integer']],
  ['arity', ['array']],
  ['stdin', ['string']],
  ['passedAfter', ['string', 'array']],
  ['oneOrMany', ['string', 'number', 'integer', 'array']],
  ['optionalValue', ['string', 'number', 'integer']],
];

function misplacedField(parameter: Parameter): FieldProblem | undefined {
  const isSet = (field: keyof Parameter): boolean => parameter[field] !== undefined && parameter[field] !== false;
  for (const [field, types] of TYPES_BY_FIELD) {
    if (!isSet(field) || types.includes(parameter.type)) continue;
    return { field, message: `does not go with the type ${parameter.type}. Remove it, or use ${types.join(' or ')}.` };
  }
  const field = parameter.flag
    ? undefined
    : (['join', 'arity', 'aliases', 'optionalValue', 'oneOrMany', 'beforeWord'] as const).find(isSet);
  return field && { field, message: 'needs a "flag". Add one, or remove this key.' };
}

function contradiction(parameter: Parameter): FieldProblem | undefined {
  const { name, type, flag, stdin, path, join, required } = parameter;
  const { arity = 1, minimum, maximum } = parameter;
  const rules: [broken: unknown, field: keyof Parameter, message: string][] = [
    [name in Object.prototype, 'name', `"${name}" is reserved in JavaScript. Choose another name.`],
    [type === 'boolean' && !flag, 'flag', 'a boolean needs the flag that true stands for, such as "--all".'],
    [stdin && flag, 'stdin', 'a value goes to standard input or after a "flag". Remove one of the two.'],
    [stdin && path, 'stdin', 'text for standard input cannot be a "path". Remove one of the two.'],
    [parameter.optionalValue && path, 'optionalValue', 'a "path" always needs its value. Remove one of the two.'],
    [
      parameter.passedAfter && (flag || stdin),
      'passedAfter',
      'is for a positional. Remove "flag" and "stdin", or this key.',
    ],
    [parameter.unlisted && required, 'unlisted', 'a required parameter must be listed. Remove one of the two.'],
    [join && arity > 1, 'join', `only one value can be joined to a flag, but "arity" is ${arity}.`],
    [
      minimum !== undefined && maximum !== undefined && compareNumbers(minimum, maximum) > 0,
      'minimum',
      `is above the maximum, ${maximum}.`,
    ],
    [required && parameter.default !== undefined, 'default', 'would never be used, since the parameter is required.'],
  ];
  const rule = rules.find(([broken]) => broken);
  return rule && { field: rule[1], message: rule[2] };
}

/** What the file itself lists, in `enum` and `default`, must be what a call could give. */
function refusedValue(parameter: Parameter): FieldProblem | undefined {
  try {
    new RegExp(parameter.pattern ?? '', 'u');
  } catch (error) {
    return { field: 'pattern', message: `${messageOf(error)}.` };
  }
  if (!parameter.enum && parameter.default === undefined) return undefined;
  const refusal = (field: keyof Parameter, schema: z.ZodType, value: unknown): FieldProblem | undefined => {
    const issue = schema.safeParse(value).error?.issues[0];
    return issue && { field, message: `${stringifyExact(value)} is not a value of this parameter: ${issue.message}` };
  };
  const unlisted = itemSchema({ ...parameter, enum: undefined }, declaresExactNumbers(parameter));
  const inEnum = parameter.enum?.map((value) => refusal('enum', unlisted, value)).find(Boolean);
  if (inEnum || parameter.default === undefined) return inEnum;
  return refusal('default', valueSchema(parameter), parameter.default);
}
