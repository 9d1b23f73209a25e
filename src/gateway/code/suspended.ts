import type { Caller } from '../../core/caller.js';
import { ToolError } from '../../core/errors.js';
import { SUSPENDED } from './limits.js';
import type { Script } from './script.js';

interface Entry {
  script: Script;
  caller: Caller;
  expiry: NodeJS.Timeout;
}

/** The scripts that wait for an approval, the oldest first. */
export class SuspendedScripts {
  readonly #entries = new Map<string, Entry>();

  /** A caller makes room only by losing its own oldest script. With none to lose, the new one ends. */
  add(script: Script, caller: Caller): void {
    const own = [...this.#entries.values()].filter((entry) => entry.caller.name === caller.name);
    if (own.length >= SUSPENDED.ofOneCaller || this.#entries.size >= SUSPENDED.inAll) {
      if (!own[0]) {
        script.abort(`It needs an approval, but ${SUSPENDED.inAll} scripts are suspended already. Try later.`);
        return;
      }
      this.#drop(own[0]);
    }
    const expiry = setTimeout(() => this.#drop(entry), SUSPENDED.minutes * 60_000).unref();
    const entry = { script, caller, expiry };
    this.#entries.set(script.id, entry);
  }

  /** Whoever takes a script has it alone, so two requests never resume it both. */
  take(id: string, caller: Caller): Script {
    const entry = this.#entries.get(id);
    if (!entry || entry.caller.name !== caller.name || entry.caller.profile !== caller.profile) {
      throw new ToolError(
        `You have no suspended script of that id. It has been resumed already, or it is gone: your last ${SUSPENDED.ofOneCaller} are kept for ${SUSPENDED.minutes} minutes, by the process that ran them. Write a script for only what is left to do.`,
        'invalid',
      );
    }
    clearTimeout(entry.expiry);
    this.#entries.delete(id);
    return entry.script;
  }

  clear(): void {
    for (const entry of this.#entries.values()) this.#drop(entry);
  }

  #drop({ script, expiry }: Entry): void {
    clearTimeout(expiry);
    this.#entries.delete(script.id);
    script.abort('It was not resumed.');
  }
}
