import { reportOn } from '../../../app/report.js';
import { identity } from '../../../core/identity.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { SourceView } from '../shapes/sources.js';
import type { StateView } from '../shapes/state.js';
import { waitingIn } from './approvals.js';

export function stateEndpoints(context: ConsoleContext): Record<'state', Endpoint> {
  const { app, caller } = context;
  let catalog = 0;
  app.gateway.onListChanged(() => catalog++);
  return {
    async state(): Promise<StateView> {
      const report = await reportOn(app, caller);
      const waiting = await waitingIn(context);
      if (report.faults.length === 0) report.faults.push(...waiting.waitingProblems);
      const sources = report.sources.map((shown, at): SourceView => {
        const source = app.gateway.sources[at];
        const canLogIn = source?.status?.().needsLogin ?? false;
        return { ...shown, stderr: source?.stderr?.() ?? '', canRestart: source?.restart !== undefined, canLogIn };
      });
      return {
        ...report,
        sources,
        version: identity.version,
        catalog,
        ...waiting,
      };
    },
  };
}
