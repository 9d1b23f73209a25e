import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';

const withRoots = (...folders) => ({
  capabilities: { roots: {} },
  prepare: (client) =>
    client.setRequestHandler('roots/list', () => ({
      roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href })),
    })),
});

test("with no config, the root is the client's workspace", async ({ box }) => {
  box.write('../opened/a.txt', 'opened');
  box.write('a.txt', 'working');
  const client = await overStdio(box, [], withRoots(box.path('../opened')));
  expect(await client.ok('read_text_file', { path: 'a.txt' })).toBe('opened');
  expect(await client.fails('read_text_file', { path: box.path('a.txt') })).toMatch(/^Access denied/);
});

test('with no config and no client roots, the root is the working folder', async ({ box }) => {
  box.write('../opened/a.txt', 'opened');
  box.write('a.txt', 'working');
  const client = await overStdio(box, []);
  expect(await client.ok('read_text_file', { path: 'a.txt' })).toBe('working');
});

test('the workspace is never the home folder or above it', async ({ box }) => {
  for (const options of [{ cwd: box.home }, { cwd: '/' }, withRoots(box.base)]) {
    const client = await overStdio(box, [], options);
    expect(await client.fails('read_text_file', { path: `${box.home}/.gitconfig` })).toContain('--root DIR');
  }
});

test("a client's roots do not widen a named root", async ({ box }) => {
  const outside = box.write('../opened/a.txt', 'opened');
  const client = await overStdio(box, ['--root', box.dir], withRoots(box.path('../opened')));
  expect(await client.fails('read_text_file', { path: outside })).toMatch(/^Access denied/);
});

test('one missing root among several is a warning', async ({ box }) => {
  const some = await box.run(['call', 'list_allowed_directories', '--root', 'absent', '--root', '.']);
  expect(some).toMatchObject({
    status: 0,
    stdout: `Allowed directories:\n${box.dir}\n`,
    stderr: expect.stringContaining(box.path('absent')),
  });
});

test('it is an error when every root is missing', async ({ box }) => {
  expect(await box.run(['fs', 'absent'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Not a folder') });
});

describe('--read-only', () => {
  const test = sharedSetup(async (box) => {
    const client = await overStdio(box, ['--read-only', ...box.config({ roots: [box.dir], commands: { node: {} } })]);
    return { client };
  });

  test('lists only the tools that read', async ({ client }) => {
    const { tools } = await client.listTools();
    expect(tools.filter((tool) => !tool.annotations.readOnlyHint)).toEqual([]);
  });

  test('refuses a tool that writes, under any of its names', async ({ box, client }) => {
    for (const name of ['write_file', 'filesystem:write_file', 'filesystem_write_file']) {
      expect(await client.fails(name, { path: 'x', content: '' })).toContain('read-only');
    }
    expect(existsSync(box.path('x'))).toBe(false);
  });

  test('refuses to run a program', async ({ client }) => {
    expect(await client.fails('node_run', { args: ['-v'] })).toContain('read-only');
  });
});
