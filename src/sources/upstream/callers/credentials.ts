import type { ServerSettings } from '../../../config/settings.js';
import type { CallerCredential, CallerCredentials } from '../../../credentials/caller-credentials.js';
import type { CallerVariables } from '../../../credentials/caller-variables.js';
import type { Services } from '../../../system/services.js';

/** The credentials of a server that takes each caller's own: from their variables, their login, or both. */
export async function credentialsFor(
  server: ServerSettings,
  services: Services,
  variables: CallerVariables,
): Promise<CallerCredentials> {
  const { name, callerValues, transport } = server;
  const values = variables.credentials(name, callerValues ?? {}, transport.type === 'stdio' ? 'env' : 'headers');
  if (!server.perCaller) return values;
  const logins = await loginsFor(server, services);
  return callerValues ? both(values, logins) : logins;
}

async function loginsFor(server: ServerSettings, _services: Services): Promise<CallerCredentials> {
  return {
    of: async (caller) => ({ kind: 'none', problem: `"${caller}" has not logged in to "${server.name}".` }),
    onChange: () => () => {},
  };
}

function both(values: CallerCredentials, logins: CallerCredentials): CallerCredentials {
  return {
    async of(caller) {
      const own = await values.of(caller);
      if (own.kind === 'none') return own;
      const login = await logins.of(caller);
      if (login.kind === 'none') return login;
      return { ...login, id: `${login.id} ${own.id}`, values: own.values } satisfies CallerCredential;
    },
    onChange(listener) {
      const stops = [values.onChange(listener), logins.onChange(listener)];
      return () => {
        for (const stop of stops) stop();
      };
    },
    close: () => logins.close?.(),
  };
}
