import { isJsonObject } from '../core/json.js';
import { nearest } from '../core/nearest.js';

/** Whether this is another program's key `apis`. One of ours has an entry with a spec, or one that is only a switch. */
export function areForeignApis(value: unknown): boolean {
  if (!isJsonObject(value)) return value !== undefined;
  const isOurs = (entry: unknown): boolean => {
    const keys = isJsonObject(entry) ? Object.keys(entry) : [];
    return keys.join() === 'enabled' || keys.some((key) => key === 'spec' || nearest(key, ['spec']) !== undefined);
  };
  return Object.keys(value).length > 0 && !Object.values(value).some(isOurs);
}
