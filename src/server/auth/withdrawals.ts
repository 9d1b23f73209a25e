// A token is checked when a request comes. This ends what is still open when the token no longer counts.
import { isDeepStrictEqual } from 'node:util';
import type { App } from '../../app/app.js';
import type { Settings } from '../../config/settings.js';
import type { Principal } from '../../core/caller.js';
import { ToolError } from '../../core/errors.js';
import type { InFlight } from '../../core/in-flight.js';
import type { SuspendedCalls } from '../../mcp/server/suspended-calls.js';
import type { Exchange } from '../http/exchange.js';
import type { Sessions } from '../http/sessions.js';
import { type Identifier, wantsToken } from './identify.js';

const EXPIRY_POLL_MS = 1000;

interface Holdings {
  open: InFlight<Exchange>;
  sessions: Sessions;
  suspended: SuspendedCalls;
}

/** Watches until the returned function is called. */
export function watchWithdrawals(
  app: App,
  identifier: Identifier,
  { open, sessions, suspended }: Holdings,
): () => void {
  let judgedBy = app.settings;

  function afterReload(): void {
    if (app.settings === judgedBy) return;
    const isWithdrawn = withdrawnBetween(judgedBy, app.settings);
    const hasOtherProfiles = !isDeepStrictEqual([...judgedBy.profiles.keys()], [...app.settings.profiles.keys()]);
    judgedBy = app.settings;
    const reason = new ToolError(
      "This caller's access was withdrawn or changed when the config was reloaded.",
      'denied',
    );
    sessions.endOf(isWithdrawn, reason);
    suspended.cancelOf(isWithdrawn, reason);
    for (const exchange of open.all()) {
      const { principal, isEndless } = exchange;
      if (principal && isWithdrawn(principal)) exchange.withdraw(reason);
      else if (hasOtherProfiles && isEndless && principal?.expiresAt !== undefined) {
        // Another of the token's roles may now come first.
        void identifier.keepsProfile(exchange).then((isKept) => isKept || exchange.withdraw(reason));
      }
    }
  }

  /** A call that was let in may finish, and a session goes on with the client's next token. */
  function endExpiredStreams(): void {
    if (!app.settings.oauth) return;
    for (const exchange of open.all()) {
      const hasExpired = (exchange.principal?.expiresAt ?? Infinity) <= Date.now();
      if (hasExpired && exchange.isEndless) exchange.withdraw(new ToolError('The token has expired.', 'denied'));
    }
  }

  // Every reload announces the lists. This listener is the first, so a withdrawn caller does not hear even that.
  const stopListening = app.gateway.onListChanged(afterReload);
  const timer = setInterval(endExpiredStreams, EXPIRY_POLL_MS).unref();
  return () => {
    stopListening();
    clearInterval(timer);
  };
}

/** Returns a test of a principal that `before` let in. */
function withdrawnBetween(before: Settings, now: Settings): (principal: Principal) => boolean {
  const clientsOf = ({ clients = [] }: Settings) => new Map(clients.map((client) => [client.name, client]));
  const [earlierClients, clients] = [clientsOf(before), clientsOf(now)];
  const hasOtherOAuth = !isDeepStrictEqual(before.oauth, now.oauth);
  return ({ name, profile }) => {
    if (profile === undefined) return wantsToken(now);
    const earlier = earlierClients.get(name);
    if (!earlier) return hasOtherOAuth || !now.profiles.has(profile);
    const client = clients.get(name);
    return client?.token !== earlier.token || client.profile !== earlier.profile;
  };
}
