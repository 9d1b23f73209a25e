import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';
import { parseJsonObject } from '../../core/json.js';
import { StateError } from './file-store.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** Higher than that of any plain document, so that an earlier release says that it is too old to read this one. */
const SEALED_VERSION = 1000;

/** Encrypts documents with `redisKey`. Each is bound to its name, so one that is copied to another name does not open. */
export class Sealer {
  #derived: Buffer | undefined;

  constructor(private readonly secret: string | undefined) {}

  get hasKey(): boolean {
    return this.secret !== undefined;
  }

  seal(text: string, name: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key(name), nonce).setAAD(Buffer.from(name));
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    const sealed = Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
    return JSON.stringify({ version: SEALED_VERSION, sealed });
  }

  /** A document that was stored without a key is returned as it is. */
  open(stored: string, name: string): string {
    const sealed = parseJsonObject(stored)?.sealed;
    if (typeof sealed !== 'string') return stored;
    const key = this.#key(name);
    const bytes = Buffer.from(sealed, 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(name)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      throw new StateError(
        `The Redis key ${name} does not open with this "redisKey". Give every replica the one that it was stored with. Nothing was changed.`,
      );
    }
  }

  #key(name: string): Buffer {
    if (this.secret === undefined)
      throw new StateError(`The Redis key ${name} is encrypted. Set "redisKey" to the key that it was stored with.`);
    // A person may have chosen the secret, so each guess at it is made costly.
    this.#derived ??= scryptSync(this.secret, 'toolpier redisKey', 32);
    return this.#derived;
  }
}
