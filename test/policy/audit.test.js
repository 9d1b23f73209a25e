import { readdirSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { BIN, test } from '../support/scratch.js';
import { stdioServer } from '../upstream/support.js';
import { auditLines } from './support.js';

test('every call leaves one line, with no secret, by the time that toolpier stops', async ({ box }) => {
  const secret = 'a "very" secret value';
  const up = { ...stdioServer('unruly'), env: { API_KEY: '${KEY}' } };
  const config = {
    echo: true,
    roots: [box.dir],
    mcpServers: { up },
    audit: { file: box.path('audit.jsonl') },
    profiles: { default: { deny: ['up_meta'] } },
  };
  const client = await overStdio(box, box.config(config), { env: { KEY: secret } });
  await client.ok('echo', { message: `${'x'.repeat(290)}${secret}` });
  await client.fails('up_meta', { [secret]: [secret], password: 'typed in' });
  await expect(client.callTool({ name: secret })).rejects.toThrow();
  await client.fails('up_crash');
  const cancel = new AbortController();
  await client
    .callTool({ name: 'up_count', arguments: { to: 500 } }, { signal: cancel.signal, onprogress: () => cancel.abort() })
    .catch(() => {});
  await expect.poll(() => auditLines(box, 'audit.jsonl')).toHaveLength(5);
  for (const tool of ['read_text_file', 'delete_file'])
    expect(await client.fails(tool, { path: 'audit.jsonl' })).toContain('is protected');
  await client.close();

  expect(auditLines(box, 'audit.jsonl').map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    'echo ok',
    'up_meta denied',
    '[hidden] error',
    'up_crash error',
    'up_count cancelled',
    'read_text_file denied',
    'delete_file denied',
  ]);
  expect(box.read('audit.jsonl') + client.log).not.toMatch(/very|typed in/);
  expect(statSync(box.path('audit.jsonl')).mode & 0o777).toBe(0o600);
});

test('the log rotates, and the command filters it and follows it across rotations', async ({ box }) => {
  const args = box.config({ echo: true, audit: { file: box.path('log/audit.jsonl'), maxBytes: 1000, keep: 20 } });
  const follower = box.node([BIN, 'audit', '--follow', '--json', ...args]);
  let followed = '';
  follower.stdout.on('data', (chunk) => {
    followed += chunk;
  });
  const client = await overStdio(box, args);
  for (let round = 0; round < 4; round++) {
    await Promise.all([0, 1, 2, 3].map((at) => client.ok('echo', { message: `${round}.${at}` })));
    await expect.poll(() => followed.split('\n').length - 1).toBe(4 * round + 4);
  }
  await client.fails('echo', {});
  await client.close();
  expect(readdirSync(box.path('log')).length).toBeGreaterThan(2);
  const shown = async (...flags) => (await box.run(['audit', ...flags, ...args])).stdout.split('\n').filter(Boolean);
  expect(await shown('--tool', 'e*', '--since', '1h')).toHaveLength(17);
  expect(await shown('--outcome', 'ok', '-n', '1')).toEqual([expect.stringMatching(/ok +local {2}echo .*"3\.3"/)]);
  expect(await shown('--caller', 'ci')).toEqual([]);
});
