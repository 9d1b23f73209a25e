import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { createToolpier } from '../../dist/index.js';
import { textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';

const UNTIL_GO = "fs.writeFileSync('started', ''); setInterval(() => fs.existsSync('go') && process.exit(), 20)";

/** Makes an instance with two commands, which may run one program between them. */
async function instanceIn(box) {
  const node = { command: process.execPath, cwd: box.dir };
  const commands = { one: node, two: { ...node, timeoutMs: 200 } };
  const pier = await createToolpier({ config: { maxPrograms: 1, commands } });
  box.afterwards(() => pier.close());
  return pier;
}

async function fillTheLimit(box, pier) {
  const running = pier.call('one_run', { args: ['-e', UNTIL_GO] });
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  return () => {
    box.write('go', '');
    return running;
  };
}

test("maxPrograms holds across an instance's commands", async ({ box }) => {
  const pier = await instanceIn(box);
  const release = await fillTheLimit(box, pier);
  expect(textOf(await pier.call('two_run', { args: ['-p', '1'] }))).toContain('never started');
  await release();
});

test("one instance's programs do not count against another's maxPrograms", async ({ box }) => {
  const release = await fillTheLimit(box, await instanceIn(box));
  const other = await instanceIn(box);
  expect(textOf(await other.call('one_run', { args: ['-p', '1'] }))).toBe('1\n');
  await release();
});
