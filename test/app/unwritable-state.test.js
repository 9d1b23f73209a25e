import { expect } from 'vitest';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { stdioServer } from '../upstream/support.js';

/** A file in the place of the folder stops root as well. */
const blockState = (box) => box.write('../home/.local/state/toolpier', '');

test('calls work with one warning', async ({ box }) => {
  blockState(box);
  const lazy = { ...stdioServer('unruly'), lazy: true };
  const { url, child } = await serveHttp(box, box.config({ mcpServers: { one: lazy, two: lazy } }));
  const client = await overHttp(box, url);
  await client.ok('one_grow');
  await client.ok('two_grow');
  child.kill('SIGINT');
  await child.exited;
  const warnings = child.log.split('\n').filter((line) => /cannot be|ENOTDIR|EEXIST/.test(line));
  expect(warnings).toEqual([expect.stringMatching(/warning: The state folder .* cannot be written/)]);
});

test('a pinned server is refused with the cause', async ({ box }) => {
  blockState(box);
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...stdioServer('unruly'), pin: true } } }));
  expect(await client.fails('up_grow')).toMatch(/state folder .* cannot be written/);
});

test('a call that needs an approval is refused with the cause', async ({ box }) => {
  blockState(box);
  const client = await overStdio(box, box.config({ echo: true, profiles: { default: { ask: ['echo'] } } }));
  expect(await client.fails('echo', { message: 'a' })).toMatch(/state folder .* cannot be written/);
});
