import { isJsonObject, type JsonObject } from '../../../core/json.js';

/** The `$ref`s of one schema. Only pointers into the schema itself are followed. */
export class References {
  readonly #uses = new Map<unknown, number>();

  constructor(private readonly root: JsonObject) {
    // Only what the root leads to is counted, since a server may give each tool all of its definitions.
    const reached = new Set<unknown>([root]);
    this.#uses.set(root, 1);
    for (const node of reached) {
      if (typeof node !== 'object' || node === null) continue;
      for (const [key, inner] of Object.entries(node)) {
        if (key === '$ref' && typeof inner === 'string') {
          const target = this.targetOf(inner);
          this.#uses.set(target, (this.#uses.get(target) ?? 0) + 1);
          reached.add(target);
        } else if (node !== root || (key !== '$defs' && key !== 'definitions')) reached.add(inner);
      }
    }
  }

  targetOf(ref: string): unknown {
    if (ref !== '#' && !ref.startsWith('#/')) return undefined;
    let node: unknown = this.root;
    for (const step of ref.split('/').slice(1).map(decoded)) {
      if (!(isJsonObject(node) || Array.isArray(node)) || !Object.hasOwn(node, step)) return undefined;
      node = Reflect.get(node, step);
    }
    return node;
  }

  isShared(target: unknown): boolean {
    return (this.#uses.get(target) ?? 0) > 1;
  }
}

/** The `$` keeps the name apart from every keyword and global type. */
export function typeNameFor(ref: string, isTaken: (name: string) => boolean): string {
  const last = decoded(ref.slice(ref.lastIndexOf('/') + 1));
  const base = `$${last.replace(/^__schema\d*$|\W/g, '').slice(0, 40) || 'Node'}`;
  let name = base;
  for (let count = 2; isTaken(name); count++) name = `${base}${count}`;
  return name;
}

function decoded(step: string): string {
  let text = step;
  try {
    text = decodeURIComponent(step);
  } catch {
    // A percent sign that starts no escape stands for itself.
  }
  return text.replaceAll('~1', '/').replaceAll('~0', '~');
}
