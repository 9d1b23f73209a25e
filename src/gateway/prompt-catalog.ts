import type { JsonObject } from '../core/json.js';
import type { Logger } from '../core/logger.js';
import type { Source } from '../core/source.js';
import { NameOwners, type Owners } from './name-owners.js';
import { configuredName, portableName, withDigest } from './names.js';

export interface PromptEntry {
  readonly source: Source;
  readonly ownName: string;
  readonly definition: JsonObject;
}

export interface PromptCatalog {
  readonly entries: ReadonlyMap<string, PromptEntry>;
  readonly owners: Owners;
}

/** Every source's prompts by public name. They are named as tools are. */
export function promptCatalog(sources: readonly Source[], served: Owners, log: Logger): PromptCatalog {
  const entries = new Map<string, PromptEntry>();
  const names = new NameOwners(served);
  for (const source of sources) {
    for (const prompt of source.relay?.inventory().prompts ?? []) {
      const wanted = portableName(configuredName(prompt.name, source.prefix), source.prefix);
      const holder = names.claim(wanted, source) ?? entries.get(wanted)?.source.name;
      const name = holder ? withDigest(wanted, `${source.name}/${prompt.name}`) : wanted;
      if (holder) {
        log.warn(
          `name collision: ${wanted} is a prompt of "${holder}", so that of "${source.name}" is served as ${name}.`,
        );
      }
      names.claim(name, source);
      entries.set(name, { source, ownName: prompt.name, definition: { ...prompt, name } });
    }
  }
  return { entries, owners: names.owners };
}
