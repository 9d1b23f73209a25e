import { portableCharacters, withDigest } from '../../../core/portable-names.js';
import type { Parameter } from '../operation.js';
import type { Listed } from './spec.js';
import { textOf } from './values.js';

const LONGEST_TOOL_NAME = 200;
const LONGEST_ARGUMENT = 64;
/** Some model providers refuse a whole request for one argument that is named otherwise. */
const ACCEPTED_ARGUMENT = /^(?!__proto__$)[\w.-]{1,64}$/;

/** A unique name for each operation. Rules bind names, so none depends on the order in which the spec lists them. */
export function toolNames(listed: readonly Listed[]): Map<Listed, string> {
  const claims = listed.map((one) => {
    const id = textOf(one.operation?.operationId)?.trim() ?? '';
    const hasId = /[a-z\d]/i.test(id);
    const route = `${one.method} ${one.path}`;
    const name = hasId ? portableCharacters(id) : wordsOf(`${one.method.toLowerCase()} ${one.path}`);
    // An id goes before a made name, one that needed no change before one that did, and a read before a write.
    const rank = [!hasId, name !== id, one.method !== 'GET'].map(Number).join('') + route;
    return { one, name: name.slice(0, LONGEST_TOOL_NAME), route, rank };
  });
  const wanted = new Set(claims.map(({ name }) => name));
  const given = new Set<string>();
  for (const claim of [...claims].sort((a, b) => (a.rank < b.rank ? -1 : 1))) {
    const first = claim.name;
    while (given.has(claim.name) || (claim.name !== first && wanted.has(claim.name)))
      claim.name = withDigest(first, claim.route + claim.name);
    given.add(claim.name);
  }
  return new Map(claims.map(({ one, name }) => [one, name]));
}

type Named = Pick<Parameter, 'name' | 'in'>;

/** The argument for each parameter: its own name, unless that is taken or clients would refuse it. */
export function argumentNames(parameters: readonly Named[], hasBody: boolean): Map<Named, string> {
  const names = new Map<Named, string>();
  const taken = new Set(hasBody ? ['body'] : []);
  const claim = (parameter: Named, name: string): void => {
    if (names.has(parameter) || taken.has(name) || !ACCEPTED_ARGUMENT.test(name)) return;
    names.set(parameter, name);
    taken.add(name);
  };
  const pathFirst = [...parameters].sort((a, b) => Number(b.in === 'path') - Number(a.in === 'path'));
  for (const parameter of pathFirst) claim(parameter, parameter.name);
  let count = 1;
  for (const parameter of pathFirst) {
    const plain = wordsOf(parameter.name).slice(0, LONGEST_ARGUMENT);
    const located = wordsOf(`${parameter.in} ${plain}`).slice(0, LONGEST_ARGUMENT - 4);
    if (!ACCEPTED_ARGUMENT.test(parameter.name)) claim(parameter, plain);
    claim(parameter, located);
    while (!names.has(parameter)) claim(parameter, `${located}_${++count}`);
  }
  return names;
}

const wordsOf = (text: string): string => (text.match(/[a-z\d-]+/gi) ?? []).join('_');
