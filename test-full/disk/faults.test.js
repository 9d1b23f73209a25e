// Needs root, to mount small disks. Two processes make a change each while the first is cancelled or killed, or the disks
// are nearly full. The outcome must be one that the same calls give when they run in turn with no fault.
// SEED and ROUNDS choose other and more faults.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statfsSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Scratch } from '../../test/support/box.js';
import { FILE_CHANGES, GIT_CHANGES, OTHER_BRANCH, START } from './changes.js';
import { Namespace } from './namespace.js';

const SEED = Number(process.env.SEED ?? 12);
const ROUNDS = Number(process.env.ROUNDS ?? 1);
const TRIES = { cancel: 3, fill: 3, kill: 1 };
const DRAFT = /\.toolpier-.*\.(new|deleted)$/;
const MOST_FREE_BYTES = 400_000;
const ORDERS = [[], ['a'], ['b'], ['a', 'b'], ['b', 'a']];

let box;
let space;
const processes = {};
const start = () => space.start(['serve', '--root', box.dir]);

beforeAll(async () => {
  box = new Scratch();
  space = await Namespace.open(box);
  for (const disk of ['near', 'far']) space.mountDisk(disk, '8m');
  const commit = (files, branch) => {
    for (const [name, text] of Object.entries(files)) box.write(`repository/${name}`, text);
    space.sh(`cd repository; git init -q; git checkout -qb ${branch}; git add .; git commit -qm ${branch}`);
  };
  commit(START, 'main');
  commit(OTHER_BRANCH, 'other');
  space.sh('git -C repository checkout -q main');
  [processes.a, processes.b] = await Promise.all([start(), start()]);
});
afterAll(() => box.clear());

function prepare({ isGit, prepare = '' }) {
  space.sh(`rm -rf template; cp -a repository template; cd template; ${isGit ? '' : 'rm -rf .git;'} ${prepare}`);
}

function reset({ isGit }) {
  const refresh = isGit ? 'git -C near/case update-index -q --refresh || true' : '';
  space.sh(`rm -rf near/* far/*; mkdir far/case; cp -a template near/case; ${refresh}`);
}

/** Maps each path to a digest of its content. What a kill may leave, drafts and empty folders, is left out on request. */
function entriesIn(folder, isAfterKill) {
  return readdirSync(space.seen(folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.name === '.git' || (isAfterKill && DRAFT.test(entry.name))) return [];
    if (entry.isDirectory()) return [...(isAfterKill ? [] : [[path, 'folder']]), ...entriesIn(path, isAfterKill)];
    return [
      [
        path,
        createHash('sha1')
          .update(readFileSync(space.seen(path)))
          .digest('hex'),
      ],
    ];
  });
}

function stateOf({ isGit }, isAfterKill) {
  const state = Object.fromEntries(['near/case', 'far/case'].flatMap((folder) => entriesIn(folder, isAfterKill)));
  const facts = `git ls-files -s | sha1sum; git log --format='%T %s'; git branch; git stash list --format=%T`;
  return isGit ? { ...state, git: space.sh(`cd near/case; ${facts}`) } : state;
}

const call = (change, who, signal) => processes[who].call(...change.call(who, 'near/case', 'far/case'), signal);

/** Runs the calls in every order with no fault. Returns what each order leaves, and how long the first call takes. */
async function rehearse(change) {
  const endings = [];
  let durationMs;
  for (const order of ORDERS) {
    reset(change);
    const succeeded = [];
    for (const who of order) {
      const began = performance.now();
      const { isError, text } = await call(change, who);
      if (order.length === 1) expect(isError, text).toBe(false);
      if (who === 'a') durationMs = performance.now() - began;
      if (!isError) succeeded.push(who);
    }
    endings.push({ succeeded, state: stateOf(change, false), stateAfterKill: stateOf(change, true) });
  }
  expect(endings[1].state).not.toEqual(endings[0].state);
  return { endings, durationMs };
}

function fillDisks(share) {
  for (const disk of ['near', 'far']) {
    const { bavail, bsize } = statfsSync(space.seen(disk));
    writeFileSync(space.seen(`${disk}/filler`), Buffer.alloc(bavail * bsize - Math.floor(share * MOST_FREE_BYTES)));
  }
}

/** Returns each process's result, which is undefined if its call was cut off, and what later calls said. */
async function runWithFault(change, fault, share, durationMs) {
  reset(change);
  if (fault === 'fill') fillDisks(share);
  const cancel = new AbortController();
  const calls = Promise.all([call(change, 'a', cancel.signal).catch(() => undefined), call(change, 'b')]);
  if (fault !== 'fill') await sleep(share * durationMs * 1.2);
  if (fault === 'cancel') cancel.abort();
  if (fault === 'kill') process.kill(processes.a.pid, 'SIGKILL');
  const [a, b] = await calls;
  if (fault === 'kill') processes.a = await start();
  // These calls change nothing, but wait their turn behind one that is still being undone.
  const next = await (change.isGit
    ? processes.a.call('git_delete_branch', { repo_path: 'near/case', branch_name: 'none' })
    : processes.a.call('delete_file', { path: 'near/case' }));
  return { results: { a, b }, said: `${b.text}\n${next.text}` };
}

/** Git cannot be undone once toolpier is killed. The next call then names a folder that has the files as they were. */
function checkKept(folder, { stateAfterKill: before }) {
  const kept = relative(box.dir, folder);
  const saved = entriesIn(kept, true).map(([path, digest]) => [path.replace(kept, 'near/case'), digest]);
  const { git: _, ...files } = before;
  expect(Object.fromEntries([...entriesIn('near/case', true), ...saved])).toMatchObject(files);
}

function check(change, fault, { results, said }, endings) {
  const [kept] = /\/\S+\/toolpier-kept-\w+/.exec(said) ?? [];
  if (fault === 'kill' && kept) return checkKept(kept, endings[0]);
  const agrees = (succeeded) =>
    Object.entries(results).every(([who, result]) => !result || succeeded.includes(who) !== result.isError);
  const isAfterKill = fault === 'kill';
  const allowed = endings
    .filter(({ succeeded }) => agrees(succeeded))
    .map((ending) => (isAfterKill ? ending.stateAfterKill : ending.state));
  // A move that is killed at its last step leaves the original beside the whole copy.
  if (isAfterKill && change.mayBeTwice)
    allowed.push(...allowed.flatMap((one) => allowed.map((other) => ({ ...one, ...other }))));
  const state = stateOf(change, isAfterKill);
  const expected = allowed.find((one) => isDeepStrictEqual(one, state)) ?? allowed[0];
  expect(state, `after ${fault}, with the results ${JSON.stringify(results).slice(0, 1000)}`).toEqual(expected);
}

test.for([...FILE_CHANGES, ...GIT_CHANGES].map((change, index) => [change.name, change, index]))(
  '%s happens whole or not at all, as its result says',
  { timeout: 60_000 * ROUNDS },
  async ([, change, index]) => {
    prepare(change);
    const { endings, durationMs } = await rehearse(change);
    const faults = (change.faults ?? Object.keys(TRIES)).flatMap((fault) => Array(TRIES[fault] * ROUNDS).fill(fault));
    const shares = fc.sample(fc.noBias(fc.nat(1000)), { seed: SEED * 1000 + index, numRuns: faults.length });
    for (const [at, fault] of faults.entries()) {
      check(change, fault, await runWithFault(change, fault, shares[at] / 1000, durationMs), endings);
    }
  },
);
