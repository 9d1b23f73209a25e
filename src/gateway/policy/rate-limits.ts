import type { Caller } from '../../core/caller.js';
import { RateLimitError } from '../../core/errors.js';
import type { Services } from '../../system/services.js';
import type { Layer } from './layer.js';
import type { Profile } from './profile.js';

/** Counts each caller's calls against the limit of each layer of its profile. The counts outlive a reload that leaves the limit alone. */
export class RateLimits {
  readonly #limiters = new Map<string, (caller: string) => Promise<number>>();

  async take({ layers }: Profile, caller: Caller, services: Services): Promise<void> {
    for (const layer of layers) await this.#takeFrom(layer, caller, services);
  }

  async #takeFrom({ name, settings: { rateLimit } }: Layer, caller: Caller, { state }: Services): Promise<void> {
    if (!rateLimit) return;
    const { calls, seconds } = rateLimit;
    const key = `${name}:${calls}/${seconds}`;
    const limiter = this.#limiters.get(key) ?? state.limiter(key, calls, seconds);
    this.#limiters.set(key, limiter);
    const wait = Math.ceil((await limiter(caller.name)) / 1000);
    if (wait > 0)
      throw new RateLimitError(
        `Too many calls: the profile "${name}" has a rateLimit of ${calls} in ${seconds} s. Try again in ${wait} s.`,
        wait,
      );
  }
}
