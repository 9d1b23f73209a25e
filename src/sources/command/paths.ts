import type { Parameter } from '../../config/tool-parameter.js';
import type { CallContext } from '../../core/call-context.js';
import type { PathAccess } from '../../core/roots.js';
import type { Effect, PathArgument } from '../../core/tool.js';
import type { Values } from './invocation.js';

type PathArguments = Record<string, PathArgument>;

const ACCESS_BY_EFFECT: Record<Effect, PathAccess> = { read: 'read', write: 'write', destructive: 'clear' };

export function pathArguments(parameters: readonly Parameter[], effect: Effect, from?: string): PathArguments {
  const access = ACCESS_BY_EFFECT[effect];
  return Object.fromEntries(parameters.filter(({ path }) => path).map(({ name }) => [name, { access, from }]));
}

/** Puts the path that was checked in place of the one that was typed, which the program might resolve differently. */
export async function withConfinedPaths(values: Values, paths: PathArguments, context: CallContext): Promise<Values> {
  const confined = { ...values };
  for (const [name, { access }] of Object.entries(paths)) {
    if (values[name] === undefined) continue;
    const realPaths = Array.isArray(values[name]) ? context.paths(name) : [context.path(name)];
    if (access === 'clear') {
      // `clear` checks a link itself, as suits `rm`. Another program would write through it.
      const roots = await context.roots();
      for (const path of realPaths) await roots.confine(path, 'write');
    }
    const { hiddenFiles } = await context.roots();
    for (const path of realPaths) await hiddenFiles?.refuseForProgram(path, path);
    confined[name] = [...realPaths];
  }
  return confined;
}
