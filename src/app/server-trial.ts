// Starts one server or API by itself, to see what it offers.

import { inWorkspace } from '../config/projects.js';
import type { Settings } from '../config/settings.js';
import { waitAtMost } from '../core/cancellation.js';
import type { Diagnostics } from '../system/services.js';
import { App } from './app.js';
import { reportOn } from './report.js';

/** A package runner may have to download the server first. */
export const TRIAL_SECONDS = 60;

export type Trial =
  | { outcome: 'ready'; tools: string[]; tokens: number; faults: string[]; notes: string[] }
  | { outcome: 'failed' | 'needs login'; problem: string }
  | { outcome: 'silent' };

/** `stopped` ends the wait early. The server has ended by the time that this settles. */
export async function tryServer(
  { name, project }: { name: string; project: string | undefined },
  configured: Settings,
  diagnostics: Diagnostics,
  stopped: Promise<unknown>,
): Promise<Trial> {
  const settings = inWorkspace(configured, project === undefined ? [] : [project], diagnostics);
  const isIt = (entry: { name: string }): boolean => entry.name === name;
  const [servers, apis] = [settings.servers.filter(isIt), settings.apis.filter(isIt)];
  const off = settings.unusable.find(isIt);
  if (servers.length + apis.length === 0)
    return { outcome: 'failed', problem: off?.problem ?? 'The config no longer has it.' };
  const others = { roots: [], echo: false, search: undefined, commands: [], unusable: [], projects: [], applied: [] };
  const app = await App.start({ ...settings, ...others, servers, apis }, diagnostics);
  try {
    await waitAtMost(TRIAL_SECONDS * 1000, Promise.race([app.gateway.startSources(), stopped]));
    return await outcomeOf(name, app);
  } finally {
    await app.close();
  }
}

async function outcomeOf(name: string, app: App): Promise<Trial> {
  const source = app.gateway.sources.findLast((candidate) => candidate.name === name);
  const { state, problem = '', needsLogin } = source?.status?.() ?? {};
  if (needsLogin) return { outcome: 'needs login', problem };
  if (state === 'down') return { outcome: 'failed', problem };
  if (!source || state === 'starting') return { outcome: 'silent' };
  const { sources } = await reportOn(app, app.callerVia('terminal'));
  const { tools: reachable = 0, tokens = 0, faults = [] } = sources.findLast((report) => report.name === name) ?? {};
  const tools = app.gateway.view.catalog.entriesOf(source).map((entry) => entry.name);
  const barred = reachable < tools.length ? [`The profile lets a client call ${reachable} of them.`] : [];
  return { outcome: 'ready', tools, tokens, faults: [...barred, ...faults], notes: source.notes?.() ?? [] };
}
