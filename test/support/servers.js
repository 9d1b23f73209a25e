// Config entries for upstream servers.
import { inProject } from './box.js';

const nodeServer = (script, ...args) => ({ command: process.execPath, args: [inProject(script), ...args] });

export const everything = nodeServer('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** A server with these tools, given as names or whole definitions. */
export const listing = (...tools) => nodeServer('test/fixtures/listed-tools.mjs', JSON.stringify(tools));

export const processId = nodeServer('test/fixtures/process-id.mjs');

/** A server with the tool `work`. `ran()` returns the tag of each call that has reached it. */
export function loggingCalls(box) {
  const entry = nodeServer('test/fixtures/logged-calls.mjs', box.write('../calls.log', ''));
  return { entry, ran: () => box.read('../calls.log').split('\n').slice(0, -1) };
}

/** A server with the tool `env`, which returns its `env`, `args` and `cwd`. */
export const showingVariables = nodeServer('test/fixtures/variables.mjs');
