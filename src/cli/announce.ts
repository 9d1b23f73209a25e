// The text at start-up.

import { type Caller, LOCAL_CALLER } from '../core/caller.js';
import { messageOf } from '../core/errors.js';
import type { Gateway } from '../gateway/gateway.js';
import type { HttpServer } from '../server/http.js';
import { log } from './log.js';

const REST_CALLER: Caller = { name: LOCAL_CALLER, via: 'rest', workspace: { folder: process.cwd() } };

const FIRST_CALLS = [
  { name: 'list_directory', arguments: { path: '.' } },
  { name: 'git_status', arguments: {} },
  { name: 'echo', arguments: { message: 'Hello' } },
];

export async function announceHttp(gateway: Gateway, { url, consoleUrl }: HttpServer): Promise<void> {
  const firstCall = FIRST_CALLS.find(({ name }) =>
    gateway.directory.reachable(REST_CALLER).some((tool) => tool.restName === name),
  );
  const needsToken = gateway.setup.clients !== undefined || gateway.setup.oauth !== undefined;
  const curl = needsToken ? 'curl -H "authorization: Bearer $TOKEN"' : 'curl';
  const lines = [
    `serving ${sourceNames(gateway)} at ${url}/mcp`,
    ...(firstCall && firstCall.name !== 'echo' ? [await describeRoots(gateway)] : []),
    needsToken
      ? 'Every request needs a bearer token.'
      : 'No credential is asked for: any program on this machine can connect.',
    ...(consoleUrl ? [`Console: ${consoleUrl}`] : []),
    '',
    'Try next:',
    `  ${curl} ${url}/tools/list`,
    ...(firstCall
      ? [`  ${curl} ${url}/tools/call -H 'content-type: application/json' -d '${JSON.stringify(firstCall)}'`]
      : []),
    `  Add this to your MCP client's config: {"mcpServers": {"toolpier": {"type": "http", "url": "${url}/mcp"}}}`,
  ];
  log.info(lines.join('\n'));
}

export function announceStdio(gateway: Gateway): void {
  const serving = `serving ${sourceNames(gateway)} on stdio`;
  if (process.stdin.isTTY)
    log.info(`${serving}, for an MCP client to start. By hand, try "toolpier tools" or "toolpier --http".`);
  else log.debug(serving);
}

function sourceNames(gateway: Gateway): string {
  return gateway.sources.map((source) => source.name).join(', ') || 'nothing (the config turns no tool on)';
}

function describeRoots(gateway: Gateway): Promise<string> {
  return gateway
    .rootsFor(REST_CALLER)
    .then(({ folders }) => `Roots: ${folders.map(({ path }) => path).join(', ')}`, messageOf);
}
