import { existsSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { sharingOneServer } from '../files/server.js';
import { overStdio } from '../support/clients.js';
import { isAlive } from '../support/processes.js';
import { serveCommands } from './programs.js';

const parameters = [
  { name: 'script', flag: '-e', required: true },
  { name: 'input', stdin: true },
];

const test = sharingOneServer('cli', (box) => {
  const entry = (tool, settings) => ({ command: 'node', tools: [{ parameters, ...tool }], ...settings });
  const commands = {
    node: entry({ name: 'js', successCodes: [0, 1] }, { cwd: box.dir }),
    hurried: entry({ name: 'hurried', timeoutMs: 5000 }, { timeoutMs: 600_000 }),
    configured: entry({ name: 'configured' }, { env: { MINE: 'yes' }, cwd: box.home }),
    gone: { command: box.path('absent') },
  };
  return serveCommands(box, commands, { env: { OTHER: 'inherited' } });
});

const ECHO_INPUT = 'process.stdin.pipe(process.stdout)';
const PRINT_ENVIRONMENT = 'console.log(process.env.MINE, process.env.OTHER, process.cwd())';

test('stdout is returned unchanged', async ({ cli }) => {
  expect(await cli.ok('js', { script: 'console.log("out")' })).toBe('out\n');
});

test('a silent success says so', async ({ cli }) => {
  expect(await cli.ok('js', { script: '0' })).toBe('(no output)');
});

test('stderr comes under a label', async ({ cli }) => {
  expect(await cli.ok('js', { script: 'console.error("err")' })).toBe('stderr:\nerr\n');
});

test('an exit code in successCodes is no error', async ({ cli }) => {
  expect(await cli.ok('js', { script: 'process.exit(1)' })).toBe('exit code 1');
});

test('a failure is stdout, then stderr, then the exit code', async ({ cli }) => {
  const both = 'process.stdout.write("out"); process.stderr.write("err")';
  expect(await cli.fails('js', { script: `${both}; process.exitCode = 2` })).toBe('out\nstderr:\nerr\nexit code 2');
});

test('a signal that ends the program is named', async ({ cli }) => {
  expect(await cli.fails('js', { script: 'process.kill(process.pid, "SIGKILL")' })).toBe('ended by SIGKILL');
});

test('a stdin parameter goes to standard input', async ({ cli }) => {
  expect(await cli.ok('js', { script: ECHO_INPUT, input: '-piped é' })).toBe('-piped é');
});

test('standard input is closed when the call has none', async ({ cli }) => {
  expect(await cli.ok('js', { script: ECHO_INPUT })).toBe('(no output)');
});

test('a character that is split between writes survives', async ({ cli }) => {
  const split = 'const b = Buffer.from("€"); fs.writeSync(1, b, 0, 1); setTimeout(() => fs.writeSync(1, b, 1), 100)';
  expect(await cli.ok('js', { script: split })).toBe('€');
});

const LONG_OUTPUT = 'console.log(Array.from({ length: 300000 }, (_, n) => n).join("\\n"))';

test('long output is cut without hiding stderr or the exit code', async ({ cli }) => {
  const text = await cli.fails('js', { script: `${LONG_OUTPUT}; console.error("why"); process.exitCode = 3` });
  expect(text.length).toBeLessThan(34_000);
  expect(text).toMatch(/stderr:\nwhy\nexit code 3/);
});

test('the rest of long output can be read', async ({ cli }) => {
  const text = await cli.ok('js', { script: LONG_OUTPUT });
  const [, id] = /"id": ?"([^"]+)"/.exec(text);
  expect(await cli.ok('read_output', { id, pattern: '^29999[9]$' })).toContain('299999');
});

test('a time-out ends the program and keeps the output so far', async ({ cli }) => {
  const text = await cli.fails('hurried', { script: 'console.log(process.pid); setInterval(() => {}, 1000)' });
  expect(text).toMatch(/^\d+\n.*(time|5 s)/i);
  expect(isAlive(Number.parseInt(text, 10))).toBe(false);
});

/** Starts a program that never ends by itself, and waits until it has written its process id. */
async function startEndless(box, cli) {
  const cancel = new AbortController();
  onTestFinished(() => cancel.abort());
  const script = 'fs.writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000)';
  const call = cli.callTool({ name: 'js', arguments: { script } }, { signal: cancel.signal }).catch(() => 'cancelled');
  await expect.poll(() => existsSync(box.path('pid')) && box.read('pid')).toBeTruthy();
  return { call, cancel };
}

test('a running call holds up no other', async ({ box, cli }) => {
  await startEndless(box, cli);
  expect(await cli.ok('js', { script: 'console.log(2)' })).toBe('2\n');
});

test('cancelling a call ends its program', async ({ box, cli }) => {
  const { call, cancel } = await startEndless(box, cli);
  cancel.abort();
  expect(await call).toBe('cancelled');
  await expect.poll(() => isAlive(Number(box.read('pid')))).toBe(false);
});

test('under commands the environment is minimal', async ({ box, cli }) => {
  expect(await cli.ok('configured', { script: PRINT_ENVIRONMENT })).toBe(`yes undefined ${box.home}\n`);
});

test('under wrap the environment is whole', async ({ box }) => {
  const wrapped = await overStdio(box, ['wrap', 'node'], { env: { OTHER: 'inherited' } });
  expect(await wrapped.ok('run_cli', { args: ['-e', PRINT_ENVIRONMENT] })).toBe(`undefined inherited ${box.dir}\n`);
});

test('a missing program is named', async ({ cli }) => {
  expect(await cli.fails('gone_run')).toMatch(/Cannot run .*absent: the program was not found/);
});
