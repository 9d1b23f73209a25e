// Several processes at one file: toolpier's own, and other programs.
import { spawnSync } from 'node:child_process';
import { linkSync, lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { checkUnchanged, writeContent } from '../../src/sources/files/disk/write.ts';
import { writeAtomically } from '../../src/system/atomic-write.ts';
import { statsOf } from '../../src/system/disk/entry.ts';
import { spareName } from '../../src/system/drafts.ts';
import { withPathsLocked } from '../../src/system/path-lock.ts';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';

const { signal } = new AbortController();
const onLinux = test.runIf(process.platform === 'linux');

test('two processes with no state folder lose none of each other’s edits', async ({ box }) => {
  const numbers = Array.from({ length: 30 }, (_, at) => at);
  const textWith = (word) => numbers.map((at) => `${word} ${at};\n`).join('');
  box.write('list', textWith('todo'));
  const env = { XDG_STATE_HOME: box.write('../not-a-folder', '') };
  const clients = await Promise.all([0, 1].map(() => overStdio(box, ['fs', box.dir], { env })));
  const finish = (at) => ({ path: 'list', edits: [{ oldText: `todo ${at};`, newText: `done ${at};` }] });
  await Promise.all(numbers.map((at) => clients[at % 2].ok('edit_file', finish(at))));
  expect([box.read('list'), readdirSync(box.dir)]).toEqual([textWith('done'), ['list']]);
});

onLinux.for([
  ['d', 'd/e/a'],
  ['d/e/a', 'd'],
])('a lock on %s holds up one on %s, and no other', async ([held, wanted], { box }) => {
  box.write('d/e/a', '');
  const lock = (name, signal) => withPathsLocked([box.path(name)], signal, async () => 'locked');
  await withPathsLocked([box.path(held)], signal, async () => {
    await expect(lock(wanted, AbortSignal.timeout(200))).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(await lock('other', signal)).toBe('locked');
  });
  expect(await lock(wanted, signal)).toBe('locked');
});

test('a change is called off if another program has written meanwhile', async ({ box }) => {
  const seen = await statsOf(box.write('a', 'old'));
  await expect(checkUnchanged(box.write('a', 'theirs'), seen, signal)).rejects.toThrow(/another program/);
});

test('a write clears away the drafts of ended processes, but no backup and no draft in use', async ({ box }) => {
  const { pid } = spawnSync('git', ['--version']);
  const ofEnded = (kind) => spareName('x', kind).replace(`-${process.pid}-`, `-${pid}-`);
  const kept = [ofEnded('old'), spareName('x', 'new')];
  for (const name of [...kept, ofEnded('new'), `${ofEnded('deleted')}/inner`]) box.write(name, '');
  await writeContent(box.path('a'), Buffer.from('new'), signal);
  expect(readdirSync(box.dir).sort()).toEqual([...kept, 'a'].sort());
});

test('a config file keeps its hard links', async ({ box }) => {
  linkSync(box.write('a', 'old'), box.path('twin'));
  await writeAtomically(box.path('a'), 'new');
  expect([box.read('twin'), readdirSync(box.dir)]).toEqual(['new', ['a', 'twin']]);
});

test('a config file that is a dangling link stays a link', async ({ box }) => {
  symlinkSync('target', box.path('a'));
  await writeAtomically(box.path('a'), 'new');
  expect([box.read('target'), lstatSync(box.path('a')).isSymbolicLink()]).toEqual(['new', true]);
});
