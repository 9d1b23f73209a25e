// JSON Schema, for rules on arguments. The validator is loaded at its first use, and with `require`, since a config is
// read without waiting.

import { createRequire } from 'node:module';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { messageOf } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { referenced } from '../core/json-text-arguments.js';
import { didYouMean } from '../core/nearest.js';
import { copyOf, rounded } from '../core/numbers.js';
import { compareNumbersExactly, replaceKeyword, standInFor } from './exact-keywords.js';

/** How `pattern`, `const` and `enum` see a value. One path has several spellings. */
export interface Comparison {
  spellingsOf(text: string): readonly string[];
  isSame(value: unknown, expected: unknown): boolean;
}

export interface SchemaProblem {
  path: (string | number)[];
  message: string;
}

/** The validator knows these, but they are not JSON Schema or would check nothing. */
const REFUSED_KEYWORDS = ['$async', 'id', 'nullable', 'format'];

function newValidator(options: Options, isDraft7 = false): Ajv {
  const Validator: typeof Ajv = createRequire(import.meta.url)(isDraft7 ? 'ajv' : 'ajv/dist/2020');
  return new Validator({ logger: false, strict: false, validateSchema: false, ownProperties: true, ...options });
}

let strictMetaSchema: { keywords: string[]; validate: ValidateFunction } | undefined;

/** Says what is wrong with a rule's schema, and where in it. */
export function ruleSchemaProblem(schema: JsonObject): SchemaProblem | undefined {
  strictMetaSchema ??= compileStrictMetaSchema();
  const { keywords, validate } = strictMetaSchema;
  const [error] = validate(rounded(schema)) ? [] : (validate.errors ?? []);
  if (error) {
    const { propertyName: keyword, message } = error;
    const path = pathOf(error);
    if (keyword === undefined) return { path, message: `not valid in a JSON Schema: it ${message}.` };
    if (keyword === 'format') return { path: [...path, keyword], message: 'formats are not checked. Use "pattern".' };
    const fix = didYouMean(keyword, keywords) || ' To compare with an object, write {"const": {...}}.';
    return { path: [...path, keyword], message: `unknown JSON Schema keyword.${fix}` };
  }
  try {
    compileRuleSchema(schema);
    return undefined;
  } catch (thrown) {
    return { path: [], message: `not a usable JSON Schema: ${messageOf(thrown)}` };
  }
}

function compileStrictMetaSchema(): NonNullable<typeof strictMetaSchema> {
  const validator = newValidator({ validateFormats: false });
  const keywords = Object.keys(validator.RULES.keywords).filter((keyword) => !REFUSED_KEYWORDS.includes(keyword));
  const validate = validator.compile({
    $dynamicAnchor: 'meta',
    allOf: [{ propertyNames: { enum: keywords } }, { $ref: 'https://json-schema.org/draft/2020-12/schema' }],
  });
  return { keywords, validate };
}

function pathOf({ instancePath }: ErrorObject): (string | number)[] {
  const keys = instancePath.split('/').slice(1);
  return keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key.replaceAll('~1', '/').replaceAll('~0', '~')));
}

export function compileRuleSchema(schema: JsonObject): (value: unknown, comparison: Comparison) => boolean {
  const validator = newValidator({ meta: false, passContext: true, strictSchema: true });
  type Test = (this: Comparison, value: unknown) => boolean;
  const replace = <Expected>(keyword: string, compile: (expected: Expected) => Test): void =>
    replaceKeyword(validator, keyword, compile);
  compareNumbersExactly(validator);
  const oneOf = (choices: unknown[]): Test =>
    function (value) {
      return choices.some((choice) => this.isSame(value, choice));
    };
  replace('enum', oneOf);
  replace('const', (expected) => oneOf([expected]));
  replace('pattern', (source: string) => {
    const pattern = patternOf(source);
    return function (value) {
      return typeof value !== 'string' || this.spellingsOf(value).some((spelling) => pattern.test(spelling));
    };
  });
  const validate = validator.compile(standInFor(schema));
  return (value, comparison) => {
    const holder = standInFor([value]);
    const place = { parentData: holder, parentDataProperty: 0, instancePath: '', rootData: holder, dynamicAnchors: {} };
    return validate.call(comparison, holder[0], place);
  };
}

export interface ArgumentSchema {
  /** How the value breaks the schema, if it does. */
  problemWith(value: unknown): string | undefined;
  /** A copy with the schema's defaults. For undefined, the argument's own default. */
  withDefaults(value: unknown): unknown;
}

/** Compiles only what one argument needs of a server's schema, so that a flaw elsewhere in it does no harm. */
export function compileArgumentSchema(toolSchema: JsonObject, name: string): ArgumentSchema {
  const tool: JsonObject = JSON.parse(JSON.stringify(toolSchema), (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (key === '$id' || key === '$schema') return undefined;
    return key === '$ref' ? value.replace(/^#(?=\/|$)/, '#/definitions/tool') : value;
  });
  const schemaIn = ({ properties, patternProperties, additionalProperties = true }: JsonObject): unknown => {
    const isDeclared = isJsonObject(properties) && Object.hasOwn(properties, name);
    return isDeclared ? properties[name] : Boolean(patternProperties) || additionalProperties;
  };
  const own = schemaIn(tool);
  const compile = (options: Options): ValidateFunction => {
    const regExp = Object.assign((source: string) => patternOf(source), { code: 'patternOf' });
    const isDraft7 = /draft-0\d/.test(String(toolSchema.$schema));
    return newValidator({ meta: false, validateFormats: false, code: { regExp }, ...options }, isDraft7)
      .removeKeyword('id')
      .compile({ properties: { value: own }, definitions: { tool } });
  };
  const check = compile({});
  // Servers often give a default that breaks their own schema, so defaults are filled in apart from the check.
  const fill = compile({ useDefaults: true, allErrors: true });
  return {
    problemWith(value) {
      const [error] = check({ value: rounded(value) }) ? [] : (check.errors ?? []);
      if (!error) return undefined;
      return `${[name, ...pathOf(error).slice(1)].join('.')} ${own === false ? 'is not one of its arguments' : error.message}`;
    },
    withDefaults(value) {
      const holder = {
        value: copyOf(value === undefined ? defaultOf(schemaIn(toolSchema), toolSchema) : value),
      };
      fill(holder);
      return holder.value;
    },
  };
}

/** The validator fills in only a default that stands beside the property, and none behind a reference. */
function defaultOf(schema: unknown, root: JsonObject): unknown {
  const found = new Set([schema]);
  for (const one of found) {
    if (!isJsonObject(one)) continue;
    if ('default' in one) return one.default;
    if (Array.isArray(one.allOf)) for (const part of one.allOf) found.add(part);
    if (typeof one.$ref === 'string') found.add(referenced(one.$ref, root));
  }
  return undefined;
}

/** People and other languages write escapes such as `\-`, which JavaScript takes only outside its Unicode mode. */
function patternOf(source: string): RegExp {
  try {
    return new RegExp(source, 'u');
  } catch {
    return new RegExp(source);
  }
}
