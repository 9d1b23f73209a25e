// Starts the servers that `import` adds, once, to store their lists and to see which can be lazy.

import { dirname } from 'node:path';
import { type ServerSurvey, surveyServers } from '../../app/survey.js';
import { unfilledBlanks } from '../../client-apps/configured.js';
import type { FoundServer } from '../../client-apps/found.js';
import { fingerprintOf } from '../../client-apps/import-record.js';
import type { Place, Placement } from '../../client-apps/placement.js';
import { settingsFrom } from '../../config/load.js';
import { isOff } from '../../config/schema.js';
import type { ServerSettings, Settings } from '../../config/settings.js';
import { messageOf, UsageError } from '../../core/errors.js';
import { diagnostics, log } from '../log.js';
import { StatusLine } from '../status-line.js';
import { stopSignal } from '../stop-signal.js';
import { counted } from './wording.js';

/** A person is waiting, and a server that takes longer is simply not made lazy. */
const LONGEST_START_MS = 60_000;

/** The results are by fingerprint. */
export async function startOnce({ config, places }: Placement): Promise<Map<string, ServerSurvey>> {
  const due = [...places].filter(([server, place]) => mayStart(server, place));
  const results = new Map<string, ServerSurvey>();
  const settings = due.length > 0 ? usableSettings(config.value, dirname(config.path)) : undefined;
  if (!settings) return results;
  const starting: { fingerprint: string; server: ServerSettings }[] = [];
  for (const [found, { name }] of due) {
    const { servers, unusable } = entriesOf(settings, found.project, name);
    const server = servers.find((other) => other.name === name);
    const problem = unusable.find((other) => other.name === name)?.problem;
    const startupTimeoutMs = server?.startupTimeoutMs && Math.min(server.startupTimeoutMs, LONGEST_START_MS);
    if (server) starting.push({ fingerprint: fingerprintOf(found), server: { ...server, startupTimeoutMs } });
    else results.set(fingerprintOf(found), unstarted(name, problem));
  }
  const status = new StatusLine();
  status.show(`starting ${counted(starting.length, 'server')} once, to store the lists`);
  const interrupted = stopSignal().then(() => Promise.reject(new Error('Interrupted. Nothing was changed.')));
  const servers = starting.map(({ server }) => server);
  const surveys = await Promise.race([surveyServers({ ...settings, servers }, diagnostics), interrupted]);
  status.clear();
  for (const [at, survey] of surveys.entries()) results.set(starting[at]?.fingerprint ?? '', survey);
  return results;
}

function mayStart(server: FoundServer, { outcome, entry }: Place): boolean {
  return outcome === 'added' && !isOff(entry) && !server.isUnvetted && unfilledBlanks(server, entry).length === 0;
}

/** A mistake elsewhere in the config does not keep servers from being added. */
function usableSettings(config: object, base: string): Settings | undefined {
  try {
    return settingsFrom(config, base, { log: { ...log, warn: log.debug }, redactor: diagnostics.redactor });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    log.warn(`No server is tried or made lazy, since the config has a mistake: ${messageOf(error)}`);
    return undefined;
  }
}

function entriesOf(
  settings: Settings,
  folder: string | undefined,
  name: string,
): Pick<Settings, 'servers' | 'unusable'> {
  if (folder === undefined) return settings;
  const read = settings.projects.find((project) => project.folder === folder)?.entries.get(name);
  return read?.(log) ?? { servers: [], unusable: [] };
}

function unstarted(name: string, problem: string | undefined): ServerSurvey {
  const lists = { tools: [], prompts: 0, resources: 0 };
  return { name, problem, needsLogin: false, ...lists, startMs: undefined, whyNotLazy: 'it did not start', keys: {} };
}
