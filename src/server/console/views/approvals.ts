import { isForEachCaller, type ServerOrApi, serversAndApis } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { isCut } from '../../../gateway/policy/approvals.js';
import { HttpError, queryOf } from '../../http/exchange.js';
import { bodyOf, type ConsoleContext, type Endpoint, serverNamed, sourceOf } from '../endpoint.js';
import type { CallDetails, PinView, WaitingView } from '../shapes/approvals.js';

const gone = (): HttpError =>
  new HttpError(409, 'This is no longer waiting for a decision. It has expired, changed or been settled.');

export function approvalEndpoints({
  app,
  admin,
}: ConsoleContext): Record<'approval' | 'approval-details' | 'pin' | 'pin-verdict', Endpoint> {
  return {
    async approval(exchange) {
      const { id, accept } = await bodyOf(exchange);
      if (!(await admin.settleApproval(String(id), accept === true))) throw gone();
      return {};
    },

    async 'approval-details'(exchange): Promise<CallDetails> {
      const wanted = queryOf(exchange).get('id');
      const approval = (await admin.pendingApprovals()).find(({ id }) => id === wanted);
      if (!approval) throw gone();
      return admin.detailsOf(approval);
    },

    async pin(exchange) {
      const { server, digest, accept } = await bodyOf(exchange);
      if ((await admin.settleToolChanges(serverNamed(app, server), [String(digest)], accept === true)) === 0)
        throw gone();
      return {};
    },

    async 'pin-verdict'(exchange) {
      const query = queryOf(exchange);
      return {
        isAccepted: await admin.isToolAccepted(serverNamed(app, query.get('server')), query.get('digest') ?? ''),
      };
    },
  };
}

/** This view's part of the state. */
export async function waitingIn(context: ConsoleContext): Promise<WaitingView> {
  const problems = new Set<string>();
  const noted = (error: unknown): never[] => {
    problems.add(messageOf(error));
    return [];
  };
  const pinned = serversAndApis(context.app.settings).filter(({ pin }) => pin);
  const [approvals, ...changes] = await Promise.all([
    context.admin.pendingApprovals().catch(noted),
    ...pinned.map((server) => changesOf(server, context).catch(noted)),
  ]);
  return {
    approvals: approvals.map(({ audit: _audit, ...shown }) => ({ ...shown, isCut: isCut(shown) })),
    pins: changes.flat().filter(({ isRefused }) => !isRefused),
    refusedPins: changes.flat().filter(({ isRefused }) => isRefused),
    waitingProblems: [...problems],
    waitingReadAt: Date.now(),
  };
}

async function changesOf(server: ServerOrApi, { app, admin }: ConsoleContext): Promise<PinView[]> {
  const changes = await admin.pendingToolChanges(server);
  const source = sourceOf(app, server);
  const isKnown = source?.status?.().state === 'ready' && !isForEachCaller(server);
  const entries = isKnown ? app.gateway.view.catalog.entriesOf(source) : [];
  const served = new Set(entries.flatMap(({ tool }) => (tool.withheld ? [] : tool.name)));
  return changes.map((change) => ({
    server: server.name,
    project: server.project,
    ...change,
    isSeenElsewhere: served.has(change.tool),
  }));
}
