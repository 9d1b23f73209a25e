import { KEPT_OF_LONG_NAME, portableCharacters } from '../core/portable-names.js';
import type { Source } from '../core/source.js';

export { portableCharacters, portableName, withDigest } from '../core/portable-names.js';

/** The name as the config spells it, which is what the REST dialect lists. */
export function configuredName(name: string, prefix: Source['prefix']): string {
  return !prefix || carriesPrefix(name, prefix) ? name : prefix.text + name;
}

export function carriesPrefix(name: string, prefix: Source['prefix']): boolean {
  return prefix?.explicit === true && prefix.text !== '' && name.startsWith(prefix.text);
}

/** Whether `name`, in either spelling, could be one of this source's. */
export function couldBelongTo(name: string, { prefix }: Source): boolean {
  return portableCharacters(name).startsWith(portableCharacters(prefix?.text ?? '').slice(0, KEPT_OF_LONG_NAME));
}
