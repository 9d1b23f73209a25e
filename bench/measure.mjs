import { createInterface } from 'node:readline';
import { inProject } from '../test/support/box.js';

export const OFFICIAL_FILES = inProject('test-full/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

export const upstream = (...args) => ({
  command: process.execPath,
  args: [inProject('bench/upstream.mjs'), ...args.map(String)],
});

/** A bare client on stdio, so that no SDK's cost hides a difference. */
export async function start(box, args, options) {
  const child = box.node(args, options);
  const waiting = new Map();
  let count = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    if (message.method) return;
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  });
  async function request(method, params = {}) {
    send({ id: ++count, method, params });
    const { result, error } = await new Promise((resolve) => waiting.set(count, resolve));
    if (error || result.isError) throw new Error(`${method} failed: ${JSON.stringify(error ?? result).slice(0, 500)}`);
    return result;
  }
  const { instructions } = await request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  const call = async (name, args = {}) => (await request('tools/call', { name, arguments: args })).content[0].text;
  return { child, request, call, instructions };
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median milliseconds of each task. They take turns, so that a busy moment hits all alike. */
export async function medians(rounds, tasks, warmUps = Math.floor(rounds / 5)) {
  const times = tasks.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [at, task] of tasks.entries()) {
      const began = performance.now();
      await task();
      if (round >= 0) times[at].push(performance.now() - began);
    }
  }
  return times.map(median);
}

export const shown = (value) => String(Number(value.toPrecision(3)));

export function atMost(measure, most, [ours, theirs], unit = 'ms') {
  const figures = `${shown(ours / theirs)} times, ${shown(ours)} against ${shown(theirs)} ${unit}`;
  return { measure, figures, target: `at most ${most}`, met: ours / theirs <= most };
}

export function under(measure, most, value, unit) {
  return { measure, figures: `${shown(value)} ${unit}`, target: `under ${most}`, met: value < most };
}

export function timesFaster(measure, least, [ours, theirs]) {
  const figures = `${shown(theirs / ours)} times faster, ${shown(ours)} against ${shown(theirs)} ms`;
  return { measure, figures, target: `at least ${least}`, met: theirs / ours >= least };
}
