// Moves the secrets that are written out in an entry to the keychain.

import { isSecretVariable } from '../config/secrets.js';
import { entriesOf } from '../config/values.js';
import { fillValues, referencesIn } from '../config/variables.js';
import { isJsonObject } from '../core/json.js';
import { readSecrets, storeSecret } from '../system/keychain/keychain.js';
import type { ConfiguredServer } from './configured.js';
import type { ConfigFile } from './files/config-file.js';

const LONGEST_NAME = 120;

export interface LiteralSecret {
  /** Its key path in toolpier's config. */
  keys: string[];
  /** The server's name and the setting's, as in `hub.TOKEN`. */
  name: string;
  value: string;
}

export function literalSecretsOf({ name, keys, entry }: ConfiguredServer): LiteralSecret[] {
  const oauth = isJsonObject(entry.oauth) ? { clientSecret: entry.oauth.clientSecret } : {};
  return Object.entries({ env: entry.env, headers: entry.headers, oauth }).flatMap(([section, values]) =>
    entriesOf(values).flatMap(([key, written]) => {
      if (typeof written !== 'string' || /(?<!\$)\$\{/.test(written) || referencesIn(written, true).length > 0)
        return [];
      const { value = '' } = fillValues({ value: written });
      const hasPassword = URL.canParse(value) && new URL(value).password !== '';
      const isSecret = value.trim() !== '' && (hasPassword || isSecretVariable(key, value));
      return isSecret ? [{ keys: [...keys, section, key], name: `${name}.${key}`, value }] : [];
    }),
  );
}

/** Stores the secret, and returns the config with a reference in its place. No other secret is overwritten. */
export function movedToKeychain(config: ConfigFile, { keys, name, value }: LiteralSecret): ConfigFile {
  const base = name
    .replace(/[^\w.@/-]/g, '-')
    .replace(/^(?![A-Za-z_])/, '_')
    .slice(0, LONGEST_NAME);
  for (let count = 1; ; count++) {
    const free = count > 1 ? `${base}-${count}` : base;
    const stored = readSecrets([free]).get(free);
    if (stored === undefined) storeSecret(free, value);
    if (stored === undefined || stored === value) return config.with(keys, `\${keychain:${free}}`);
  }
}
