import { renameSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { program } from './programs.js';

const tools = [{ name: 'run' }, { name: 'start', background: true }];
const configIn = (box) => box.config({ commands: { node: { command: process.execPath, sandbox: true, tools } } });

/** Puts a stand-in for bwrap on PATH, which fails as the real one does under AppArmor. */
function withForbiddenBwrap(box) {
  const path = program(box, 'bwrap', "console.error('bwrap: setting up uid map: Permission denied'); process.exit(1)");
  renameSync(path, path.replace('.cjs', ''));
  return { env: { PATH: `${dirname(path)}${delimiter}${box.env.PATH}` } };
}

test.for(['check', 'call run', 'call start'])('%s names the fix for a forbidden sandbox', async (command, { box }) => {
  const { status, stdout, stderr } = await box.run([...command.split(' '), ...configIn(box)], withForbiddenBwrap(box));
  expect(status).toBe(1);
  expect(stdout + stderr).toMatch(/uid map: Permission denied.*AppArmor/s);
});

test('check names the package when bwrap is missing', async ({ box }) => {
  const result = await box.run(['check', ...configIn(box)], { env: { PATH: box.dir } });
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining('package "bubblewrap"') });
});
