import { HttpError } from '../../http/exchange.js';
import { bodyOf, type ConsoleContext, type Endpoint, serverNamed } from '../endpoint.js';

const gone = (): HttpError =>
  new HttpError(409, 'This is no longer waiting for a decision. It has expired, changed or been settled.');

export function approvalEndpoints({ app, admin }: ConsoleContext): Record<'approval' | 'pin', Endpoint> {
  return {
    async approval(exchange) {
      const { id, accept } = await bodyOf(exchange);
      if (!(await admin.settleApproval(String(id), accept === true))) throw gone();
      return {};
    },

    async pin(exchange) {
      const { server, digest, accept } = await bodyOf(exchange);
      if ((await admin.settleToolChanges(serverNamed(app, server), [String(digest)], accept === true)) === 0)
        throw gone();
      return {};
    },
  };
}
