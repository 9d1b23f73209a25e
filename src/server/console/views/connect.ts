import { CLIENT_APPS, userFileOf } from '../../../client-apps/client-apps.js';
import { snippetOf } from '../../../client-apps/files/config-file.js';
import { startupOf } from '../../../client-apps/startup.js';
import { startupCautions } from '../../../client-apps/startup-cautions.js';
import { commandLine, ownCommand } from '../../../system/command-line.js';
import { userConfigFile } from '../../../system/paths/folders.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { ClientView } from '../shapes/connect.js';

const SERVERS_IN_ENVIRONMENT =
  'This toolpier takes its servers from MCP_SERVERS. Add that variable to the entry\'s "env", or the client gets the git and file tools instead.';

export function connectEndpoints({ app, base: ownBase }: ConsoleContext): Record<'connect', Endpoint> {
  return {
    connect(exchange): ClientView[] {
      const { file, replaced, clients, http } = app.settings;
      const { launch = [] } = app.options;
      const isBehindProxy = exchange.header('x-forwarded-proto') === 'https';
      const base = http.publicUrl ?? (isBehindProxy ? `https://${exchange.header('host')}` : ownBase);
      // A client that logs in with OAuth gets its token by itself.
      const headers = clients && { Authorization: 'Bearer YOUR_TOKEN' };
      const usual = startupOf(file);
      const startup = { ...usual, args: usual.args.toSpliced(1, 0, ...launch), flags: launch };
      const needsVariable = !file && !replaced && process.env.MCP_SERVERS?.trim();
      return CLIENT_APPS.map((client) => ({
        id: client.id,
        title: client.title,
        file: userFileOf(client),
        command: replaced
          ? ''
          : ownCommand(['connect', client.id, ...launch], file === userConfigFile() ? undefined : file),
        stdio: snippetOf(client, client.local(startup)),
        http: client.remote && snippetOf(client, client.remote(`${base}/mcp`, headers)),
        kept: commandLine(launch),
        warnings: [...startupCautions(client, startup), ...(needsVariable ? [SERVERS_IN_ENVIRONMENT] : [])],
      }));
    },
  };
}
