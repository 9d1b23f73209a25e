import { BIN } from '../test/support/box.js';
import { atMost, medians, start, under, upstream } from './measure.mjs';

const QUERIES = [
  'create an invoice',
  'Can you find the tickets that are assigned to me in this workspace?',
  'export dashboards',
];

function serve(box, toolCount) {
  const config = {
    mcpServers: { up: upstream(toolCount) },
    profiles: { default: { discovery: 'search' } },
    startupWaitMs: 30_000,
  };
  // A file for each, or the first toolpier would reload the config of the next.
  const file = box.write(`../search-${toolCount}.json`, config);
  return start(box, [BIN, '--config', file]);
}

export async function* search(box) {
  const { request, call } = await serve(box, 1000);
  yield under(
    'tools/list with 1,000 tools and search discovery',
    2000,
    JSON.stringify(await request('tools/list')).length,
    'bytes',
  );
  const searches = QUERIES.map((query) => () => call('search_tools', { query }));
  const sizes = await Promise.all(searches.map(async (run) => Buffer.byteLength(await run())));
  yield under('Five hits', 3000, Math.max(...sizes), 'bytes');
  yield under(
    'A search of those tools, the slowest of three queries',
    5,
    Math.max(...(await medians(200, searches))),
    'ms',
  );
  const sides = [await serve(box, 5000), await serve(box, 500)];
  const rounds = sides.map((side) => async () => {
    for (const query of QUERIES) await side.call('search_tools', { query });
  });
  const times = (await medians(300, rounds)).map((ms) => ms / QUERIES.length);
  const counts = await Promise.all(sides.map((side) => side.call('search_tools')));
  if (!counts[0].includes('(5000 tools)') || !counts[1].includes('(500 tools)'))
    throw new Error(`The two sides do not have 5,000 and 500 tools: ${counts.join('\n')}`);
  yield atMost('A search of 5,000 tools, against 500', 5, times);
}
