import type { CallContext } from '../../core/call-context.js';
import { ToolError } from '../../core/errors.js';
import type { Root, Roots } from '../../core/roots.js';
import { innermostRoot } from '../../system/paths/roots.js';
import type { GatewayConfig } from '../config.js';
import type { Profile } from './profile.js';

/** The folders that every layer of the profile allows. One is writable only where all of them say so. */
export async function rootsOfLayers(profile: Profile, context: CallContext, config: GatewayConfig): Promise<Roots> {
  const narrowing = profile.layers.filter(({ settings }) => settings.roots);
  if (narrowing.length < 2) return config.rootsFor(context, profile);
  const allowed = await Promise.all(narrowing.map((layer) => config.rootsFor(context, layer)));
  const roots = allowed.map(({ folders }) => folders).reduce(inCommon);
  if (roots.length > 0) return config.rootsFor(context, { settings: { ...profile.settings, roots: [...roots] } });
  const names = narrowing.map(({ name }) => `"${name}"`).join(', ');
  throw new ToolError(`No folder is allowed: the "roots" of the profiles ${names} have none in common.`, 'denied');
}

function inCommon(these: readonly Root[], those: readonly Root[]): readonly Root[] {
  const paths = new Set([...these, ...those].map(({ path }) => path));
  return [...paths].flatMap((path) => {
    const one = innermostRoot(path, these);
    const other = innermostRoot(path, those);
    return one && other ? { path, readOnly: one.readOnly || other.readOnly } : [];
  });
}
