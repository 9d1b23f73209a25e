// Needs root and /dev/fuse.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { inProject, test } from '../../test/support/scratch.js';
import { Namespace } from './namespace.js';

const MANY = Array.from({ length: 20 }, (_, at) => `cloud/${at}`);

async function setUp(box, kind, roots = [box.dir]) {
  box.write('ok/a', 'healthy');
  mkdirSync(box.path('cloud'));
  const space = await Namespace.open(box);
  const files = await space.start(['fs', ...roots]);
  const script = inProject('test-full/disk/stalling-mount.js');
  const server = spawn('nsenter', space.entering(process.execPath, script, box.path('cloud'), kind));
  box.afterwards(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  return { space, files, server };
}

async function expectOthersToGoOn(files) {
  await files.call('write_file', { path: 'ok/b', content: 'written' });
  expect((await files.call('read_text_file', { path: 'ok/b' })).text).toBe('written');
}

test('a silent mount fails the calls that touch it, and no others', async ({ box }) => {
  const { files } = await setUp(box, 'silent');
  symlinkSync('cloud/a', box.path('link'));
  const calls = Promise.all([
    ...[...MANY, 'link'].map((path) => files.call('read_text_file', { path })),
    files.call('write_file', { path: 'cloud/a', content: '' }),
    files.call('list_directory', { path: 'cloud' }),
    files.call('move_file', { source: 'ok/a', destination: 'cloud/a' }),
  ]);
  await expectOthersToGoOn(files);
  for (const result of await calls)
    expect(result).toEqual({ isError: true, text: expect.stringContaining('does not answer') });
  process.kill(files.pid, 'SIGTERM');
  await files.ended;
});

test('searches and listings pass over a silent mount', async ({ box }) => {
  const { files } = await setUp(box, 'silent');
  const [names, lines, sizes] = await Promise.all([
    files.call('search_files', { path: '.', pattern: '**/a' }),
    files.call('grep_files', { path: '.', pattern: 'healthy' }),
    files.call('list_directory_with_sizes', { path: '.' }),
  ]);
  for (const { text } of [names, lines]) expect(text).toMatch(/ok\/a.*cloud.*does not answer/s);
  expect(sizes.text).toContain('[DIR] cloud');
});

test('a root that is silent at the start leaves the other roots usable', async ({ box }) => {
  const { space } = await setUp(box, 'silent');
  await expectOthersToGoOn(await space.start(['fs', box.dir, box.path('cloud')]));
});

test('a mount that stops in the middle of many calls holds up no others', async ({ box }) => {
  const { files, server } = await setUp(box, 'unopenable');
  expect((await files.call('get_file_info', { path: 'cloud/a' })).text).toContain('isFile: true');
  const calls = Promise.all(MANY.map((path) => files.call('read_text_file', { path })));
  await expectOthersToGoOn(files);
  server.kill('SIGSTOP');
  for (const result of await calls)
    expect(result).toEqual({ isError: true, text: expect.stringContaining('Timed out') });
  await expectOthersToGoOn(files);
});
