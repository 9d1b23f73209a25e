import type { JsonObject } from '../../core/json.js';
import type { Source } from '../../core/source.js';
import { log } from '../../system/log.js';
import { configuredName, portableName, withDigest } from '../names.js';

export interface PromptEntry {
  readonly source: Source;
  readonly ownName: string;
  readonly listing: JsonObject;
}

/** Every source's prompts by public name. They are named as tools are. */
export function promptCatalog(sources: readonly Source[]): Map<string, PromptEntry> {
  const entries = new Map<string, PromptEntry>();
  for (const source of sources) {
    for (const prompt of source.relay?.inventory().prompts ?? []) {
      const wanted = portableName(configuredName(prompt.name, source.prefix), source.prefix);
      const holder = entries.get(wanted);
      const name = holder ? withDigest(wanted, `${source.name}/${prompt.name}`) : wanted;
      if (holder)
        log.warn(
          `name collision: ${wanted} is a prompt of "${holder.source.name}", so that of "${source.name}" is served as ${name}.`,
        );
      entries.set(name, { source, ownName: prompt.name, listing: { ...prompt, name } });
    }
  }
  return entries;
}
