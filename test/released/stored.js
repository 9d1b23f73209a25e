// Stored files hold paths and addresses, and some are named by a digest of one. A recording has placeholders instead.
import { createHash } from 'node:crypto';

export const STATE = '../home/.local/state/toolpier';
export const CLIENT_FILE = '../home/.cursor/mcp.json';
export const CLIENT_TEXT =
  '{\r\n  // mine\r\n  "mcpServers": { "up": { "command": "node", "args": ["../up.mjs"] } }\r\n}';
export const digestOf = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

// Nothing in this entry differs between machines, so neither does the key of its lazy catalog.
const UPSTREAM = { command: 'node', args: ['-e', 'import(process.env.HOME + "/../up.mjs")'], cwd: '/' };

export const CONFIGS = {
  pinned: { mcpServers: { up: { ...UPSTREAM, pin: true } }, profiles: { default: { ask: ['up_second'] } } },
  lazy: { mcpServers: { up: { ...UPSTREAM, lazy: true } } },
};

/** Writes the server that the configs start. */
export function writeUpstream(box, fixtureUrl, tools) {
  box.write('../up.mjs', `process.argv[2] = ${JSON.stringify(JSON.stringify(tools))}; await import('${fixtureUrl}');`);
}

/** The keys are worked out as the release did. They are part of the stored format, so never change them here. */
export function placeholders(box, server) {
  return {
    '<server key>': digestOf(['up', box.path('../config.json')]),
    '<approval key>': digestOf([[box.path('../config.json'), box.dir], 'local', 'up', 'second', {}, []]),
    '<login key>': digestOf(['up', server.url, 'authorization_code', null]),
    '<client key>': box.path(CLIENT_FILE).replace(/[^a-z0-9_-]/g, (char) => `%${char.charCodeAt(0).toString(16)}.`),
    '<server>': server.base,
    '<base>': box.base,
    '<search path>': box.env.PATH,
    '<node>': process.execPath,
  };
}
