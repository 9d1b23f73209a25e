// What works between a client and server-everything directly works through toolpier, with equal results but for names.
import { expect } from 'vitest';
import { overHttp, overStdio } from '../support/clients.js';
import { inProject, test } from '../support/scratch.js';
import { everything } from '../support/servers.js';
import { listening, runScript, SCRIPTED_PROMPTS, SCRIPTED_TOOLS } from './everything-script.js';
import { clientOf } from './support.js';

const [SERVER] = everything.args;
const env = { DIFFERENTIAL: 'from the config' };
const OWN_NAMES = { of: (name) => name, uri: (uri) => uri };
const PUBLIC_NAMES = { of: (name) => `every_${name}`, uri: (uri) => `every+${uri}` };
/** What 2026-07-28 puts on every result, and a legacy server cannot. */
const ENVELOPE = ['resultType', 'ttlMs', 'cacheScope'];
const HOP_KEYS = /^io\.modelcontextprotocol\/(serverInfo|subscriptionId)$/;

async function listeningServer(box) {
  const child = box.node(['--import', inProject('test/upstream/servers/loopback.js'), SERVER, 'streamableHttp'], {
    env,
  });
  child.stdout.resume();
  await expect.poll(() => child.log, { timeout: 20_000 }).toMatch(/listening at \S+\n/);
  return /listening at (\S+)/.exec(child.log)[1];
}

/** Takes out toolpier's names, the envelope, and the server's clock and session ids. */
function comparable(seen) {
  const steady = (text) =>
    text.replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, 'TIME').replace(/[\da-f]{8}-[\da-f-]{27}/g, 'SESSION');
  return JSON.parse(JSON.stringify(seen), (key, value) => {
    if (ENVELOPE.includes(key) || HOP_KEYS.test(key)) return undefined;
    if (key === '_meta') return Object.keys(value).length > 0 ? value : undefined;
    if (typeof value !== 'string') return value;
    if (key === 'blob') return steady(Buffer.from(value, 'base64').toString('latin1'));
    return steady(['name', 'uri', 'uriTemplate'].includes(key) ? value.replace(/^every[_+]/, '') : value);
  });
}

test.for([
  ['legacy', 'stdio'],
  ['legacy', 'http'],
  ['modern', 'stdio'],
  ['modern', 'http'],
])(
  'a %s client on %s sees through toolpier what it would see directly',
  { timeout: 90_000 },
  async ([kind, transport], { box }) => {
    // Each side gets its own, since one session's resource there replaces another's of the same name.
    const ownServer = () => transport === 'http' && listeningServer(box);
    // On HTTP the server logs outside any call, and 2026-07-28 has no stream for that.
    const hearsIdleLogs = kind === 'legacy' || transport === 'stdio';
    // The server speaks only the legacy versions, so that is what the direct client speaks.
    async function directly(heard = []) {
      const url = await ownServer();
      const options = listening('legacy', heard);
      const client = await (url ? overHttp(box, url, options) : overStdio(box, [], { ...options, bin: SERVER, env }));
      return runScript(client, heard, { isModern: false, names: OWN_NAMES, hearsIdleLogs });
    }
    async function relayed(heard = []) {
      const url = await ownServer();
      const every = {
        ...(url ? { type: 'http', url: `${url}/mcp`, isolate: true } : { ...everything, env }),
        repairSchemas: false,
      };
      const client = await clientOf(box, transport, { mcpServers: { every } }, listening(kind, heard));
      return runScript(client, heard, { isModern: kind === 'modern', names: PUBLIC_NAMES, hearsIdleLogs });
    }
    const [direct, through] = await Promise.all([directly(), relayed()]);

    expect(direct.tools.tools.map(({ name }) => name).sort()).toEqual([...SCRIPTED_TOOLS].sort());
    expect(direct.prompts.prompts.map(({ name }) => name)).toEqual(SCRIPTED_PROMPTS);
    expect(Object.keys(direct).filter((step) => direct[step].error)).toEqual([
      'args-prompt 1',
      'missingResource',
      'cancelled',
    ]);
    // That version has also dropped the id of a URL elicitation.
    if (kind === 'modern') for (const asked of direct.elicitations) delete asked.elicitationId;
    // The server asks for roots on a timer and keeps them. Between calls a client without a session cannot be asked.
    if (!hearsIdleLogs) for (const seen of [direct, through]) delete seen['get-roots-list 0'];
    expect(comparable(through)).toEqual(comparable(direct));
  },
);
