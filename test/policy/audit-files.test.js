import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { auditLines } from './support.js';

const FILE = 'log/audit.jsonl';
const configIn = (box, more) => box.config({ echo: true, audit: { file: box.path(FILE), ...more } });
const echo = (box, args, message) => box.run(['call', 'echo', JSON.stringify({ message }), ...args]);

async function loggedMessages(box, args) {
  const { stdout } = await box.run(['audit', '--json', ...args]);
  return stdout.split('\n').flatMap((line) => (line ? JSON.parse(line).arguments.message : []));
}

test('processes that rotate one log lose no line', async ({ box }) => {
  const args = configIn(box, { maxBytes: 1000, keep: 100 });
  const sent = [];
  const work = async (name) => {
    const client = await overStdio(box, args);
    for (let call = 0; call < 100; call++) {
      const message = `${name}${call}`;
      sent.push(message);
      await client.ok('echo', { message });
    }
    await client.close();
  };
  await Promise.all(['a', 'b', 'c'].map(work));
  expect((await loggedMessages(box, args)).sort()).toEqual(sent.sort());
});

test('a torn line does not swallow the next', async ({ box }) => {
  box.write(FILE, '{"v":1,"time":"2026-');
  await echo(box, configIn(box), 'next');
  expect(JSON.parse(box.read(FILE).split('\n')[1]).arguments).toEqual({ message: 'next' });
});

test('a line that was appended to a torn one is still read', async ({ box }) => {
  box.write(FILE, '{"v":1,"time":"2026-{"v":1,"time":"2026-01-01T00:00:00.000Z","arguments":{"message":"next"}}\n');
  expect(await loggedMessages(box, configIn(box))).toEqual(['next']);
});

test('a rotation that a killed process left half done costs no old file', async ({ box }) => {
  const line = (message) => `${JSON.stringify({ arguments: { message }, padding: ' '.repeat(1000) })}\n`;
  box.write(FILE, line('newer'));
  box.write(`${FILE}.2`, line('older'));
  mkdirSync(box.path(`${FILE}.rotating`));
  utimesSync(box.path(`${FILE}.rotating`), 0, 0);
  const args = configIn(box, { maxBytes: 1000, keep: 2 });
  for (const message of ['one', 'two']) await echo(box, args, message);
  expect(await loggedMessages(box, args)).toEqual(['older', 'newer', 'one', 'two']);
  expect(readdirSync(box.path('log'))).toEqual(['audit.jsonl', 'audit.jsonl.1', 'audit.jsonl.2']);
});

test('lines that could not be written are written later, with no further call', async ({ box }) => {
  box.write('log', 'a file in the place of the folder');
  const client = await overStdio(box, configIn(box));
  await client.ok('echo', { message: 'kept' });
  await expect.poll(() => client.log).toContain('cannot be written');
  rmSync(box.path('log'));
  await expect.poll(() => auditLines(box, FILE)).toMatchObject([{ arguments: { message: 'kept' } }]);
});

test('lines past the limit of those that wait are counted in the log', async ({ box }) => {
  box.write('log', '');
  const client = await overStdio(box, configIn(box));
  const large = Object.fromEntries(Array.from({ length: 45 }, (_, at) => [`a${at}`, 'x '.repeat(150)]));
  await client.fails('echo', large);
  await expect.poll(() => client.log).toContain('cannot be written');
  for (let call = 1; call < 700; call++) await client.fails('echo', large);
  rmSync(box.path('log'));
  await expect.poll(() => existsSync(box.path(FILE)) && box.read(FILE).includes('lines_lost')).toBe(true);
  const lines = auditLines(box, FILE);
  expect(lines.length - 1 + lines.at(-1).count).toBe(700);
});

test('lines that still wait at the end are counted on stderr', async ({ box }) => {
  box.write('log', '');
  expect(await echo(box, configIn(box), 'a')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('lost 1 line'),
  });
});
