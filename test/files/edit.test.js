import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect } from 'vitest';
import { hunksOf } from '../../src/sources/files/edit/hunks.js';
import { EditProblem, replacementsFor } from '../../src/sources/files/edit/match.js';
import { Revision } from '../../src/sources/files/edit/revision.js';
import { overStdio } from '../support/clients.js';
import { sharingOneServer } from './server.js';

const test = sharingOneServer('files', (box) => overStdio(box, ['fs', box.dir]));

const textOf = (units, maxLength) =>
  fc.array(fc.constantFrom(...units), { maxLength, size: 'max' }).map((parts) => parts.join(''));

test('edits change exactly what they name, and the diff leads from the old text to the new', () => {
  const piece = (maxLength) => textOf(['a', 'b', 'c', 'd', '\n', '\n'], maxLength);
  const edits = fc.array(
    fc.record({ at: fc.nat(), length: fc.integer({ min: 1, max: 6 }), newText: piece(5), replaceAll: fc.boolean() }),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(piece(900), edits, (original, edits) => {
      const revision = new Revision(original);
      for (const { at, length, newText, replaceAll } of edits) {
        const before = revision.text;
        const oldText = before.substr(at % (before.length || 1), length);
        if (oldText === '') continue;
        const edit = () => revision.apply(replacementsFor(before, { oldText, newText, replaceAll }));
        if (!replaceAll && before.indexOf(oldText) !== before.lastIndexOf(oldText)) expect(edit).toThrow(EditProblem);
        else {
          edit();
          expect(revision.text).toBe(before.replaceAll(oldText, newText));
        }
      }
      const hunks = hunksOf(revision);
      expect(hunks ? applyPatch(original, `--- a\n+++ b\n${hunks}`) : original).toBe(revision.text);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('whatever the encoding and line ends, an edit changes only its own bytes', async ({ box, files }) => {
  const forms = {
    utf8: (text) => Buffer.from(text),
    marked: (text) => Buffer.from(`\ufeff${text}`),
    utf16le: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    utf16be: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    damaged: (text) => Buffer.concat([Buffer.from([0xff, 0xa0, 0x0a]), Buffer.from(text), Buffer.from([0xe9])]),
  };
  const around = textOf(['à', '日', ' ', '\n', '\r\n', '😀'], 12);
  const end = fc.constantFrom('\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.values(forms)),
      around,
      end,
      end,
      around,
      async (save, head, one, two, tail) => {
        box.write('f', save(`${head}x${one}old${two}z${tail}`));
        await files.ok('edit_file', { path: 'f', edits: [{ oldText: 'x\nold\nz', newText: 'x\nnéw\nz' }] });
        expect(box.read('f', null)).toEqual(save(`${head}x${one}néw${two}z${tail}`));
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

test('lines match whatever their indents, and the file keeps its own', async ({ box, files }) => {
  box.write('f', 'top\r\n\tif (à) {  \r\n\t\told();\r\n\t}\r\nend');
  await files.ok('edit_file', {
    path: 'f',
    edits: [{ oldText: 'if (à) {\n  old();\n}', newText: 'if (à) {\n  one();\n  two();\n}' }],
  });
  expect(box.read('f')).toBe('top\r\n\tif (à) {  \r\n\t\tone();\r\n\t\ttwo();\r\n\t}\r\nend');
});

const TWO_EDITS = [
  { oldText: 'a', newText: 'A' },
  { oldText: 'x', newText: 'y' },
];

test('an ambiguous edit is refused with its lines, and no edit applies', async ({ box, files }) => {
  box.write('f', 'a\nx\nb\nx\n');
  expect(await files.fails('edit_file', { path: 'f', edits: TWO_EDITS })).toContain(
    'edit 2 matches 2 places (lines 2, 4)',
  );
  expect(box.read('f')).toBe('a\nx\nb\nx\n');
});

test('an edit that is not found says where its first line is', async ({ box, files }) => {
  box.write('f', 'a\nx\nb\nx\n');
  expect(await files.fails('edit_file', { path: 'f', edits: [{ oldText: 'b\nq', newText: '' }] })).toContain(
    'is at line 3',
  );
});

test('a dry run shows the diff and changes nothing', async ({ box, files }) => {
  box.write('f', 'a\nx\nb\nx\n');
  expect(await files.ok('edit_file', { path: 'f', edits: TWO_EDITS, replaceAll: true, dryRun: true })).toContain(
    '@@ -1,4 +1,4 @@\n-a\n-x\n+A\n+y\n b\n-x\n+y\n```',
  );
  expect(box.read('f')).toBe('a\nx\nb\nx\n');
});

function latin1Edit(box, newText, encoding) {
  box.write('f', Buffer.from('caf\xe9\n', 'latin1'));
  return { path: 'f', edits: [{ oldText: 'café', newText }], encoding };
}

test('a failed edit of a file that is not UTF-8 asks for its encoding', async ({ box, files }) => {
  expect(await files.fails('edit_file', latin1Edit(box, 'thé'))).toContain('pass its encoding');
});

test('a character that the encoding lacks is refused', async ({ box, files }) => {
  expect(await files.fails('edit_file', latin1Edit(box, '茶', 'latin1'))).toContain('lacks a character');
});

test('a file in another encoding is edited in that encoding', async ({ box, files }) => {
  await files.ok('edit_file', latin1Edit(box, 'thé', 'latin1'));
  expect(box.read('f', 'latin1')).toBe('th\xe9\n');
});

test('an edit does not match a byte inside a multibyte character', async ({ box, files }) => {
  box.write('j', Buffer.from([0x95, 0x5c, 0x5c, 0x0a]));
  await files.ok('edit_file', { path: 'j', edits: [{ oldText: '\\', newText: '/' }], encoding: 'shift_jis' });
  expect([...box.read('j', null)]).toEqual([0x95, 0x5c, 0x2f, 0x0a]);
});

test.for([
  ['one line', 'const total = sum(prices);', 'line 3:\n3:   const total = sum(price);'],
  ['a later line', 'function pay() {\nconst total = add(1);', 'line 2, and differs at line 3:\n2: function pay() {'],
  ['a part of a line', 'sum(prise)', 'line 3:\n'],
])('an edit with a mistake in %s shows the nearest match', async ([, oldText, shown], { box, files }) => {
  box.write('a', '// café\r\nfunction pay() {\r\n  const total = sum(price);\r\n}\r\n');
  const said = await files.fails('edit_file', { path: 'a', edits: [{ oldText, newText: '' }] });
  expect(said).toContain(`The nearest match is at ${shown}`);
});

test('an edit that resembles nothing shows no match', async ({ box, files }) => {
  box.write('a', 'one\ntwo\n');
  const said = await files.fails('edit_file', { path: 'a', edits: [{ oldText: 'quite different', newText: '' }] });
  expect(said).not.toContain('nearest');
});
