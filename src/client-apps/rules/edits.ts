import { canonicalJson } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';
import type { FileEdit } from './types.js';

/** A list that only grows keeps the comments among its items. */
export function withEdit(file: ConfigFile, { keys, value }: FileEdit): ConfigFile {
  const old = file.at(keys);
  const isJsonList = Array.isArray(old) && Array.isArray(value) && !file.path.endsWith('.toml');
  if (!isJsonList || canonicalJson(value.slice(0, old.length)) !== canonicalJson(old)) return file.with(keys, value);
  return value.slice(old.length).reduce((edited: ConfigFile, item) => edited.withItem(keys, item), file);
}
