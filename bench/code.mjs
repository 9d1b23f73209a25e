// What a script costs: its start, and each call that it makes. It reads /proc, so it needs Linux.
import assert from 'node:assert/strict';
import { BIN } from '../test/support/box.js';
import { atMost, median, medians, start, under, upstream } from './measure.mjs';
import { cpuMicroseconds } from './relay.mjs';

const CALLS = 960;
const BATCHES = 5;
const ROUNDS = 5;

const scriptOf = (atOnce) => `let answered = 0;
  await Promise.all(Array.from({ length: ${atOnce} }, async () => {
    for (let at = 0; at < ${CALLS / atOnce}; at++) if (await tools.up_echo({ text: 'call ' + at }) === 'call ' + at) answered++;
  }));
  return answered`;

export async function* code(box) {
  const config = box.config({ mcpServers: { up: upstream(1000) }, profiles: { default: { code: true } } });
  const { child, request, call } = await start(box, [BIN, ...config]);
  await request('tools/list');
  const [startMs] = await medians(100, [async () => assert.equal(await call('run_code', { code: 'return 1' }), '1')]);
  yield under('A script in a warm process, from request to result', 25, startMs, 'ms');

  async function cpuPerCall(batch) {
    const before = cpuMicroseconds(child);
    for (let done = 0; done < BATCHES; done++) await batch();
    return (cpuMicroseconds(child) - before) / (BATCHES * CALLS);
  }
  for (const atOnce of [1, 16]) {
    async function keepCalling() {
      for (let at = 0; at < CALLS / atOnce; at++)
        assert.equal(await call('up_echo', { text: `call ${at}` }), `call ${at}`);
    }
    const direct = () => Promise.all(Array.from({ length: atOnce }, keepCalling));
    const scripted = async () => assert.equal(await call('run_code', { code: scriptOf(atOnce) }), String(CALLS));
    const rounds = [];
    for (let round = 0; round <= ROUNDS; round++) rounds.push([await cpuPerCall(scripted), await cpuPerCall(direct)]);
    const costs = [0, 1].map((side) => median(rounds.slice(1).map((round) => round[side])));
    yield atMost(`CPU of a script's call against a direct one, ${atOnce} at once`, 2, costs, 'µs');
  }
}
