// What cannot be timed or provoked through a client: a change between the check and the use, and a failing disk.
import {
  chownSync,
  constants,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { expect, vi } from 'vitest';
import { entriesOf, makeFolder } from '../../src/sources/files/disk/folder.ts';
import { remove } from '../../src/sources/files/disk/remove.ts';
import { appendText, writeContent } from '../../src/sources/files/disk/write.ts';
import { readText } from '../../src/sources/files/text/read-text.ts';
import { replaceContent } from '../../src/system/atomic-write.ts';
import { withFile } from '../../src/system/disk/open-file.ts';
import { atEntry } from '../../src/system/disk/pin.ts';
import { Spool } from '../../src/system/spool.ts';
import { test } from '../support/scratch.js';

const { signal } = new AbortController();
const onLinux = test.runIf(process.platform === 'linux');

test('a path that has become a link since its check leads nowhere', async ({ box }) => {
  box.write('../outside/a', 'secret');
  symlinkSync('../outside', box.path('d'));
  symlinkSync('../outside/a', box.path('a'));
  const usesOf = (path) => [
    () => readText(path, new Spool(), { signal }),
    () => writeContent(path, Buffer.from('x'), signal),
    () => appendText(path, 'x', signal),
  ];
  const uses = [
    ...usesOf(box.path('a')),
    ...usesOf(box.path('d/a')),
    ...usesOf(box.path('d/new')),
    () => makeFolder(box.path('d/new/deep'), signal),
    () => entriesOf(box.path('d')),
    () => remove(box.path('d/a'), true, signal),
  ];
  for (const use of uses) await expect(use()).rejects.toThrow(/link/);
  expect([readdirSync(box.path('../outside')), box.read('../outside/a')]).toEqual([['a'], 'secret']);
});

onLinux('a folder swapped for a link in the middle of a write keeps the write', async ({ box }) => {
  mkdirSync(box.path('d'));
  mkdirSync(box.path('../outside'));
  await atEntry(box.path('d/a'), async (entry) => {
    renameSync(box.path('d'), box.path('moved'));
    symlinkSync('../outside', box.path('d'));
    writeFileSync(entry, 'x');
  });
  expect([readdirSync(box.path('../outside')), box.read('moved/a')]).toEqual([[], 'x']);
});

onLinux('a folder with names that are not UTF-8 can be deleted', async ({ box }) => {
  mkdirSync(Buffer.from(box.path('d/caf\xe9/\xff'), 'latin1'), { recursive: true });
  await remove(box.path('d'), true, signal);
  expect(readdirSync(box.dir)).toEqual([]);
});

test.runIf(process.getuid?.() === 0)('a write keeps the owner', async ({ box }) => {
  chownSync(box.write('a', 'old'), 1234, 4321);
  await writeContent(box.path('a'), Buffer.from('new'), signal);
  expect(statSync(box.path('a'))).toMatchObject({ uid: 1234, gid: 4321, size: 3 });
});

const diskFull = Object.assign(new Error('disk full'), { code: 'ENOSPC' });

/** Writes in place to a file with two hard links, while `mock` makes truncating it fail. */
function replaceFailing(box, mock) {
  const path = box.write('a', 'old');
  linkSync(path, box.path('twin'));
  return withFile(path, constants.O_RDWR, (file) => {
    vi.spyOn(file.handle, 'truncate')[mock](diskFull);
    return replaceContent(path, file, Buffer.from('new and longer'));
  });
}

test('a write in place that fails is undone', async ({ box }) => {
  await expect(replaceFailing(box, 'mockRejectedValueOnce')).rejects.toBe(diskFull);
  expect([box.read('twin'), readdirSync(box.dir)]).toEqual(['old', ['a', 'twin']]);
});

test('a write in place that cannot be undone leaves a backup and names it', async ({ box }) => {
  const { message } = await replaceFailing(box, 'mockRejectedValue').catch((error) => error);
  expect(box.read(/old content is in (\S+), beside it/.exec(message)[1])).toBe('old');
});
