// What GitHub's description adds to a start. GITHUB_SPEC names api.github.com.json; without it, npm fetches that.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { BIN } from '../test/support/box.js';
import { atMost, median, shown, start, under } from './measure.mjs';
import { megabytes } from './relay.mjs';

const ROUNDS = 11;
const PACKAGE = '@octokit/openapi@24.0.0';
const IN_PACKAGE = 'package/generated/api.github.com.json';
const execPath = process.env.TESTED_NODE ?? process.execPath;

const TIME_PARSE = `
  const text = require('node:fs').readFileSync(process.argv[1], 'utf8');
  const began = performance.now();
  JSON.parse(text);
  console.log(performance.now() - began);`;

function fetchSpec(box) {
  const options = { cwd: box.dir, encoding: 'utf8' };
  const archive = execFileSync('npm', ['pack', '--silent', PACKAGE], options).trim();
  execFileSync('tar', ['-xzf', archive, IN_PACKAGE], options);
  return box.path(IN_PACKAGE);
}

export async function* apiList(box) {
  const spec = process.env.GITHUB_SPEC ?? fetchSpec(box);
  const configWith = (name, more) => ['--config', box.write(`../${name}.json`, { roots: [box.dir], ...more })];
  const [plain, withApi] = [configWith('plain'), configWith('github', { apis: { github: { spec } } })];

  async function list(config, leastTools) {
    const began = performance.now();
    const { child, request } = await start(box, [BIN, ...config], { execPath });
    const { tools } = await request('tools/list');
    const cost = { ms: performance.now() - began, peak: megabytes(child, 'VmHWM') };
    assert.ok(tools.length >= leastTools, `only ${tools.length} tools were listed`);
    child.kill();
    await child.exited;
    return cost;
  }

  const first = await list(withApi, 1200);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const parseMs = Number(execFileSync(execPath, ['-e', TIME_PARSE, spec], { encoding: 'utf8' }));
    rounds.push({ parseMs, without: await list(plain, 1), ours: await list(withApi, 1200) });
  }
  const middle = (figure) => median(rounds.map(figure));
  const parseMs = middle((round) => round.parseMs);
  const plainPeak = middle(({ without }) => without.peak);
  const wholeMs = middle(({ ours }) => ours.ms);
  const addedMs = wholeMs - middle(({ without }) => without.ms);
  yield atMost("Start to tools/list with GitHub's description, against JSON.parse of it", 4, [wholeMs, parseMs]);
  yield atMost('The part of that which the description adds', 4, [addedMs, parseMs]);
  yield under('Peak memory that it adds', 100, middle(({ ours }) => ours.peak) - plainPeak, 'MB');
  yield under(`The same on the first run, which took ${shown(first.ms)} ms`, 100, first.peak - plainPeak, 'MB');
}
