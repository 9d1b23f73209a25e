import { messageOf, ToolError } from '../../core/errors.js';
import { parseExact } from '../../core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { boundedTester } from '../../system/bounded-match.js';
import { type ArgumentSchema, compileArgumentSchema } from '../../system/json-schema.js';
import type { CatalogEntry } from '../catalog.js';
import { type ArgumentRule, argumentNamesOf, judgedSchemaOf } from './argument-rule.js';
import { isOwnPath, realPathsOf } from './own-paths.js';
import type { Decision, Profile } from './profile.js';
import { type CheckedCall, eachOf, innerPathReadings, pathReadings, type Readings, valueReadings } from './readings.js';

const schemasByTool = new WeakMap<CatalogEntry, Map<string, ArgumentSchema>>();
let testInTime: ReturnType<typeof boundedTester> | undefined;

/** Decides by the tool and its arguments. A call that a rule cannot judge is refused with a `denied` ToolError. */
export function decideCall(profile: Profile, entry: CatalogEntry, call: CheckedCall): Decision {
  const byTool = profile.decide(entry);
  if (byTool.verdict === 'deny') return byTool;
  const rules = profile.argumentRulesOn(entry);
  if (rules.length === 0) return byTool;

  // All are read first, so that no approval is asked for a call that a later rule cannot judge.
  const readings = new Map<string, Readings>();
  const seen = new Set<string>();
  for (const rule of rules) {
    for (const name of rule.argumentNames.filter((argument) => !seen.has(argument))) {
      seen.add(name);
      const found = judging(rule, entry, () => readingsOf(name, entry, call));
      if (found) readings.set(name, found);
    }
  }
  const binding = rules.find((rule) =>
    judging(rule, entry, () => (rule.hasSchema ? inTime(() => rule.binds(readings)) : rule.binds(readings))),
  );
  return binding ? { verdict: binding.verdict, rule: `its arguments fall under ${binding.title}.` } : byTool;
}

/** Whether a rule names a path that the gateway does not confine, so that the roots must be fetched for it. */
export function needsRoots(profile: Profile, entry: CatalogEntry): boolean {
  return profile
    .argumentRulesOn(entry)
    .some(({ argumentNames }) => argumentNames.some((name) => isOwnPath(name, entry)));
}

function judging<Value>(rule: ArgumentRule, { name }: CatalogEntry, judge: () => Value): Value {
  try {
    return judge();
  } catch (error) {
    throw new ToolError(`${name} is not allowed: ${rule.title} cannot judge this call. ${messageOf(error)}`, 'denied');
  }
}

function inTime(test: () => boolean): boolean {
  testInTime ??= boundedTester();
  const result = testInTime(test);
  if (result === undefined) throw new Error('A pattern takes too long to match. Send a shorter value.');
  return result;
}

/** Undefined if the argument is absent, and has no default. */
function readingsOf(
  name: string,
  entry: CatalogEntry,
  { args, realPaths, roots = [] }: CheckedCall,
): Readings | undefined {
  const given = Object.hasOwn(args, name) ? args[name] : undefined;
  if (entry.tool.relayed) {
    refuseOtherCase(name, entry, args);
    return relayedReadings(name, given, entry);
  }
  const inner = Object.entries(entry.tool.paths ?? {}).flatMap(([declared, { at }]) => {
    const real = realPaths?.get(declared);
    return real && at?.[0] === name ? [{ keys: at.slice(1), real }] : [];
  });
  const checked = entry.tool.leavesValuesUnchecked ? relayedReadings(name, given, entry) : undefined;
  if (inner.length > 0) return innerPathReadings(checked?.meant[0] ?? given, inner, roots);
  if (checked) return checked;
  if (given !== undefined && isOwnPath(name, entry)) {
    const folder = realPaths?.get('repo_path')?.[0] ?? roots[0];
    if (folder === undefined) throw new Error('The rule came while the call waited. Call again.');
    return pathReadings(given, realPathsOf(given, folder, entry), folder, roots);
  }
  const real = realPaths?.get(name);
  const isRepeated = given !== undefined && entry.tool.repeatedArguments?.includes(name);
  const values = [given].flat();
  if (!real && isRepeated) return values.length === 0 ? undefined : valueReadings(values, [values]);
  if (!real) return given === undefined ? undefined : valueReadings([given]);
  const from = entry.tool.paths?.[name]?.from;
  const base = (from && realPaths?.get(from)?.[0]) || roots[0];
  if (!isRepeated) return pathReadings(given, real, base ?? '/', roots);
  return eachOf(real.map((path, at) => pathReadings(values[at], [path], base ?? '/', roots)));
}

/** A server applies its own defaults, and may convert a value of the wrong type in place of refusing it. */
function relayedReadings(name: string, given: unknown, entry: CatalogEntry): Readings | undefined {
  const schema = schemaOf(name, entry);
  const meant: unknown[] = [];
  inTime(() => {
    const problem = given !== undefined && schema.problemWith(given);
    if (problem) throw new Error(`By the tool's schema, ${problem}. Correct it, and call again.`);
    meant.push(schema.withDefaults(given));
    // Some servers take null as it is, and others as an argument left out.
    if (given === null) meant.push(schema.withDefaults(undefined));
    return true;
  });
  const present = meant.filter((value) => value !== undefined);
  if (present.length === 0) return undefined;
  return valueReadings(present, typeof given === 'string' && !takesOnlyText(name, entry) ? parsed(given) : []);
}

function schemaOf(name: string, entry: CatalogEntry): ArgumentSchema {
  const schemas = schemasByTool.get(entry) ?? new Map<string, ArgumentSchema>();
  schemasByTool.set(entry, schemas);
  try {
    const schema = schemas.get(name) ?? compileArgumentSchema(judgedSchemaOf(entry), name);
    schemas.set(name, schema);
    return schema;
  } catch (error) {
    throw new Error(
      `The server's schema for ${name} cannot be read (${messageOf(error)}). Name the tool in a rule without arguments.`,
    );
  }
}

/** Servers written in Go or C# take `Force` for `force`. */
function refuseOtherCase(name: string, entry: CatalogEntry, args: JsonObject): void {
  const folded = (key: string): string => key.toUpperCase().toLowerCase();
  const other = Object.keys(args).find(
    (key) => key !== name && folded(key) === folded(name) && !argumentNamesOf(entry).includes(key),
  );
  if (other !== undefined) throw new Error(`Write the argument ${JSON.stringify(other)} as "${name}".`);
}

function takesOnlyText(name: string, entry: CatalogEntry): boolean {
  const { properties } = judgedSchemaOf(entry);
  const schema = isJsonObject(properties) ? properties[name] : undefined;
  return isJsonObject(schema) && schema.type === 'string';
}

function parsed(text: string): unknown[] {
  try {
    return [parseExact(text)];
  } catch {
    return [];
  }
}
