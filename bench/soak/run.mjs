// Many clients of legacy and current protocol versions, while upstreams are killed, hung and reloaded and clients vanish.
// Each client is one of several callers, whose tokens expire and who log out and in.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { Scratch } from '../../test/support/box.js';
import { assertEachWasThemselves, CALLERS, clientOf, logIn, PERSONAL, startCallers } from './callers.mjs';
import { SERVERS, startPier } from './pier.mjs';

const CLEAR_ERROR = /^Server "\w+" is unavailable|timed out|did not answer|not logged in/i;
const LONGEST_CALL_MS = 30_000;
const CALLS_BETWEEN_FAULTS = 1000;
/** For compiled code. */
const HEAP_ALLOWANCE_MB = 3;

const defaults = { calls: 200_000, clients: 200, seed: 1 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((k) => [k, { type: 'string' }])),
});
const [calls, clientCount, seed] = Object.entries(defaults).map(([name, value]) => Number(values[name] ?? value));
const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 100_003 });
let drawn = 0;
const pick = (choices) => choices[draws[drawn++ % draws.length] % choices.length];

const box = new Scratch();
const tally = { answered: 0, failed: 0, abandoned: 0, kill: 0, hang: 0, reload: 0, vanish: 0, logOut: 0 };
const answered = [];
let sent = 0;

async function callOnce(client, server = pick([...SERVERS, PERSONAL])) {
  const { caller } = client;
  const text = `call-${sent++}`;
  const watchdog = setTimeout(() => client.vanish(), LONGEST_CALL_MS);
  const reply = await client
    .call(`${server}_${server === PERSONAL ? 'whoami' : 'note'}`, { text, caller, waitMs: pick([0, 0, 0, 0, 1, 20]) })
    .catch((error) => assert.ok(client.isDoomed && error.code, error))
    .finally(() => clearTimeout(watchdog));
  if (!reply) return void tally.abandoned++;
  assert.ok(reply.result, JSON.stringify(reply));
  const said = reply.result.content[0].text;
  if (reply.result.isError) {
    assert.match(said, CLEAR_ERROR);
    tally.failed++;
    return sleep(20);
  }
  assert.equal(said, server === PERSONAL ? caller : text, 'a reply went to another call');
  tally.answered++;
  answered.push(text);
}

async function load(pier, count, kinds) {
  const end = sent + count;
  const open = (at) => clientOf(CALLERS[(at >> 1) % CALLERS.length], pier.url, at % 2 === 0).open();
  const clients = await Promise.all(Array.from({ length: clientCount }, (_, at) => open(at)));
  const vanished = [];
  const failures = {
    ...pier.failures,
    logOut: () => logIn(pick(CALLERS), pier.url, { logsOutFirst: true }),
    vanish() {
      for (const client of clients.filter(() => pick([true, false, false, false]))) {
        if (!client.isDoomed) vanished.push(client);
        client.isDoomed = true;
        client.vanish();
      }
    },
  };
  async function keepCalling(_, at) {
    for (; sent < end; await callOnce(clients[at])) if (clients[at].isDoomed) clients[at] = await open(at);
  }
  async function keepBreaking() {
    for (let turn = 0; sent < end && kinds.length > 0; turn++) {
      const kind = kinds[turn % kinds.length];
      tally[kind]++;
      await failures[kind]();
      for (const next = Math.min(sent + CALLS_BETWEEN_FAULTS, end); sent < next; ) await sleep(10);
    }
  }
  await Promise.all([keepBreaking(), ...clients.map(keepCalling)]);
  // The sessions of those that vanished would otherwise be kept for a day.
  for (const client of new Set([...clients, ...vanished])) await client.leave();
}

/** Once every server answers again, the lazy one has gone back to sleep, and idle connections have ended. */
async function atRest(pier) {
  await sleep(1000);
  const client = clientOf(CALLERS[0], pier.url, true);
  for (const server of [...SERVERS, PERSONAL]) {
    const [before, deadline] = [tally.answered, Date.now() + LONGEST_CALL_MS];
    while (tally.answered === before && Date.now() < deadline) await callOnce(client, server);
    assert.ok(tally.answered > before, `"${server}" did not come back`);
  }
  client.vanish();
  await sleep(8000);
  return pier.holdings();
}

try {
  const callers = await startCallers(box);
  const pier = await startPier(box, pick, callers);
  for (const caller of CALLERS) await logIn(caller, pier.url);
  await load(pier, 2000, []);
  const before = await atRest(pier);
  await load(pier, calls, ['kill', 'vanish', 'reload', 'hang', 'logOut']);
  const after = await atRest(pier);
  console.table({ calls: { ...tally, refreshes: callers.upstream.refreshes } });
  console.table({ before, after });

  assertEachWasThemselves(callers.upstream);
  const ledger = [...box.read('ledger').trimEnd().split('\n'), ...callers.upstream.calls.map(({ text }) => text)];
  const run = new Set(ledger);
  assert.equal(run.size, ledger.length, 'a call ran twice');
  assert.ok(
    answered.every((text) => run.has(text)),
    'a call was answered that never ran',
  );
  assert.ok(tally.answered > sent / 2, 'most calls failed');
  assert.deepEqual([after.processes, after.descriptors], [before.processes, before.descriptors]);
  assert.ok(after.heapMB <= before.heapMB + HEAP_ALLOWANCE_MB, 'the heap grew');
} finally {
  await box.clear();
}
