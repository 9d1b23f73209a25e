import type { CallContext } from '../core/call-context.js';
import { ToolError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import type { Roots } from '../core/roots.js';
import type { PathArgument } from '../core/tool.js';

/** The real paths of a call's path arguments, each checked against the roots. */
export async function confineArguments(
  declared: Readonly<Record<string, PathArgument>>,
  args: JsonObject,
  context: CallContext,
): Promise<Map<string, readonly string[]>> {
  const confined = new Map<string, readonly string[]>();
  for (const [name, { access, orRoot, from, at }] of Object.entries(declared)) {
    const typed = at ? pathsAt(at, args) : args[name];
    if (typed === undefined && !orRoot) continue;
    const roots = await context.roots();
    const given = typed === undefined ? [onlyRoot(roots, name)] : [typed].flat().map(String);
    const base = from === undefined ? undefined : confined.get(from)?.[0];
    confined.set(name, await Promise.all(given.map((path) => roots.confine(path, access, base))));
  }
  return confined;
}

/** Undefined if there are none. */
function pathsAt(keys: readonly string[], args: JsonObject): string[] | undefined {
  let found: unknown[] = [args];
  for (const key of keys)
    found = found.flatMap((holder) => (isJsonObject(holder) && Object.hasOwn(holder, key) ? holder[key] : []));
  const paths = found.filter((path) => typeof path === 'string');
  return paths.length > 0 ? paths : undefined;
}

function onlyRoot({ folders }: Roots, argument: string): string {
  const [root, other] = folders;
  if (root && !other) return root.path;
  const paths = folders.map(({ path }) => path).join(', ');
  throw new ToolError(`Give ${argument}, as there are several roots: ${paths}`, 'invalid');
}
