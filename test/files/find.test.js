import { chmodSync, existsSync, readdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { sharingOneServer } from './server.js';

const test = sharingOneServer('files', (box) =>
  overStdio(box, ['fs', box.dir], { env: { XDG_STATE_HOME: box.path('state') } }),
);

function makeTree(box) {
  for (const name of [
    'a.ts',
    'src/b.ts',
    'src/cafe\u0301.md',
    'node_modules/x/c.ts',
    'state/toolpier/token.ts',
    '../outside/d.ts',
  ])
    box.write(name, 'one\nneedle\nthree\n');
  symlinkSync('../outside', box.path('out'));
}

async function search(box, files, pattern, excludePatterns) {
  makeTree(box);
  return (await files.ok('search_files', { path: '.', pattern, excludePatterns })).replaceAll(`${box.dir}/`, '');
}

async function grep(box, files, args) {
  makeTree(box);
  box.write('.gitignore', 'node_modules\na.ts\n');
  box.write('latin.txt', Buffer.from('caf\xe9 (x\n', 'latin1'));
  return (await files.ok('grep_files', { path: '.', pattern: 'needle', ...args })).replaceAll(`${box.dir}/`, '');
}

test('a search by name follows no link, and skips the state folder', async ({ box, files }) => {
  expect(await search(box, files, '**/*.ts', ['node_modules'])).toBe(
    'a.ts\nsrc/b.ts\n[These folders could not be read: state/toolpier]',
  );
});

test('a search leaves out the folders that a glob excludes', async ({ box, files }) => {
  expect(await search(box, files, '**/*', ['*/**'])).toBe('a.ts\nout');
});

test('a search finds a name in either Unicode form', async ({ box, files }) => {
  expect(await search(box, files, 'src/café.md', ['state'])).toBe('src/cafe\u0301.md');
});

test('a search with no match points to matches in the folders below', async ({ box, files }) => {
  expect(await search(box, files, '*.md', ['state'])).toBe(
    'No matches found\nThere are some in folders below: search for **/*.md',
  );
});

test('a glob that backtracks too far is refused', async ({ box, files }) => {
  box.write('a'.repeat(200), '');
  expect(await files.fails('search_files', { path: '.', pattern: `${'*a'.repeat(12)}*b` })).toContain('too long');
});

const folder = (name, children) => ({ name, type: 'directory', children });

test('the tree is formatted as JSON.stringify would format it', async ({ box, files }) => {
  makeTree(box);
  await files.ok('create_directory', { path: 'node_modules/empty' });
  expect(await files.ok('directory_tree', { path: 'node_modules' })).toBe(
    JSON.stringify([folder('empty', []), folder('x', [{ name: 'c.ts', type: 'file' }])], null, 2),
  );
});

test('the tree honours depth and excludePatterns', async ({ box, files }) => {
  makeTree(box);
  await files.ok('create_directory', { path: 'node_modules/empty' });
  expect(
    JSON.parse(await files.ok('directory_tree', { path: 'node_modules', depth: 1, excludePatterns: ['empty'] })),
  ).toEqual([folder('x')]);
});

test('a search of contents follows .gitignore whatever the globs', async ({ box, files }) => {
  expect(await grep(box, files, { globs: ['*.ts'], context: 1 })).toBe(
    'src/b.ts-1-one\nsrc/b.ts:2:needle\nsrc/b.ts-3-three',
  );
});

test('a glob with "!" leaves files out of a search of contents', async ({ box, files }) => {
  expect(await grep(box, files, { globs: ['!src'] })).toBe('No matches found');
});

test('a literal search that ignores case notes bytes that do not decode', async ({ box, files }) => {
  expect(await grep(box, files, { pattern: '(X', literal: true, ignoreCase: true })).toMatch(
    /^latin.txt:1:caf\ufffd \(x\n\[Bytes/,
  );
});

test('a search of contents reads the encoding that it is given', async ({ box, files }) => {
  expect(await grep(box, files, { pattern: 'café', encoding: 'latin1' })).toBe('latin.txt:1:café (x');
});

test('a bad pattern suggests a literal search', async ({ box, files }) => {
  makeTree(box);

  expect(await files.fails('grep_files', { path: '.', pattern: '(x' })).toContain('literal: true');
});

test('a pattern is never taken for an option', async ({ box, files }) => {
  expect(await grep(box, files, { pattern: '--files' })).toBe('No matches found');
});

test('a copy keeps links and modes, and leaves no temporary file', async ({ box, files }) => {
  makeTree(box);
  symlinkSync('../../outside', box.path('src/link'));
  chmodSync(box.path('src/b.ts'), 0o750);
  expect(await files.ok('copy_file', { source: 'src', destination: 'new/copy' })).toBe(
    'Successfully copied src to new/copy',
  );
  expect([readlinkSync(box.path('new/copy/link')), statSync(box.path('new/copy/b.ts')).mode & 0o777]).toEqual([
    '../../outside',
    0o750,
  ]);
  expect(readdirSync(box.path('new'))).toEqual(['copy']);
});

describe.for(['move_file', 'copy_file'])('%s', (tool) => {
  test.for([
    ['a.ts', 'src/b.ts', /already exists/],
    ['src', 'src/in', /into itself/],
    ['a.ts', 'out/a.ts', /^Access denied/],
    ['out/d.ts', 'd.ts', /^Access denied/],
    ['a.ts', '.mcp.json', /^Access denied/],
    ['src', '.cursor', /^Access denied/],
    ['state', 's', /^Access denied/],
  ])('from %s to %s is refused', async ([source, destination, reason], { box, files }) => {
    makeTree(box);
    expect(await files.fails(tool, { source, destination })).toMatch(reason);
  });
});

test('of two moves to one name, only one succeeds', async ({ box, files }) => {
  makeTree(box);
  const moves = await Promise.all(
    ['a.ts', 'src/b.ts'].map((source) =>
      files.callTool({ name: 'move_file', arguments: { source, destination: 'one' } }),
    ),
  );
  expect(moves.filter(({ isError }) => isError)).toHaveLength(1);
  expect(['a.ts', 'src/b.ts'].filter((name) => existsSync(box.path(name)))).toHaveLength(1);
});

function makeMedia(box) {
  box.write('media/a.PNG', Buffer.alloc(2048, 1));
  box.write('media/d/b.bin', 'xyz');
}

const media = async (files, path) =>
  (await files.callTool({ name: 'read_media_file', arguments: { path } })).content[0];

test('an image is returned as an image', async ({ box, files }) => {
  makeMedia(box);
  expect(await media(files, 'media/a.PNG')).toMatchObject({ type: 'image', mimeType: 'image/png' });
});

test('any other binary file is returned as a blob', async ({ box, files }) => {
  makeMedia(box);
  expect((await media(files, 'media/d/b.bin')).resource.blob).toBe(btoa('xyz'));
});

test('a listing with sizes has the totals', async ({ box, files }) => {
  makeMedia(box);
  expect(await files.ok('list_directory_with_sizes', { path: 'media' })).toMatch(
    /^\[FILE\] a.PNG +2.00 KB\n\[DIR\] d +\n\nTotal: 1 files, 1 directories\nCombined size: 2.00 KB$/,
  );
});

test('get_file_info recognises a folder', async ({ box, files }) => {
  makeMedia(box);
  expect(await files.ok('get_file_info', { path: 'media/d' })).toMatch(/^isDirectory: true$/m);
});

describe('skipIgnored', () => {
  function makeRepository(box) {
    for (const name of ['.git/HEAD', 'node_modules/x/a.js', 'p/a.log', 'p/keep.log', 'p/out/b.js', 'p/c.js', 'p/d.tmp'])
      box.write(`r/${name}`, '');
    box.write('r/.gitignore', '\uFEFFnode_modules/\r\n*.log\r\n');
    box.write('r/p/.gitignore', '!keep.log\n/out\n');
    box.write('r/.git/info/exclude', '*.tmp');
  }
  const found = async (box, files, path) => {
    makeRepository(box);
    const text = await files.ok('search_files', { path, pattern: '**', skipIgnored: true });
    return text.replaceAll(`${box.path(path)}/`, '').split('\n');
  };

  test('leaves out .git and what the ignore files name', async ({ box, files }) => {
    expect(await found(box, files, 'r')).toEqual(['.gitignore', 'p', 'p/.gitignore', 'p/c.js', 'p/keep.log']);
  });

  test('follows the ignore files above the folder', async ({ box, files }) => {
    expect(await found(box, files, 'r/p')).toEqual(['.gitignore', 'c.js', 'keep.log']);
  });

  test('shows an ignored folder that is asked for by name', async ({ box, files }) => {
    expect(await found(box, files, 'r/node_modules')).toEqual(['x', 'x/a.js']);
  });

  test('prunes a tree', async ({ box, files }) => {
    makeRepository(box);
    const tree = JSON.parse(await files.ok('directory_tree', { path: 'r', skipIgnored: true }));
    expect(tree.map(({ name }) => name)).toEqual(['.gitignore', 'p']);
  });

  test('is named only when a result is cut', async ({ box, files }) => {
    for (let at = 0; at < 4500; at++) box.write(`many/${String(at).padEnd(240, 'x')}`, '');
    expect(await files.ok('directory_tree', { path: 'many' })).toContain('skipIgnored');
    expect(await files.ok('search_files', { path: 'many', pattern: '*' })).toContain('skipIgnored');
    expect(await files.ok('search_files', { path: 'many', pattern: '999*' })).not.toContain('skipIgnored');
  });
});

test('grep_files lists each matching file once with namesOnly', async ({ box, files }) => {
  for (const name of ['d/a', 'd/e/b']) box.write(name, 'needle\nneedle\n');
  const args = { path: 'd', pattern: 'needle', namesOnly: true };
  expect(await files.ok('grep_files', args)).toBe(`${box.path('d/a')}\n${box.path('d/e/b')}`);
});

test('grep_files shows paths from the searched folder with relativePaths', async ({ box, files }) => {
  box.write('d/e/b', 'needle\n');
  expect(await files.ok('grep_files', { path: 'd', pattern: 'needle', relativePaths: true })).toBe('e/b:1:needle');
});

test('grep_files shows the first match of a line that has very many', async ({ box, files }) => {
  box.write('min.js', `${'-'.repeat(5000)}${'f(a);'.repeat(100_000)}`);
  const text = await files.ok('grep_files', { path: 'min.js', pattern: 'f(', literal: true, relativePaths: true });
  expect(text).toBe(`min.js:1:${'-'.repeat(1000)}${'f(a);'.repeat(200)} [characters 4001 to 6000 of 505000]`);
});
