import { diffLines } from 'diff';
import type { ServerSettings } from '../../../config/settings.js';
import { stringifyExact } from '../../../core/exact-json.js';
import { isJsonObject, visibleJson } from '../../../core/json.js';
import { digestOf } from '../../../system/digest.js';
import { routeIfAny } from '../../../system/paths/protected-paths.js';
import type { Services } from '../../../system/services.js';
import type { StateStore } from '../../../system/state/file-store.js';
import type { Definition } from './inventory.js';

/** Replicas may run two versions of a server for a while, so a few that were accepted stay good. */
const VERSIONS_KEPT = 5;

interface Pin {
  name: string;
  /** Digests, the newest last. */
  accepted: string[];
  /** The definition that was accepted last. */
  definition?: Definition | undefined;
  /** One that was seen since, and waits for a person. */
  pending?: Definition | undefined;
}

export interface PendingChange {
  tool: string;
  digest: string;
  /** Lines that start with `+`, `-` or a space. */
  difference: string;
}

/** What a pinned server's tools are accepted to be. The first list that is ever seen is accepted. */
export class Pins {
  readonly #store: StateStore<Pin[]>;
  readonly #key: string;

  constructor(server: ServerSettings, services: Services) {
    this.#store = services.state.store({ name: 'pins', version: 1, isValid: isPins });
    this.#key = serverKey(server, services);
  }

  /** The digests that are accepted, or undefined before the first list. */
  async accepted(): Promise<Set<string> | undefined> {
    const pins = await this.#store.read(this.#key);
    return pins && acceptedIn(pins);
  }

  /** Notes the definitions that are not accepted. `withdrawn` are digests of some that are no longer listed. */
  async review(definitions: readonly Definition[], withdrawn: ReadonlySet<string>): Promise<Set<string>> {
    const reviewed = await this.#store.update(this.#key, (stored) => {
      if (!stored)
        return definitions.map((definition) => ({
          name: definition.name,
          accepted: [digestOf(definition)],
          definition,
        }));
      const pins = new Map(
        stored.map((pin) => [
          pin.name,
          pin.pending && withdrawn.has(digestOf(pin.pending)) ? { ...pin, pending: undefined } : pin,
        ]),
      );
      for (const definition of definitions) {
        const pin = pins.get(definition.name) ?? { name: definition.name, accepted: [] };
        const digest = digestOf(definition);
        if (pin.accepted.includes(digest)) continue;
        // Earlier versions pinned a definition with its numbers rounded. Such a pin passes once to the exact one.
        const roundedAt = pin.accepted.indexOf(digestOf(JSON.parse(stringifyExact(definition))));
        const change =
          roundedAt < 0 ? { pending: definition } : { definition, accepted: pin.accepted.with(roundedAt, digest) };
        pins.set(pin.name, { ...pin, ...change });
      }
      return [...pins.values()].filter(({ definition, pending }) => definition || pending);
    });
    return acceptedIn(reviewed ?? []);
  }

  async pending(): Promise<PendingChange[]> {
    const pins = (await this.#store.read(this.#key)) ?? [];
    return pins.flatMap(({ name, definition, pending }) =>
      pending ? { tool: name, digest: digestOf(pending), difference: differenceOf(definition, pending) } : [],
    );
  }

  /** Settles just the changes that a person was shown. One that is refused stays withheld. Returns how many there were. */
  async settle(digests: readonly string[], isAccepted: boolean): Promise<number> {
    let count = 0;
    await this.#store.update(this.#key, (pins) =>
      pins?.map(({ pending, ...pin }) => {
        if (!pending || !digests.includes(digestOf(pending))) return { ...pin, pending };
        count++;
        return isAccepted
          ? { ...pin, definition: pending, accepted: [...pin.accepted, digestOf(pending)].slice(-VERSIONS_KEPT) }
          : pin;
      }),
    );
    return count;
  }
}

/** The key leaves out the command and URL, since a new version in the config must not reset what was accepted. */
export function serverKey({ name, configFile, project }: ServerSettings, { state }: Services): string {
  const config = state.cluster !== undefined || !configFile ? '' : routeIfAny(configFile).real;
  return digestOf(project ? [name, config, project] : [name, config]);
}

function differenceOf(before: Definition | undefined, after: Definition): string {
  const [old, fresh] = [before ? `${visibleJson(before)}\n` : '', `${visibleJson(after)}\n`];
  const marked = (mark: string, text: string): string => text.replace(/^(?=.)/gm, mark);
  const parts = diffLines(old, fresh, { maxEditLength: 1000 });
  return (
    parts?.map(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value)).join('') ??
    marked('-', old) + marked('+', fresh)
  );
}

const acceptedIn = (pins: readonly Pin[]): Set<string> => new Set(pins.flatMap(({ accepted }) => accepted));

const isPins = (value: unknown): value is Pin[] =>
  Array.isArray(value) && value.every((pin) => isJsonObject(pin) && Array.isArray(pin.accepted));
