import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ServerSettings } from '../../config/settings.js';
import { canonicalJson } from '../../core/json.js';
import type { SourceHost } from '../../core/source.js';
import type { Services } from '../../system/services.js';
import { Upstream } from './upstream.js';

/** The upstreams that each toolpier instance runs, by their keys. */
const registries = new WeakMap<Services, Map<string, Upstream>>();

/** What makes two entries the same running server. How its tools are presented is no part of it, nor are its limits. */
function upstreamKey(settings: ServerSettings, { workingFolder }: Services): string {
  const { name, configFile, transport, oauth, lazy, isolate, pin } = settings;
  return canonicalJson({
    launch: { name, transport, lazy, isolate, pin },
    credential: { oauth },
    scope: { configFile, workingFolder, project: settings.project },
  });
}

/** Returns the upstream for these settings. It runs until each of its hosts has released it. */
export function acquireUpstream(settings: ServerSettings, services: Services, host: SourceHost) {
  const registry = registries.get(services) ?? new Map<string, Upstream>();
  registries.set(services, registry);
  const key = upstreamKey(settings, services);
  const upstream = registry.get(key) ?? new Upstream({ ...settings }, services, host);
  registry.set(key, upstream);
  upstream.attach(host, settings);

  async function release(): Promise<void> {
    // A reload may close the old source just before it starts the new one.
    await nextTurn();
    if (upstream.detach(host) > 0) return;
    if (registry.get(key) === upstream) registry.delete(key);
    await upstream.close();
  }
  return { upstream, release };
}
