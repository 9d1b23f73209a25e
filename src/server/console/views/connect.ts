import { CLIENT_APPS, userFileOf } from '../../../client-apps/client-apps.js';
import { snippetOf } from '../../../client-apps/files/config-file.js';
import { startupOf } from '../../../client-apps/startup.js';
import { ownCommand } from '../../../system/command-line.js';
import { userConfigFile } from '../../../system/paths/folders.js';
import { wantsToken } from '../../auth/identify.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { ClientView } from '../shapes/connect.js';

export function connectEndpoints({ app, base: ownBase }: ConsoleContext): Record<'connect', Endpoint> {
  return {
    connect(exchange): ClientView[] {
      const { file } = app.settings;
      const base = exchange.header('x-forwarded-proto') === 'https' ? `https://${exchange.header('host')}` : ownBase;
      const headers = wantsToken(app.settings) ? { Authorization: 'Bearer YOUR_TOKEN' } : undefined;
      const startup = startupOf(file);
      return CLIENT_APPS.map((client) => ({
        id: client.id,
        title: client.title,
        file: userFileOf(client),
        command: ownCommand(['connect', client.id], file === userConfigFile() ? undefined : file),
        stdio: snippetOf(client, client.local(startup)),
        http: client.remote && snippetOf(client, client.remote(`${base}/mcp`, headers)),
      }));
    },
  };
}
