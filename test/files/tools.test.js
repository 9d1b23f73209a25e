import {
  chmodSync,
  existsSync,
  linkSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { overStdio, serveHttp } from '../support/clients.js';
import { sharingOneServer } from './server.js';

const test = sharingOneServer('files', (box) => {
  box.write('../shelf/book', 'B');
  return overStdio(box, ['fs', box.dir, '--read-only-dir', box.path('../shelf')]);
});

test('create_directory makes missing parents', async ({ box, files }) => {
  expect(await files.ok('create_directory', { path: 'd/e' })).toBe('Successfully created directory d/e');
  expect(existsSync(box.path('d/e'))).toBe(true);
});

test('write_file makes missing parents', async ({ box, files }) => {
  expect(await files.ok('write_file', { path: 'd/f/a', content: '1\n' })).toBe('Successfully wrote to d/f/a');
  expect(box.read('d/f/a')).toBe('1\n');
});

test('append_file adds to the end', async ({ box, files }) => {
  box.write('d/f/a', '1\n');
  expect(await files.ok('append_file', { path: 'd/f/a', content: '2\n' })).toBe('Successfully appended to d/f/a');
  expect(box.read('d/f/a')).toBe('1\n2\n');
});

test('read_file is another name for read_text_file', async ({ box, files }) => {
  box.write('d/f/a', '1\n2\n');
  expect(await files.ok('read_file', { path: 'd/f/a', head: null })).toBe('1\n2\n');
});

test('list_directory quotes a name with a line break', async ({ box, files }) => {
  for (const name of ['d/e/a', 'd/f/a', 'd/two\nlines']) box.write(name, '');
  expect(await files.ok('list_directory', { path: 'd' })).toBe('[DIR] e\n[DIR] f\n[FILE] "two\\nlines"');
});

test('read_multiple_files goes on after a file that fails', async ({ box, files }) => {
  box.write('d/f/a', '1\n2\n');
  expect(await files.ok('read_multiple_files', { paths: ['no', '../x', 'd/f/a'] })).toMatch(
    /^no: Error - no does not exist.*\n---\n\.\.\/x: Error - Access denied.*\n---\nd\/f\/a:\n1\n2\n\n$/,
  );
});

test('list_allowed_directories names the read-only ones', async ({ box, files }) => {
  const shelf = box.path('../shelf');
  expect(await files.ok('list_allowed_directories')).toBe(
    `Allowed directories:\n${box.dir}\n${shelf}\n\nOf these, read-only:\n${shelf}`,
  );
});

test('a read-only folder cannot be written', async ({ box, files }) => {
  const shelf = box.path('../shelf');
  expect(await files.fails('write_file', { path: `${shelf}/book`, content: '' })).toMatch(/read-only/);
});

test('the aliases are not listed to MCP clients', async ({ files }) => {
  expect((await files.names()).filter((name) => /^(read_file|filesystem)/.test(name))).toEqual([]);
});

test.for([
  ['read_text_file', { path: 'd' }, /^d is a folder/],
  ['read_text_file', { path: 'socket' }, /^socket is a socket/],
  ['append_file', { path: 'socket', content: '' }, /^socket is a socket/],
  ['read_text_file', { path: 'd/a', offset: 3 }, /^d\/a has 2 lines/],
  ['read_text_file', { path: 'd/a', head: 1, tail: 1 }, /only one of/],
  ['read_text_file', { path: 'd/a', encoding: 'klingon' }, /no encoding "klingon"/],
  ['write_file', { path: 'd/a/b', content: '' }, /^d\/a\/b needs a folder/],
  ['write_file', { path: 'e/', content: '' }, /create_directory/],
  ['write_file', { path: 'd/a', content: '\ud83d' }, /surrogate/],
  ['write_file', { path: 'n'.repeat(300), content: '' }, /too long/],
  ['create_directory', { path: 'd/a' }, /taken by another file/],
  ['delete_file', { path: 'd' }, /recursive: true/],
])(
  'mistake %# in %s is explained with the path as typed, and changes nothing',
  async ([tool, args, reason], { box, files }) => {
    box.write('d/a', '1\n2');
    const socket = createServer().listen(box.path('socket'));
    onTestFinished(() => socket.close());
    expect(await files.fails(tool, args)).toMatch(reason);
    expect([readdirSync(box.dir), box.read('d/a')]).toEqual([['d', 'socket'], '1\n2']);
  },
);

test('a write through a link keeps the link and the mode', async ({ box, files }) => {
  chmodSync(box.write('script', 'old'), 0o750);
  symlinkSync('script', box.path('link'));
  await files.ok('write_file', { path: 'link', content: 'new' });
  expect([box.read('script'), statSync(box.path('script')).mode & 0o777]).toEqual(['new', 0o750]);
  expect(readlinkSync(box.path('link'))).toBe('script');
  expect(readdirSync(box.dir)).toEqual(['link', 'script']);
});

test('a write keeps hard links', async ({ box, files }) => {
  linkSync(box.write('a', 'a longer old text'), box.path('twin'));
  await files.ok('write_file', { path: 'a', content: 'new' });
  expect(box.read('twin')).toBe('new');
  expect(readdirSync(box.dir)).toEqual(['a', 'twin']);
});

test('parallel appends all arrive, in order', async ({ box, files }) => {
  const lines = Array.from({ length: 30 }, (_, index) => `${index}\n`);
  await Promise.all(lines.map((content) => files.ok('append_file', { path: 'logs/today/log', content })));
  expect(box.read('logs/today/log')).toBe(lines.join(''));
});

test('MCP clients get the text of a read or a listing, and no data', async ({ box, files }) => {
  box.write('a', 'x');
  const call = (name, path) => files.callTool({ name, arguments: { path } });
  expect(await call('read_text_file', 'a')).toEqual({ content: [{ type: 'text', text: 'x' }] });
  expect(await call('list_directory', '.')).toEqual({ content: [{ type: 'text', text: '[FILE] a' }] });
});

test('deleting never follows a link', async ({ box, files }) => {
  box.write('keep/a', 'x');
  box.write('d/e/a', 'x');
  symlinkSync('keep', box.path('link'));
  symlinkSync('../../keep', box.path('d/e/link'));
  expect(await files.ok('delete_file', { path: 'link/', recursive: true })).toBe('Successfully deleted file link/');
  expect(await files.ok('delete_file', { path: 'd', recursive: true })).toBe('Successfully deleted directory d');
  expect([readdirSync(box.dir), box.read('keep/a')]).toEqual([['keep'], 'x']);
});

test('a file of 1 GB is cut', async ({ box, files }) => {
  truncateSync(box.write('big', 'first\n'), 2 ** 30);
  const cut = await files.ok('read_text_file', { path: 'big' });
  expect([cut.slice(0, 6), cut.length < 1.1e6, cut.includes('read_output')]).toEqual(['first\n', true, true]);
});

test('the last line of a file of 1 GB is found', async ({ box, files }) => {
  truncateSync(box.write('big', 'first\n'), 2 ** 30);
  await files.ok('append_file', { path: 'big', content: '\nlast\n' });
  expect(await files.ok('read_text_file', { path: 'big', tail: 1 })).toBe('last');
});

test('the REST names have their own texts', async ({ box }) => {
  const { url } = await serveHttp(box, ['fs', box.dir]);
  async function call(name, args) {
    const body = JSON.stringify({ name: `filesystem:${name}`, arguments: args });
    const reply = await fetch(`${url}/tools/call`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    return reply.ok ? (await reply.json()).content[0].text : reply.status;
  }
  expect(await call('create_directory', { path: 'd' })).toBe('Successfully created directory: d');
  expect(await call('write_file', { path: 'd/e/a', content: 'é' })).toBe('Successfully wrote 2 bytes to d/e/a');
  expect(await call('read_file', { path: 'd/e/a' })).toBe('é');
  expect(await call('list_directory', { path: 'd/e' })).toBe('Contents of d/e:\n  a [file] 2 bytes\n');
  expect(await call('delete_file', { path: 'd/e/a' })).toBe('Successfully deleted file: d/e/a');
  expect(await call('delete_file', { path: 'd' })).toBe(400);
  expect(await call('delete_file', { path: 'd', recursive: true })).toBe('Successfully deleted directory: d');
  expect(existsSync(box.path('d'))).toBe(false);
});
