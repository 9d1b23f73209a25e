import { createHash } from 'node:crypto';
import type { ServerSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { log } from '../../../system/log.js';
import { redact } from '../../../system/redactor.js';
import { stateStore } from '../../../system/state/file-store.js';
import { isListings, type ServerInventory } from './inventory.js';

/** A lazy server's lists, kept between runs. If they cannot be, the server is just started to ask. */
export class InventoryCache {
  readonly #store = stateStore({ name: 'catalogs', version: 1, isValid: isListings, isCache: true });
  readonly #key: string;
  #latest: ServerInventory | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: ServerSettings) {
    const { transport } = settings;
    const definition = transport.type === 'stdio' ? { ...transport, cwd: transport.cwd ?? process.cwd() } : transport;
    this.#key = createHash('sha256').update(JSON.stringify(definition)).digest('hex');
  }

  async read(): Promise<ServerInventory | undefined> {
    this.#latest = await this.#store.read(this.#key).catch((error) => this.#warn('read', messageOf(error)));
    return this.#latest;
  }

  save(listings: ServerInventory): void {
    if (listings === this.#latest) return;
    this.#latest = listings;
    this.#saving = this.#saving
      .then(async () => {
        if (listings === this.#latest) await this.#store.update(this.#key, () => this.#ifNoSecret(listings));
      })
      .catch((error) => this.#warn('stored', messageOf(error)));
  }

  async close(): Promise<void> {
    await this.#saving;
  }

  #ifNoSecret(listings: ServerInventory): ServerInventory | undefined {
    const text = JSON.stringify(listings);
    return redact(text) === text ? listings : this.#warn('stored', 'They quote a secret from the config.');
  }

  #warn(action: string, cause: string): undefined {
    log.warn(`The lists of the lazy server "${this.settings.name}" cannot be ${action}. ${cause}`);
  }
}
