import { expect } from 'vitest';
import { sharingOneServer } from '../files/server.js';
import { overStdio } from '../support/clients.js';
import { inProject } from '../support/scratch.js';
import { argumentPrinter, argvFrom } from './programs.js';

const test = sharingOneServer('docker', (box) =>
  overStdio(box, ['wrap', argumentPrinter(box), inProject('examples/docker.tools.json')]),
);

test('the git example drives real git', async ({ box }) => {
  box.git('init');
  box.write('a.txt', 'one\n');
  const git = await overStdio(box, ['wrap', 'git', inProject('examples/git.tools.json')]);
  expect((await git.names()).filter((name) => name.startsWith('git_'))).toHaveLength(8);

  expect(await git.ok('git_status', { short: true })).toBe('?? a.txt\n');
  await git.ok('git_add', { pathspec: '.' });
  expect(await git.ok('git_diff', { staged: true })).toContain('+one');
  await git.ok('git_commit', { message: '--first' });
  await git.ok('git_switch', { branch: 'topic', create: true });
  box.write('a.txt', 'two\n');
  expect(await git.fails('git_commit', { message: 'unstaged' })).toMatch(/no changes added[\s\S]*exit code 1$/);
  await git.ok('git_commit', { message: 'second', all: true });
  expect(box.git('log', '--format=%s')).toBe('second\n--first');
  expect(await git.ok('git_log', { oneline: true, max_count: 1 })).toMatch(/^\w+ second\n$/);
  expect(await git.ok('git_diff', { revision: 'main' })).toContain('-one\n+two');
  expect(await git.ok('git_branch', { all: true })).toBe('  main\n* topic\n');
  await git.ok('git_remote_add', { name: 'origin', url: '../elsewhere' });
  expect(box.git('remote', 'get-url', 'origin')).toBe('../elsewhere');
});

test('the docker example passes the options of ps', async ({ docker }) => {
  expect(await argvFrom(docker)('docker_ps', { all: true, filter: ['name=web'] })).toEqual([
    'ps',
    '--all',
    '--filter',
    'name=web',
  ]);
});

test('the docker example puts options before the image, and the command after it', async ({ docker }) => {
  const run = { command: ['ls', '-l'], image: 'alpine', env: ['A=1'], rm: true };
  expect(await argvFrom(docker)('docker_run', run)).toEqual(['run', '--rm', '--env', 'A=1', 'alpine', 'ls', '-l']);
});

test('the docker example refuses an option as the image', async ({ docker }) => {
  expect(await docker.fails('docker_run', { image: '--privileged' })).toMatch(/image: must not start with "-"/);
});

test('the docker example refuses a variable without a value', async ({ docker }) => {
  // With a bare name, docker would hand the container that variable of toolpier's.
  expect(await docker.fails('docker_run', { image: 'alpine', env: ['TOKEN'] })).toMatch(/env\.0/);
});
