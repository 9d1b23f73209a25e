import type { ArgumentRuleEntry } from '../../config/policy-schema.js';
import { type JsonNumber, stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { globList } from '../../core/name-globs.js';
import { isWhole, rounded } from '../../core/numbers.js';
import { type Comparison, compileRuleSchema } from '../../system/json-schema.js';
import type { CatalogEntry } from '../catalog.js';
import type { Readings } from './readings.js';

const RULE_SHOWN_CHARS = 500;

const KEYWORDS_BY_TYPE = {
  string: ['pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  array: ['items', 'prefixItems', 'contains', 'minItems', 'maxItems'],
  object: ['properties', 'required', 'additionalProperties', 'propertyNames'],
};

const isFraction = (number: JsonNumber): boolean => !isWhole(number);

type Condition = (value: unknown, comparison: Comparison) => boolean;

/** An item of `deny` or `ask` that has `when` or `unless`. */
export class ArgumentRule {
  readonly glob: string;
  readonly isUnless: boolean;
  readonly argumentNames: readonly string[];
  /** Only a schema can take long to match. */
  readonly hasSchema: boolean;
  readonly text: string;
  /** Names the rule in a sentence. */
  readonly title: string;
  readonly #matchesTool: ReturnType<typeof globList>;
  readonly #conditions: ReadonlyMap<string, Condition>;

  constructor(
    readonly verdict: 'deny' | 'ask',
    written: ArgumentRuleEntry,
    profileName: string,
  ) {
    const named = Object.entries(written.when ?? written.unless ?? {});
    const text = stringifyExact(written);
    this.glob = written.tool;
    this.isUnless = !written.when;
    this.argumentNames = named.map(([name]) => name);
    this.hasSchema = named.some(([, expected]) => isJsonObject(expected));
    this.text = text.length > RULE_SHOWN_CHARS ? `${text.slice(0, RULE_SHOWN_CHARS)}…` : text;
    this.title = `the ${verdict} rule ${this.text} of the profile "${profileName}"`;
    this.#matchesTool = globList([written.tool]);
    this.#conditions = new Map(named.map(([name, expected]) => [name, this.#conditionFor(expected)]));
  }

  /** The gateway's own tools only lead to others, so a rule that is meant for those leaves them alone. */
  covers(entry: CatalogEntry): boolean {
    if (!this.#matchesTool(entry.names)) return false;
    if (!entry.source.isGatewaysOwn) return true;
    return this.verdict === 'deny' && this.argumentNames.every((name) => argumentNamesOf(entry).includes(name));
  }

  /** Where a tool may read an argument in several ways, the one that makes the rule bind counts. */
  binds(readings: ReadonlyMap<string, Readings>): boolean {
    const allMatch = [...this.#conditions].every(([name, condition]) => {
      const argument = readings.get(name);
      if (!argument) return false;
      const matches = (value: unknown): boolean => condition(value, argument.comparison);
      return this.isUnless ? argument.meant.every(matches) : [...argument.meant, ...argument.possible].some(matches);
    });
    return this.isUnless ? !allMatch : allMatch;
  }

  /** A server may read 4.99999999999999999999 as it is or as 5, so here too the reading that binds counts. */
  #conditionFor(expected: unknown): Condition {
    const exact = this.#comparedWith(expected);
    const nearest = rounded(expected, isFraction);
    const inexact = nearest === expected ? exact : this.#comparedWith(nearest);
    return (value, comparison) => {
      const matches = exact(value, comparison);
      const read = rounded(value, isFraction);
      if (matches !== this.isUnless || (read === value && inexact === exact)) return matches;
      return inexact(read, comparison);
    };
  }

  #comparedWith(expected: unknown): Condition {
    if (!isJsonObject(expected)) return (value, comparison) => comparison.isSame(value, expected);
    return compileRuleSchema(this.isUnless ? withImpliedType(expected) : expected);
  }
}

/** A rule sees fixed and unlisted arguments too, which the listed schema lacks. */
export function judgedSchemaOf({ tool, definition }: CatalogEntry): JsonObject {
  return tool.override?.wholeSchema ?? tool.fullSchema?.() ?? definition.inputSchema;
}

export function argumentNamesOf(entry: CatalogEntry): string[] {
  const { properties } = judgedSchemaOf(entry);
  return isJsonObject(properties) ? Object.keys(properties) : [];
}

/** In JSON Schema `{"pattern": "^acme/"}` matches all that is not a string, which would lift an `unless`. */
function withImpliedType(schema: JsonObject): JsonObject {
  const types = Object.entries(KEYWORDS_BY_TYPE)
    .filter(([, keywords]) => keywords.some((keyword) => keyword in schema))
    .map(([type]) => type);
  return types.length > 0 ? { type: types, ...schema } : schema;
}
