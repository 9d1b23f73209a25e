import type { CallContext } from '../core/call-context.js';
import { ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import type { Roots } from '../core/roots.js';
import type { PathArgument } from '../core/tool.js';

/** The real paths of a call's path arguments, each checked against the roots. */
export async function confineArguments(
  declared: Readonly<Record<string, PathArgument>>,
  args: JsonObject,
  context: CallContext,
): Promise<Map<string, readonly string[]>> {
  const confined = new Map<string, readonly string[]>();
  for (const [name, { access, orRoot, from }] of Object.entries(declared)) {
    if (args[name] === undefined && !orRoot) continue;
    const roots = await context.roots();
    const given = args[name] === undefined ? [onlyRoot(roots, name)] : [args[name]].flat().map(String);
    const base = from === undefined ? undefined : confined.get(from)?.[0];
    confined.set(name, await Promise.all(given.map((path) => roots.confine(path, access, base))));
  }
  return confined;
}

function onlyRoot({ folders }: Roots, argument: string): string {
  const [root, other] = folders;
  if (root && !other) return root.path;
  const paths = folders.map(({ path }) => path).join(', ');
  throw new ToolError(`Give ${argument}, as there are several roots: ${paths}`, 'invalid');
}
