// `script`, from util-linux, gives toolpier a real terminal, which closes when `script` is killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { isAlive } from '../test/support/processes.js';
import { BIN, test } from '../test/support/scratch.js';

async function serveInTerminal(box, wrapper = '') {
  const line = `echo $$ >pid; exec ${wrapper} '${process.execPath}' '${BIN}' serve --http 0 --config '${box.config({ echo: true })[1]}'`;
  const terminal = spawn('script', ['-qfc', line, 'screen'], { cwd: box.dir, env: box.env });
  const output = () => ['screen', 'nohup.out'].map((name) => (existsSync(box.path(name)) ? box.read(name) : '')).join();
  await expect.poll(output).toContain('/mcp');
  const pid = Number(box.read('pid'));
  box.afterwards(() => isAlive(pid) && process.kill(pid, 'SIGKILL'));
  const close = () => terminal.kill('SIGKILL') && once(terminal, 'exit');
  const isServing = async () => (await fetch(`${/http:\/\/127\.0\.0\.1:\d+/.exec(output())[0]}/tools/list`)).ok;
  return { pid, close, isServing };
}

test('toolpier ends when its terminal closes', async ({ box }) => {
  const { pid, close } = await serveInTerminal(box);
  await close();
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('under nohup it outlives its terminal', async ({ box }) => {
  const { close, isServing } = await serveInTerminal(box, 'nohup');
  await close();
  await sleep(500);
  expect(await isServing()).toBe(true);
});

test('SIGHUP does not end it while its terminal is open', async ({ box }) => {
  const { pid, isServing } = await serveInTerminal(box);
  process.kill(pid, 'SIGHUP');
  await sleep(500);
  expect(await isServing()).toBe(true);
});
