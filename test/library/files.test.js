import { truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { createToolpier } from '../../dist/index.js';
import { test } from '../support/scratch.js';

async function filesIn(box) {
  const pier = await createToolpier({ config: { roots: [box.dir], git: false } });
  box.afterwards(() => pier.close());
  return pier.files;
}

const LATIN_1 = Buffer.from('caf\xe9\n', 'latin1');

test('files.read of a Latin-1 file returns the content alone', async ({ box }) => {
  expect(await (await filesIn(box)).read(box.write('a', LATIN_1))).toBe('caf\ufffd\n');
});

test('files.read decodes the encoding that it is given', async ({ box }) => {
  expect(await (await filesIn(box)).read(box.write('a', LATIN_1), { encoding: 'latin1' })).toBe('café\n');
});

test.for([
  ['an empty file', ''],
  ['mixed line ends', 'a\r\nb\n\r\n'],
  ['text that looks like a notice', 'a\n[Not part of the file: bytes that are not valid utf-8]'],
  ['three million characters', 'é😀\n'.repeat(750_000)],
])('files.read returns %s unchanged', async ([, content], { box }) => {
  const read = await (await filesIn(box)).read(box.write('a', content));
  expect(read.length).toBe(content.length);
  expect(read === content).toBe(true);
});

test('files.read refuses a file that it cannot return whole', async ({ box }) => {
  truncateSync(box.write('big', ''), 65 << 20);
  await expect((await filesIn(box)).read('big')).rejects.toThrow(/big is too long to read whole.*offset/);
});

test('files.read of a missing file throws', async ({ box }) => {
  await expect((await filesIn(box)).read('absent')).rejects.toThrow(/absent does not exist/);
});

test('files.list returns names exactly, line breaks included', async ({ box }) => {
  for (const name of ['"quoted"', 'a\n[DIR] b', 'c\u2028d', 'folder/x']) box.write(name, '');
  expect(await (await filesIn(box)).list('.')).toEqual([
    { name: '"quoted"', type: 'file' },
    { name: 'a\n[DIR] b', type: 'file' },
    { name: 'c\u2028d', type: 'file' },
    { name: 'folder', type: 'directory' },
  ]);
});
