// What a search of a full audit log costs, and what it costs the calls that are relayed meanwhile. It needs Linux.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { callLines, historyOf } from '../test/policy/audit-history.js';
import { serveHttp } from '../test/support/clients.js';
import { HttpClient } from './http-client.mjs';
import { atMost, median, medians, under, upstream } from './measure.mjs';
import { cpuMicroseconds, megabytes } from './relay.mjs';

const FILES = 6;
const FILE_BYTES = 50e6;
const BLOCK_LINES = 10_000;
const ROUNDS = 3;

function writeFullLog(file) {
  const block = `${callLines(BLOCK_LINES, 720).join('\n')}\n`;
  const blocks = Math.ceil(FILE_BYTES / block.length);
  for (let at = 0; at < FILES; at++)
    for (let count = 0; count < blocks; count++) appendFileSync(at === 0 ? file : `${file}.${at}`, block);
  return FILES * blocks * BLOCK_LINES;
}

/** The median and the 99th percentile of calls that follow each other until `task` ends. */
async function latencyDuring(client, task) {
  let isOver = false;
  const ending = task.finally(() => {
    isOver = true;
  });
  const times = [];
  while (!isOver) {
    const began = performance.now();
    assert.ok((await client.call('echo', { text: 'relayed' })).result);
    times.push(performance.now() - began);
  }
  await ending;
  return { middle: median(times), slow: times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.99)] };
}

export async function* activity(box) {
  const file = box.path('../audit.jsonl');
  const lines = writeFullLog(file);
  // The relayed calls must not rotate a file away.
  const audit = { file, maxBytes: 4 * FILE_BYTES };
  const served = await serveHttp(box, box.config({ audit, mcpServers: { up: { ...upstream(10), prefix: '' } } }));
  const history = historyOf(served);
  const client = await new HttpClient(served.url, false).open();
  let searches = 0;
  // Its date makes each search a new one, which matches every line.
  const newQuery = () => ({ since: new Date(++searches).toISOString() });

  const before = megabytes(served.child, 'VmRSS');
  const search = async () => assert.equal((await history(newQuery())).totals.calls, lines);
  const [searchMs] = await medians(ROUNDS, [search], 0);
  yield under(`A search of 300 MB (${lines} lines)`, 10, searchMs / 1000, 's');
  yield under('The peak of memory that three add', 100, megabytes(served.child, 'VmHWM') - before, 'MB');

  await history();
  const [updateMs] = await medians(20, [history]);
  yield atMost('A live update, against a search', 0.01, [updateMs, searchMs]);

  await assert.rejects(history(newQuery(), AbortSignal.timeout(200)));
  const cpuAtAbort = cpuMicroseconds(served.child);
  await sleep(2000);
  yield under(
    'CPU in the 2 s after a search is abandoned',
    100,
    (cpuMicroseconds(served.child) - cpuAtAbort) / 1000,
    'ms',
  );

  await latencyDuring(client, sleep(4000));
  const [busy, idle] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    busy.push(await latencyDuring(client, history(newQuery())));
    idle.push(await latencyDuring(client, sleep(3000)));
  }
  const both = (field) => [busy, idle].map((rounds) => median(rounds.map((round) => round[field])));
  yield atMost('A relayed call during a search, against none: the median', 1.5, both('middle'));
  yield atMost('The same, the 99th percentile', 3, both('slow'));
}
