// Carries a client's rules on tools, paths and editing over to toolpier.

import { canonicalJson } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';
import type { CarriedRules, FileEdit, RulesRequest } from './types.js';

export type { CarriedRules, FileEdit, MovingServer, RulesRequest } from './types.js';

/** Reads the client's files and writes nothing. Asked again after its answer was carried out, it changes nothing more. */
export function carryRules({ config }: RulesRequest): CarriedRules {
  return {
    config,
    profile: undefined,
    ownEntry: {},
    edits: [],
    staying: new Map(),
    builtInsOff: undefined,
    account: [],
  };
}

/** A list that only grows keeps the comments among its items. */
export function withEdit(file: ConfigFile, { keys, value }: FileEdit): ConfigFile {
  const old = file.at(keys);
  const isJsonList = Array.isArray(old) && Array.isArray(value) && !file.path.endsWith('.toml');
  if (!isJsonList || canonicalJson(value.slice(0, old.length)) !== canonicalJson(old)) return file.with(keys, value);
  return value.slice(old.length).reduce((edited: ConfigFile, item) => edited.withItem(keys, item), file);
}
