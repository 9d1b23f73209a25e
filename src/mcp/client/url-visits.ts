import type { ClientChannel } from '../../core/client.js';
import { Tally } from '../../core/tally.js';

const MAX_VISITS = 1000;

/** Who was sent to a URL, by the elicitation's id, until the server says that the visit is complete. */
export class UrlVisits {
  readonly #byId = new Map<string, { client: ClientChannel; caller: string }>();
  readonly #counts = new Tally();

  add(id: string, client: ClientChannel, caller: string): void {
    this.take(id);
    this.#byId.set(id, { client, caller });
    this.#counts.add(caller, 1);
    if (this.#byId.size > MAX_VISITS) this.#forgetOne();
  }

  /** Forgets the visit, and returns its client. */
  take(id: string): ClientChannel | undefined {
    const visit = this.#byId.get(id);
    this.#byId.delete(id);
    if (visit) this.#counts.add(visit.caller, -1);
    return visit?.client;
  }

  /** The caller with the most visits loses its oldest, so that a flood costs nobody else. */
  #forgetOne(): void {
    let chosen = { id: '', count: 0 };
    for (const [id, { caller }] of this.#byId) {
      const count = this.#counts.of(caller);
      if (count > chosen.count) chosen = { id, count };
    }
    this.take(chosen.id);
  }
}
