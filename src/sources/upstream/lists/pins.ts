import { diffLines } from 'diff';
import { isForEachCaller, type ServerOrApi, type ServerSettings } from '../../../config/settings.js';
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
  /** One that a person has refused. It is kept while the server lists it, and can still be accepted. */
  refused?: Definition | undefined;
}

export interface PendingChange {
  tool: string;
  digest: string;
  /** Lines that start with `+`, `-` or a space. */
  difference: string;
  isRefused: boolean;
}

export type WatchedEntry = ServerOrApi & Pick<ServerSettings, 'caller'>;

/** What a pinned server's tools are accepted to be. The first list that is ever seen is accepted. */
export class Pins {
  readonly #store: StateStore<Pin[]>;
  readonly #key: string;
  /** Each caller with its own credential has its own pins. This has, by server, the keys of those with changes. */
  readonly #changed: StateStore<string[]>;
  readonly #serverKey: string;
  readonly #isForEachCaller: boolean;

  constructor(server: WatchedEntry, services: Services) {
    this.#store = services.state.store({ name: 'pins', version: 1, isValid: isPins });
    this.#key = serverKey(server, services);
    this.#changed = services.state.store({ name: 'changed-pins', version: 1, isValid: Array.isArray });
    const { caller: _caller, ...entry } = server;
    this.#serverKey = serverKey(entry, services);
    this.#isForEachCaller = isForEachCaller(server);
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
      const pins = new Map<string, Pin>();
      for (const pin of stored) {
        const pending = pin.pending && withdrawn.has(digestOf(pin.pending)) ? undefined : pin.pending;
        pins.set(pin.name, { ...pin, pending, refused: undefined });
      }
      const refusals = new Set(stored.flatMap(({ refused }) => (refused ? digestOf(refused) : [])));
      for (const definition of definitions) {
        const pin = pins.get(definition.name) ?? { name: definition.name, accepted: [] };
        const digest = digestOf(definition);
        if (pin.accepted.includes(digest)) continue;
        // Earlier versions pinned a definition with its numbers rounded. Such a pin passes once to the exact one.
        const roundedAt = pin.accepted.indexOf(digestOf(JSON.parse(stringifyExact(definition))));
        const withheld = refusals.has(digest) ? { refused: definition } : { pending: definition };
        const change = roundedAt < 0 ? withheld : { definition, accepted: pin.accepted.with(roundedAt, digest) };
        pins.set(pin.name, { ...pin, ...change });
      }
      return [...pins.values()].filter(({ definition, pending, refused }) => definition || pending || refused);
    });
    if (this.#isForEachCaller && reviewed?.some(({ pending }) => pending))
      await this.#changed.update(this.#serverKey, (keys = []) => [...new Set([...keys, this.#key])]);
    return acceptedIn(reviewed ?? []);
  }

  async isAccepted(digest: string): Promise<boolean> {
    const lists = await Promise.all((await this.#keys()).map((key) => this.#store.read(key)));
    return lists.some((pins = []) => acceptedIn(pins).has(digest));
  }

  /** The changes that are withheld, also those that a person has refused. */
  async pending(): Promise<PendingChange[]> {
    const changes = new Map<string, PendingChange>();
    for (const key of await this.#keys()) {
      for (const { name, definition, pending, refused } of (await this.#store.read(key)) ?? []) {
        const changed = pending ?? refused;
        const digest = changed && digestOf(changed);
        if (digest && !changes.has(digest))
          changes.set(digest, {
            tool: name,
            digest,
            difference: differenceOf(definition, changed),
            isRefused: !pending,
          });
      }
    }
    return [...changes.values()];
  }

  /** Settles just the changes that a person was shown. One that is refused stays withheld. Returns how many there were. */
  async settle(digests: readonly string[], isAccepted: boolean): Promise<number> {
    const settled = new Set<string>();
    for (const key of await this.#keys())
      await this.#store.update(key, (pins) =>
        pins?.map((pin) => {
          const { name, definition, accepted, pending, refused } = pin;
          const changed = isAccepted ? (pending ?? refused) : pending;
          if (!changed || !digests.includes(digestOf(changed))) return pin;
          settled.add(digestOf(changed));
          return isAccepted
            ? { name, definition: changed, accepted: [...accepted, digestOf(changed)].slice(-VERSIONS_KEPT) }
            : { name, definition, accepted, refused: changed };
        }),
      );
    return settled.size;
  }

  async #keys(): Promise<string[]> {
    return this.#isForEachCaller ? ((await this.#changed.read(this.#serverKey)) ?? []) : [this.#key];
  }
}

/** The key leaves out the command and URL, since a new version in the config must not reset what was accepted. */
export function serverKey({ name, configFile, project, caller }: WatchedEntry, { state }: Services): string {
  const config = state.cluster !== undefined || !configFile ? '' : routeIfAny(configFile).real;
  return digestOf([name, config, ...(project ? [project] : []), ...(caller ? [{ caller: caller.name }] : [])]);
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
