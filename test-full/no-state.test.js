// bubblewrap gives toolpier a small disk, a read-only one, or an account with no home, none of which needs root.
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { BIN, inProject, test } from '../test/support/scratch.js';
import { stdioServer } from '../test/upstream/support.js';

async function runConfined(box, mounts, command) {
  const line = ['--unshare-all', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', ...mounts];
  const child = box.node([...line, process.execPath, ...command], { execPath: 'bwrap' });
  const [stdout, status] = await Promise.all([text(child.stdout), child.exited]);
  return { stdout, status, stderr: child.log };
}

test.for([
  ['no', ['--unsetenv', 'HOME']],
  ['an empty', ['--setenv', 'HOME', '']],
])('a call works with %s HOME and no account, and puts no state in the working folder', async ([, home], { box }) => {
  const mounts = ['--uid', '54321', '--bind', box.dir, box.dir, ...home];
  const result = await runConfined(box, mounts, [
    BIN,
    'call',
    'echo',
    '{"message":"hi"}',
    ...box.config({ echo: true }),
  ]);
  expect(result).toMatchObject({ status: 0, stdout: 'hi\n', stderr: expect.stringContaining('The state folder') });
  expect(readdirSync(box.dir)).toEqual([]);
});

test('a stored pin holds in a read-only state folder', async ({ box }) => {
  const args = box.config({ mcpServers: { up: { ...stdioServer('unruly'), pin: true } } });
  await box.run(['tools', ...args]);
  expect(await runConfined(box, [], [BIN, 'call', 'up_grow', ...args])).toMatchObject({ status: 0, stdout: 'grew\n' });
});

test('after a disk was full in the middle of a line, the audit log has every call once', async ({ box }) => {
  const host = box.write(
    '../host.mjs',
    `import { readFileSync, rmSync, writeFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { createToolpier } from '${pathToFileURL(inProject('dist/index.js'))}';
    writeFileSync('filler', Buffer.alloc(60 << 10));
    const pier = await createToolpier({ config: { echo: true, audit: { file: process.cwd() + '/audit.jsonl' } } });
    for (let call = 0; call < 100; call++) await pier.call('echo', { message: 'call ' + call });
    await sleep(200);
    rmSync('filler');
    await pier.close();
    process.stdout.write(readFileSync('audit.jsonl'));`,
  );
  const { stdout, stderr } = await runConfined(
    box,
    ['--size', '65536', '--tmpfs', box.dir, '--chdir', box.dir],
    [host],
  );
  expect(stderr).toContain('ENOSPC');
  const whole = stdout.split('\n').filter((line) => line.endsWith('}}'));
  expect(whole.map((line) => JSON.parse(line).arguments.message)).toEqual(
    Array.from({ length: 100 }, (_, call) => `call ${call}`),
  );
});
