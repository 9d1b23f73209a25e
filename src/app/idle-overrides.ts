import type { Caller } from '../core/caller.js';
import { didYouMean } from '../core/nearest.js';
import type { CatalogEntry } from '../gateway/catalog.js';
import type { Gateway } from '../gateway/gateway.js';
import { argumentNamesOf } from '../gateway/policy/argument-rule.js';

/** Names every override that changes nothing, since a misspelt one leaves an argument to the caller in silence. */
export function idleOverrides(gateway: Gateway, caller: Caller): string[] {
  const { all, catalog } = gateway.view.offerTo(caller);
  return all.flatMap((source) => {
    const configured = source.origin ?? source;
    const overrides = catalog.overrides.get(configured);
    if (!overrides) return [];
    const entries = catalog.entriesOf(source);
    const { state = 'ready', needsLogin } = configured.byCaller?.status(caller.name) ?? source.status?.() ?? {};
    // What a server has is not known until it has listed it.
    if (state !== 'ready' && (needsLogin || entries.length === 0)) return [];
    return Object.keys(overrides).flatMap((ownName) =>
      whyIdle(ownName, entries).map((why) => `The override ${JSON.stringify(ownName)} of "${source.name}" ${why}`),
    );
  });
}

function whyIdle(ownName: string, entries: readonly CatalogEntry[]): string[] {
  const entry = entries.find(({ tool }) => tool.name === ownName);
  if (!entry) {
    const meant = entries.find(({ names }) => names.includes(ownName))?.tool.name;
    const ownNames = entries.map(({ tool }) => tool.name);
    const hint = meant ? ` Write the tool's own name, "${meant}".` : didYouMean(ownName, ownNames);
    return [`matches no tool.${hint}`];
  }
  const known = argumentNamesOf(entry);
  return Object.keys(entry.tool.override?.arguments ?? {})
    .filter((name) => !known.includes(name))
    .map((name) => `fixes ${JSON.stringify(name)}, which is no argument of ${entry.name}.${didYouMean(name, known)}`);
}
