import { messageOf } from '../../../core/errors.js';
import type { SourceHost } from '../../../core/source.js';
import { listWithRest } from '../../../core/wording.js';
import { serverCommand } from '../../../system/command-line.js';
import { digestOf } from '../../../system/digest.js';
import type { Services } from '../../../system/services.js';
import type { StateStore } from '../../../system/state/file-store.js';
import type { Definition } from './inventory.js';
import { Pins, serverKey, type WatchedEntry } from './pins.js';

const POLL_MS = 1000;
const NAMES_LOGGED = 20;

type Digests = [name: string, digest: string][];

/** Callers with equal tools have the same list, and so share its digests. */
const knownDigests = new WeakMap<readonly Definition[], Map<string, string>>();

function digestsOf(definitions: readonly Definition[]): Map<string, string> {
  const digests = knownDigests.get(definitions) ?? new Map(definitions.map((tool) => [tool.name, digestOf(tool)]));
  knownDigests.set(definitions, digests);
  return digests;
}

/** Reports each change to a server's tools, also one between two runs, and with `pin` withholds what changed. */
export class ToolWatch {
  readonly #seen: StateStore<Digests>;
  readonly #pins: Pins | undefined;
  #definitions: readonly Definition[] = [];
  #digests = new Map<string, string>();
  #accepted = new Set<string>();
  #problem: string | undefined;
  #hasSeen = false;
  #hasConsulted = false;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;
  /** Settles when what was last seen has been looked up and stored. */
  settled: Promise<unknown> = Promise.resolve();
  #reported: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: WatchedEntry,
    private readonly services: Services,
    private readonly host: SourceHost,
    /** What is withheld has changed. */
    private readonly onVerdict: () => void,
  ) {
    this.#seen = services.state.localStore({ name: 'seen-tools', version: 1, isValid: Array.isArray, isCache: true });
    this.#pins = server.pin ? new Pins(server, services) : undefined;
  }

  /** A definition is withheld from this moment, until the store says that it is accepted. */
  see(definitions: readonly Definition[]): void {
    const before = this.#hasSeen ? this.#digests : undefined;
    const now = digestsOf(definitions);
    this.#definitions = definitions;
    this.#digests = now;
    this.#hasSeen = true;
    this.#reported = this.#reported
      .then(() => this.#report(before, now))
      .catch((error) => this.services.log.debug(messageOf(error)));
    const withdrawn = new Set(
      [...(before ?? [])].flatMap(([name, digest]) => (now.get(name) === digest ? [] : digest)),
    );
    if (this.#pins) this.#consult((pins) => pins.review(definitions, withdrawn));
  }

  /** Whether it is known yet which tools are withheld. */
  get hasVerdict(): boolean {
    return !this.#pins || this.#hasConsulted;
  }

  whyWithheld(name: string): string | undefined {
    if (!this.#pins || this.#accepted.has(this.#digests.get(name) ?? '')) return undefined;
    const { name: server } = this.server;
    return (
      this.#problem ??
      `it is new or has changed, and "${server}" is pinned. The user can review it with: ${serverCommand('trust', this.server)}`
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await Promise.all([this.settled, this.#reported]);
  }

  #consult(ask: (pins: Pins) => Promise<Set<string> | undefined>): void {
    const withheld = (): string => JSON.stringify([...this.#digests.keys()].map((name) => this.whyWithheld(name)));
    this.settled = this.settled.then(async () => {
      const pins = this.#pins as Pins;
      const answer = await ask(pins).catch(messageOf);
      // A state folder that cannot be written may still say what is accepted.
      const accepted = answer instanceof Set ? answer : await pins.accepted().catch(() => undefined);
      const before = this.#hasConsulted ? withheld() : undefined;
      this.#hasConsulted = true;
      this.#accepted = accepted ?? this.#accepted;
      if (answer instanceof Set) this.#problem = undefined;
      else this.#problem = `the pins of "${this.server.name}" cannot be read or stored. ${answer ?? 'They are gone.'}`;
      if (withheld() !== before) this.onVerdict();
      clearTimeout(this.#timer);
      if (this.#closed || ![...this.#digests.keys()].some((name) => this.whyWithheld(name))) return;
      const again = () => (this.#problem ? pins.review(this.#definitions, new Set()) : pins.accepted());
      this.#timer = setTimeout(() => this.#consult(again), POLL_MS).unref();
    });
  }

  async #report(known: Map<string, string> | undefined, now: Map<string, string>): Promise<void> {
    const key = serverKey(this.server, this.services);
    const stored = known ?? (await this.#seen.read(key));
    const before = new Map(stored);
    const names = [...new Set([...before.keys(), ...now.keys()])].filter((name) => before.get(name) !== now.get(name));
    if (stored && names.length === 0) return;
    if (stored) {
      const kindOf = (name: string): string => (!before.has(name) ? 'added' : now.has(name) ? 'changed' : 'removed');
      const changes = names.map((name) => `${JSON.stringify(name.slice(0, 100))} ${kindOf(name)}`);
      const caller = this.server.caller?.name;
      const fix = this.#pins ? ` Review them with: ${serverCommand('trust', this.server)}` : '';
      this.services.log.warn(
        `The tools of "${this.server.name}" have changed${caller ? ` for ${JSON.stringify(caller)}` : ''}: ${listWithRest(changes, NAMES_LOGGED)}.${fix}`,
      );
      this.host.record('tools_changed', { server: this.server.name, caller, changes: changes.slice(0, NAMES_LOGGED) });
    }
    await this.#seen.update(key, () => [...now]);
  }
}
