import { reportOn } from '../../../app/report.js';
import { type ServerOrApi, serversAndApis } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { identity } from '../../../core/identity.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { PinView } from '../shapes/approvals.js';
import type { SourceView } from '../shapes/sources.js';
import type { StateView } from '../shapes/state.js';

export function stateEndpoints({ app, admin, caller }: ConsoleContext): Record<'state', Endpoint> {
  let catalog = 0;
  app.gateway.onListChanged(() => catalog++);
  return {
    async state(): Promise<StateView> {
      const servers = serversAndApis(app.settings);
      const report = await reportOn(app, caller);
      const orReport = <Item>(reading: Promise<Item[]>): Promise<Item[]> =>
        reading.catch((error: unknown) => {
          if (report.faults.length === 0) report.faults.push(messageOf(error));
          return [];
        });
      const changesOf = async (server: ServerOrApi): Promise<PinView[]> =>
        (await admin.pendingToolChanges(server)).map((change) => ({
          server: server.name,
          ...change,
        }));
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
        approvals: (await orReport(admin.pendingApprovals())).map(({ audit: _audit, ...shown }) => shown),
        pins: (await Promise.all(servers.filter(({ pin }) => pin).map((server) => orReport(changesOf(server))))).flat(),
      };
    },
  };
}
