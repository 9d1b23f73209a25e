import { unescape as percentDecode } from 'node:querystring';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { BadFileError, SpecError, UnusableError } from './errors.js';
import { LIMITS, withCommas } from './limits.js';
import { shortened } from './values.js';

/** An operation as the spec has it. */
export interface Listed {
  /** In upper case. */
  readonly method: string;
  readonly path: string;
  readonly item: JsonObject;
  /** Undefined if it is not an object. */
  readonly operation: JsonObject | undefined;
}

/** A spec that has been read. Its `$ref`s are followed only as they are needed. */
export class Spec {
  readonly isSwagger: boolean;
  readonly #resolved = new Map<string, unknown>();
  #visited = 0;

  constructor(
    readonly root: JsonObject,
    private readonly targets: ReadonlyMap<string, unknown>,
    readonly label: string,
  ) {
    this.isSwagger = root.openapi === undefined && root.swagger !== undefined;
  }

  /** Counts work, since a small spec can refer to its parts so often that it becomes huge. */
  countVisits(values: number): void {
    this.#visited += values;
    if (this.#visited > LIMITS.expansion)
      throw new SpecError(
        `${this.label} is over the limit of ${withCommas(LIMITS.expansion)} values, with its $refs expanded. Use a smaller spec.`,
      );
  }

  /** The object itself, or the one that it refers to, with the keys beside each `$ref` on top. */
  follow(value: unknown): JsonObject {
    let object = isJsonObject(value) ? value : {};
    const followed = new Set<string>();
    while (typeof object.$ref === 'string') {
      const { $ref, ...beside } = object;
      if (followed.has($ref) || followed.size >= LIMITS.partsOfSchema) throw unusable($ref, 'leads to no end.');
      followed.add($ref);
      const target = this.resolve($ref);
      if (!isJsonObject(target)) throw unusable($ref, 'does not lead to an object.');
      object = { ...target, ...beside };
      this.countVisits(10 * Object.keys(object).length);
    }
    return object;
  }

  /** For a part that a call can do without. */
  followOrEmpty(value: unknown): JsonObject {
    try {
      return this.follow(value);
    } catch (error) {
      if (error instanceof UnusableError) return {};
      throw error;
    }
  }

  resolve(reference: string): unknown {
    const target = this.#resolved.get(reference) ?? this.#find(reference);
    if (target === undefined || target === null) throw unusable(reference, 'leads nowhere.');
    this.#resolved.set(reference, target);
    return target;
  }

  #find(reference: string): unknown {
    const [file = ''] = reference.split('#', 1);
    const fragment = reference.slice(file.length + 1);
    let target = this.targets.get(file);
    if (target instanceof BadFileError) throw unusable(reference, `cannot be followed. ${target.message}`);
    if (fragment !== '' && !fragment.startsWith('/')) return this.targets.get(reference);
    for (const step of fragment.split('/').slice(1)) {
      if (typeof target !== 'object' || target === null) return undefined;
      const written = step.replaceAll('~1', '/').replaceAll('~0', '~');
      const holder = target as JsonObject;
      const key = [percentDecode(written), written].find((spelling) => Object.hasOwn(holder, spelling));
      target = key === undefined ? undefined : holder[key];
    }
    return target;
  }
}

const unusable = (reference: string, problem: string): UnusableError =>
  new UnusableError(`Its $ref "${shortened(reference, 200)}" ${problem}`);
