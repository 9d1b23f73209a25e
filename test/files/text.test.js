import fc from 'fast-check';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { sharingOneServer } from './server.js';

const test = sharingOneServer('files', (box) => overStdio(box, ['fs', box.dir]));

const SAVED_AS = {
  'utf-8': (text) => Buffer.from(text),
  'utf-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
  'utf-16le': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'utf-16be': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

test('any range of lines is exact, however the file was saved', async ({ box, files }) => {
  // U+0A41 beside U+4100 holds the bytes of a UTF-16 line feed; the long line crosses a chunk.
  const line = fc.constantFrom('', 'a', '\u0a41\u4100\u0a41', '\ufffd', '😀', `x${'é😀'.repeat(45_000)}`);
  const cases = fc.record({
    lines: fc.array(line, { maxLength: 5 }).map((lines) => [...lines, 'end']),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    closed: fc.boolean(),
    save: fc.constantFrom(...Object.values(SAVED_AS)),
    count: fc.integer({ min: 1, max: 7 }),
  });
  const property = fc.asyncProperty(cases, async ({ lines, lineEnd, closed, save, count }) => {
    const text = lines.join(lineEnd) + (closed ? lineEnd : '');
    const path = box.write('a', save(text));
    const read = (range) => files.ok('read_text_file', { path, ...range });
    const offset = Math.min(count, lines.length);
    expect(await read({})).toBe(text);
    expect(await read({ head: count })).toBe(lines.slice(0, count).join(lineEnd));
    expect(await read({ tail: count })).toBe(lines.slice(-count).join(lineEnd));
    expect(await read({ offset, limit: 2 })).toBe(lines.slice(offset - 1, offset + 1).join(lineEnd));
  });
  await fc.assert(property, { seed: 4, numRuns: 30 });
});

const NOT_UTF8 = Buffer.from('fine\ncaf\xe9\nfine\n\x80 5\xc3', 'latin1');

test.for([
  [{}, /^fine\ncaf\ufffd\nfine\n\ufffd 5\ufffd\n\[.*not valid utf-8.* lines 2, 4\. .*encoding/],
  [{ offset: 2, limit: 1 }, / line 2\. /],
  [{ tail: 1 }, / line 1 of this excerpt/],
])('a read of %j names the lines that do not decode', async ([range, note], { box, files }) => {
  expect(await files.ok('read_text_file', { path: box.write('a', NOT_UTF8), ...range })).toMatch(note);
});

test('a range that decodes has no note', async ({ box, files }) => {
  expect(await files.ok('read_text_file', { path: box.write('a', NOT_UTF8), head: 1 })).toBe('fine');
});

test('read_multiple_files also points out bytes that do not decode', async ({ box, files }) => {
  expect(await files.ok('read_multiple_files', { paths: [box.write('a', NOT_UTF8)] })).toMatch(/not valid utf-8/);
});

test.for([
  ['windows-1252', NOT_UTF8, 'fine\ncafé\nfine\n€ 5Ã'],
  ['shift_jis', Buffer.from('93fa967b', 'hex'), '日本'],
])('a file is read as %s on request', async ([encoding, bytes, text], { box, files }) => {
  expect(await files.ok('read_text_file', { path: box.write('a', bytes), encoding })).toBe(text);
});

test('appended text is in the encoding of the byte order mark', async ({ box, files }) => {
  for (const save of Object.values(SAVED_AS)) {
    await files.ok('append_file', { path: box.write('c', save('é\n')), content: '😀' });
    expect(box.read('c', null)).toEqual(save('é\n😀'));
  }
});
