// The text at start-up.

import type { App } from '../app/app.js';
import type { CallContext } from '../core/call-context.js';
import { messageOf } from '../core/errors.js';
import type { HttpServer } from '../server/http.js';
import { log } from './log.js';

const FIRST_CALLS = [
  { name: 'list_directory', arguments: { path: '.' } },
  { name: 'git_status', arguments: {} },
  { name: 'echo', arguments: { message: 'Hello' } },
];

export async function announceHttp(app: App, { url, consoleUrl }: HttpServer): Promise<void> {
  const { gateway, settings } = app;
  const caller = app.callerVia('rest');
  const tools = gateway.view.reachable(caller);
  const firstCall = FIRST_CALLS.find(({ name }) => tools.some((tool) => tool.restName === name));
  const needsToken = settings.clients !== undefined || settings.oauth !== undefined;
  const curl = needsToken ? 'curl -H "authorization: Bearer $TOKEN"' : 'curl';
  // A client that logs in with OAuth gets its token by itself.
  const headers = settings.clients ? ', "headers": {"Authorization": "Bearer TOKEN"}' : '';
  const entry = `{"type": "http", "url": "${settings.http.publicUrl ?? url}/mcp"${headers}}`;
  const lines = [
    `serving ${sourceNames(app)} at ${url}/mcp`,
    ...(firstCall && firstCall.name !== 'echo' ? [await describeRoots(gateway.openCall(caller))] : []),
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
    `  Add this to your MCP client's config: {"mcpServers": {"toolpier": ${entry}}}`,
  ];
  log.info(lines.join('\n'));
}

export function announceStdio(app: App): void {
  const serving = `serving ${sourceNames(app)} on stdio`;
  if (process.stdin.isTTY)
    log.info(`${serving}, for an MCP client to start. By hand, try "toolpier tools" or "toolpier --http".`);
  else log.debug(serving);
}

function sourceNames({ gateway }: App): string {
  return gateway.sources.map((source) => source.name).join(', ') || 'nothing (the config turns no tool on)';
}

function describeRoots(context: CallContext): Promise<string> {
  return context.roots().then(({ folders }) => `Roots: ${folders.map(({ path }) => path).join(', ')}`, messageOf);
}
