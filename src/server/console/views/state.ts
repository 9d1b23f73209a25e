import { randomUUID } from 'node:crypto';
import { reportOn } from '../../../app/report.js';
import { identity } from '../../../core/identity.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { StateView } from '../shapes/state.js';
import { waitingIn } from './approvals.js';
import { sourcesState } from './sources-state.js';

export function stateEndpoints(context: ConsoleContext): Record<'state', Endpoint> {
  const { app, caller } = context;
  const run = randomUUID();
  let catalog = 0;
  app.gateway.onListChanged(() => catalog++);

  async function state(): Promise<StateView> {
    const { settings } = app;
    const report = await reportOn(app, caller);
    const waiting = await waitingIn(context);
    // A reload meanwhile would mix the sources of two configs.
    if (settings !== app.settings) return state();
    if (report.faults.length === 0) report.faults.push(...waiting.waitingProblems);
    return { ...report, ...sourcesState(context, report.sources), ...waiting, run, version: identity.version, catalog };
  }

  return { state };
}
