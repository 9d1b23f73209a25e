import { isOff } from '../../config/schema.js';
import { clientAppNamed } from '../client-apps.js';
import { hasSameAddress, serversOfScope } from '../configured.js';
import { ClientReader } from '../found.js';
import type { MovingServer, RulesRequest } from './types.js';

/** The client's servers that do not move, but whose program or address toolpier serves with other settings. */
export function lookAlikesOf({ client, clientFile, servers, config }: RulesRequest): MovingServer[] {
  const app = clientAppNamed(client);
  const found = app ? new ClientReader(app).serversIn(clientFile) : [];
  const movingNames = servers.map(({ nameInToolpier }) => nameInToolpier);
  return found.flatMap(({ name, project, given, entry, isToolpier }) => {
    const isMoving = servers.some((server) => server.nameInClient === name && server.project === project);
    if (!entry || isToolpier || isMoving) return [];
    return [...serversOfScope(config, project), ...serversOfScope(config, undefined)]
      .filter((other) => !movingNames.includes(other.name) && !isOff(other.entry) && hasSameAddress(other.entry, entry))
      .map((other) => ({ nameInClient: name, nameInToolpier: other.name, project, entry: given, isLookAlike: true }));
  });
}
