import { createHash } from 'node:crypto';
import type { ServerSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import type { Services } from '../../../system/services.js';
import type { StateStore } from '../../../system/state/file-store.js';
import { isServerInventory, type ServerInventory } from './inventory.js';

/** A lazy server's lists, kept between runs. If they cannot be, the server is just started to ask. */
export class InventoryCache {
  readonly #store: StateStore<ServerInventory>;
  readonly #key: string;
  #latest: ServerInventory | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
  ) {
    this.#store = services.state.localStore({
      name: 'catalogs',
      version: 1,
      isValid: isServerInventory,
      isCache: true,
    });
    const { transport } = settings;
    const definition =
      transport.type === 'stdio'
        ? { ...transport, inheritedEnv: undefined, cwd: transport.cwd ?? services.workingFolder }
        : transport;
    this.#key = createHash('sha256').update(JSON.stringify(definition)).digest('hex');
  }

  async read(): Promise<ServerInventory | undefined> {
    this.#latest = await this.#store.read(this.#key).catch((error) => this.#warn('read', messageOf(error)));
    return this.#latest;
  }

  save(inventory: ServerInventory): void {
    if (inventory === this.#latest) return;
    this.#latest = inventory;
    this.#saving = this.#saving
      .then(async () => {
        if (inventory === this.#latest) await this.#store.update(this.#key, () => this.#ifNoSecret(inventory));
      })
      .catch((error) => this.#warn('stored', messageOf(error)));
  }

  async close(): Promise<void> {
    await this.#saving;
  }

  #ifNoSecret(inventory: ServerInventory): ServerInventory | undefined {
    const text = JSON.stringify(inventory);
    return this.services.redactor.redact(text) === text
      ? inventory
      : this.#warn('stored', 'They quote a secret from the config.');
  }

  #warn(action: string, cause: string): undefined {
    this.services.log.warn(`The lists of the lazy server "${this.settings.name}" cannot be ${action}. ${cause}`);
  }
}
