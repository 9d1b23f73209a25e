// The suite as a client of toolpier, which has the fixture as its only upstream.
import { Scratch } from '../test/support/box.js';
import { serveHttp } from '../test/support/clients.js';
import { legacyFixture, modernFixture } from './fixture/http.mjs';
import { failuresIn, LEGACY, MODERN, required, runSuite, TESTED_NODE } from './suite.mjs';

const FIXTURES = { [LEGACY]: legacyFixture, [MODERN]: modernFixture };
/** These count as if they were required, in the revisions that have them. */
const OPTIONAL = ['json-schema-2020-12', 'server-sse-polling'];

export async function serverRun(clientRevision, upstreamRevision) {
  const box = new Scratch();
  try {
    const fixture = {
      type: 'http',
      url: `${await box.mockServer(FIXTURES[upstreamRevision]())}/mcp`,
      prefix: '',
      repairSchemas: false,
    };
    const config = box.config({ mcpServers: { fixture } });
    const { child, url } = await serveHttp(box, config, { execPath: TESTED_NODE });
    const { checks } = await runSuite(box, ['server', '--url', `${url}/mcp`, '--requirements', clientRevision]);
    const outcomeOf = (scenario) => ({ scenario, failures: failuresIn(checks.get(`server-${scenario}`)) });
    const ran = [...checks.keys()].map((folder) => folder.replace('server-', ''));
    // The fixture has the extension's tasks only under 2026-07-28.
    const tasks = upstreamRevision === MODERN ? ran.filter((scenario) => scenario.startsWith('tasks-')) : [];
    const scored = [...required(clientRevision, 'server'), ...tasks, ...ran.filter((name) => OPTIONAL.includes(name))];
    const unscored = ran.filter((scenario) => !scored.includes(scenario));
    return { outcomes: scored.map(outcomeOf), unscored: unscored.map(outcomeOf), log: child.log };
  } finally {
    await box.clear();
  }
}
