import { isDeepStrictEqual } from 'node:util';
import type { CallerValues, Settings } from '../config/settings.js';
import { isHeaderValue } from '../config/values.js';
import { digestOf } from '../system/digest.js';
import type { CallerCredential, CallerCredentials, NoCredential } from './caller-credentials.js';

/** The callers' variables as the config has them now. It outlives a reload, so that only those who changed reconnect. */
export class CallerVariables {
  #callers: Settings['callers'] = new Map();
  readonly #listeners = new Set<(caller: string) => void>();

  update(callers: Settings['callers']): void {
    const before = this.#callers;
    this.#callers = callers;
    for (const name of new Set([...before.keys(), ...callers.keys()])) {
      if (isDeepStrictEqual(before.get(name), callers.get(name))) continue;
      for (const listener of this.#listeners) listener(name);
    }
  }

  /** The credentials of an entry whose headers or variables are `values`. */
  credentials(entry: string, values: CallerValues, kind: 'headers' | 'env'): CallerCredentials {
    return {
      of: async (caller) => this.#credential(caller, entry, values, kind),
      onChange: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
    };
  }

  #credential(caller: string, entry: string, written: CallerValues, kind: string): CallerCredential | NoCredential {
    const { variables, isClient = false } = this.#callers.get(caller) ?? {};
    const place = `${isClient ? 'clients' : 'callers'}.${JSON.stringify(caller)}.variables`;
    const lacking = (cause: string, fix: string): NoCredential => ({
      kind: 'none',
      problem: `"${entry}" takes each caller's own credential, and ${cause}. Whoever runs toolpier can ${fix} under ${place} in its config.`,
    });
    const missing = variablesOf(written)
      .filter((name) => !variables?.has(name))
      .join(', ');
    if (missing) return lacking(`"${caller}" has no ${missing}`, `set ${missing}`);
    const filled = Object.entries(written).map(([key, parts]): [string, string] => {
      const value = parts.map((part) => (typeof part === 'string' ? part : variables?.get(part.variable))).join('');
      return [key, kind === 'headers' ? value.trim() : value];
    });
    const unfit = kind === 'headers' && filled.find(([, value]) => !isHeaderValue(value));
    if (unfit)
      return lacking(`that of "${caller}" cannot be sent in the header ${unfit[0]}`, 'make it one line of Latin-1');
    return { kind: 'held', id: digestOf(filled), values: Object.fromEntries(filled) };
  }
}

export function variablesOf(values: CallerValues): string[] {
  return [
    ...new Set(
      Object.values(values)
        .flat()
        .flatMap((part) => (typeof part === 'string' ? [] : part.variable)),
    ),
  ];
}
