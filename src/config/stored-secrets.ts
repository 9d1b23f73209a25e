// What `${file:PATH}` and `${keychain:NAME}` stand for, during one reading of a config.
import { existsSync } from 'node:fs';
import { messageOf } from '../core/errors.js';
import { KeychainError, MAX_SECRET_KIB, problemWithSecretName, readSecrets } from '../system/keychain/keychain.js';
import { absolutePath } from '../system/paths/folders.js';
import type { Redactor } from '../system/redactor.js';
import { declareStoredSecret } from './secrets.js';
import { readFileBytes } from './text-file.js';
import { EntryError, fill, referencesIn, type SecretStores } from './variables.js';

export class StoredSecrets implements SecretStores {
  /** The keychain is asked once, for all names, so that a silent one costs one wait. */
  #keychain: Map<string, string> | KeychainError | undefined;

  constructor(
    private readonly config: unknown,
    /** Where relative paths start. */
    private readonly base: string,
    private readonly redactor: Redactor,
  ) {}

  /** Every file that the config names, also in an entry that is off, since its secret is a secret all the same. */
  files(): string[] {
    const paths = this.#named('file').flatMap((written) => {
      try {
        return this.#pathOf(written);
      } catch (error) {
        if (error instanceof EntryError) return [];
        throw error;
      }
    });
    // A folder holds no secret's text, and hiding one that is named by mistake would hide all that is in it.
    return [...new Set(paths)].filter((path) => !existsSync(`${path}/.`));
  }

  file(written: string, isOptional: boolean): string | undefined {
    const path = this.#pathOf(written);
    if (isOptional && !existsSync(path)) return undefined;
    try {
      const value = secretText(readFileBytes(path), path);
      declareStoredSecret(`file:${written}`, value, this.redactor);
      return value;
    } catch (error) {
      throw new EntryError(messageOf(error));
    }
  }

  keychain(name: string, isOptional: boolean): string | undefined {
    const problem = problemWithSecretName(name);
    if (problem) throw new EntryError(`\${keychain:...}: ${problem}`);
    this.#keychain ??= this.#readKeychain();
    if (this.#keychain instanceof KeychainError) throw new EntryError(this.#keychain.message);
    const value = this.#keychain.get(name);
    if (value !== undefined) declareStoredSecret(`keychain:${name}`, value, this.redactor);
    else if (!isOptional)
      throw new EntryError(`The keychain has no secret "${name}". Store it: toolpier secret set ${name}`);
    return value;
  }

  #readKeychain(): Map<string, string> | KeychainError {
    try {
      return readSecrets(this.#named('keychain').filter((name) => !problemWithSecretName(name)));
    } catch (error) {
      if (error instanceof KeychainError) return error;
      throw error;
    }
  }

  #named(store: keyof SecretStores): string[] {
    const references = referencesIn(this.config).filter(({ kind }) => kind === store);
    return [...new Set(references.map(({ name }) => name))];
  }

  #pathOf(written: string): string {
    const path = fill(written).trim();
    if (path === '') throw new EntryError(`\${file:${written}} names no file. Give its path.`);
    return absolutePath(path, this.base);
  }
}

/** A secret as an editor or a shell saved it, without the last line break. `source` names it in an error. */
export function secretText(bytes: Buffer, source: string): string {
  if (bytes.length > MAX_SECRET_KIB * 1024)
    throw new Error(`${source} is larger than the limit of ${MAX_SECRET_KIB} KiB for a secret.`);
  const text = decode(bytes);
  if (text === undefined || text.includes('\0')) throw new Error(`${source} is not UTF-8 text. Save it as UTF-8.`);
  return text.replace(/\r{1,2}\n|\r/g, '\n').replace(/\n$/, '');
}

/** Windows PowerShell's `>` writes UTF-16, with a byte order mark. */
function decode(bytes: Buffer): string | undefined {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
