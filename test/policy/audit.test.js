import { readdirSync, statSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { overStdio } from '../support/clients.js';
import { BIN } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { stdioServer } from '../upstream/support.js';
import { auditLines } from './support.js';

describe('once toolpier has stopped, the audit log', () => {
  const test = sharedSetup(async (box) => {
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
      .callTool(
        { name: 'up_count', arguments: { to: 500 } },
        { signal: cancel.signal, onprogress: () => cancel.abort() },
      )
      .catch(() => {});
    await vi.waitFor(() => expect(auditLines(box, 'audit.jsonl')).toHaveLength(5), 20_000);
    const refusals = [];
    for (const tool of ['read_text_file', 'delete_file'])
      refusals.push(await client.fails(tool, { path: 'audit.jsonl' }));
    await client.close();
    return { client, refusals };
  });

  test('has one line for each call, with its outcome', async ({ box }) => {
    expect(auditLines(box, 'audit.jsonl').map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
      'echo ok',
      'up_meta denied',
      '[hidden] error',
      'up_crash error',
      'up_count cancelled',
      'read_text_file denied',
      'delete_file denied',
    ]);
  });

  test('holds no secret, and neither does stderr', async ({ box, client }) => {
    expect(box.read('audit.jsonl') + client.log).not.toMatch(/very|typed in/);
  });

  test('can be read only by its owner', async ({ box }) => {
    expect(statSync(box.path('audit.jsonl')).mode & 0o777).toBe(0o600);
  });

  test('was out of reach of the file tools', async ({ refusals }) => {
    for (const refusal of refusals) expect(refusal).toContain('is protected');
  });
});

describe('with an audit log that outgrows maxBytes', () => {
  const test = sharedSetup(async (box) => {
    const args = box.config({ echo: true, audit: { file: box.path('log/audit.jsonl'), maxBytes: 1000, keep: 20 } });
    const follower = box.node([BIN, 'audit', '--follow', '--json', ...args]);
    let followed = '';
    follower.stdout.on('data', (chunk) => {
      followed += chunk;
    });
    const followedLines = () => followed.split('\n').slice(0, -1);
    const client = await overStdio(box, args);
    for (let round = 0; round < 4; round++) {
      await Promise.all([0, 1, 2, 3].map((at) => client.ok('echo', { message: `${round}.${at}` })));
      await vi.waitFor(() => expect(followedLines()).toHaveLength(4 * round + 4), 20_000);
    }
    await client.fails('echo', {});
    await client.close();
    const shown = async (...flags) => (await box.run(['audit', ...flags, ...args])).stdout.split('\n').filter(Boolean);
    return { shown, followedLines };
  });

  test('the log is rotated', async ({ box }) => {
    expect(readdirSync(box.path('log')).length).toBeGreaterThan(2);
  });

  test('audit --follow prints every line across rotations', async ({ followedLines }) => {
    await expect.poll(followedLines).toHaveLength(17);
  });

  test('audit --tool and --since search all the rotated files', async ({ shown }) => {
    expect(await shown('--tool', 'e*', '--since', '1h')).toHaveLength(17);
  });

  test('audit --outcome with -n prints the last matching line', async ({ shown }) => {
    expect(await shown('--outcome', 'ok', '-n', '1')).toEqual([expect.stringMatching(/ok +local {2}echo .*"3\.3"/)]);
  });

  test('audit --caller leaves out other callers', async ({ shown }) => {
    expect(await shown('--caller', 'ci')).toEqual([]);
  });
});
