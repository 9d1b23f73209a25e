import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { sharingOneServer } from '../files/server.js';
import { overStdio, textOf } from '../support/clients.js';
import { isAlive } from '../support/processes.js';

const UNTIL_GO = "setInterval(() => require('fs').existsSync('go') && process.exit(3), 20);";

/** Each server gets a config file of its own, since a change to the shared server's file would reload it. */
const serveConfig = (box, config, options) =>
  overStdio(box, ['--config', box.write(`../${randomUUID()}.json`, config)], options);

function serveNode(box, config = {}, entry = {}) {
  const parameters = [
    { name: 'code', flag: '-e' },
    { name: 'file', path: true },
  ];
  const tools = [
    { name: 'run', parameters },
    { name: 'start', parameters, background: true },
  ];
  return serveConfig(box, {
    roots: [box.dir],
    commands: { node: { command: process.execPath, tools, ...entry } },
    ...config,
  });
}

const test = sharingOneServer('client', (box) => serveNode(box, { maxPrograms: 1 }));

const idIn = (text) => JSON.parse(/\{.*\}/.exec(text)[0]);

/** Starts a job that prints its process id and runs until the file "go" exists, and reads that line. */
async function startJob(client) {
  const job = idIn(await client.ok('start', { code: `console.log(process.pid); ${UNTIL_GO}` }));
  let output;
  await expect.poll(async () => (output = await client.ok('job_output', job))).toMatch(/^\d+\n\[Job \w+: running/);
  return { job, pid: Number.parseInt(output, 10) };
}

test('a job returns each line once', async ({ client }) => {
  const { job } = await startJob(client);
  expect(await client.ok('job_wait', { ...job, timeoutMs: 1 })).toMatch(/^\[Job \w+: running/);
  await client.ok('job_stop', job);
});

test('job_wait returns how the job ended', async ({ box, client }) => {
  const { job } = await startJob(client);
  box.write('go', '');
  expect(await client.fails('job_wait', job)).toBe(`[Job ${job.id}: exit code 3]`);
});

test('job_list shows the tool and state of a job', async ({ client }) => {
  const job = idIn(await client.ok('start', { code: 'process.exit(3)' }));
  await client.fails('job_wait', job);
  expect((await client.ok('job_list')).split('\n').at(-1)).toBe(`${job.id} start: exit code 3`);
});

test('an unknown job id points to job_list', async ({ client }) => {
  expect(await client.fails('job_output', { id: 'other' })).toContain('job_list');
});

test('a job past maxPrograms is refused', async ({ client }) => {
  const { job } = await startJob(client);
  expect(await client.fails('start', { code: '1' })).toContain('job_stop');
  await client.ok('job_stop', job);
});

test('job_stop ends the program', async ({ client }) => {
  const { job, pid } = await startJob(client);
  expect(await client.ok('job_stop', job)).toContain('stopped');
  expect(isAlive(pid)).toBe(false);
});

test('a job ends with toolpier', async ({ box }) => {
  const own = await serveNode(box);
  const { pid } = await startJob(own);
  await own.close();
  await expect.poll(() => isAlive(pid)).toBe(false);
});

/** Starts a call that prints one coloured line and runs until the file "go" exists. */
function startCall(client) {
  const messages = [];
  const code = `console.log('\\x1b[32mone\\x1b[0m'); ${UNTIL_GO}`;
  const result = client.callTool(
    { name: 'run', arguments: { code } },
    { onprogress: ({ message }) => messages.push(message) },
  );
  return { messages, result };
}

test('new lines are sent as progress, without colour', async ({ box, client }) => {
  const { messages, result } = startCall(client);
  await expect.poll(() => messages).toEqual(['one']);
  box.write('go', '');
  expect(textOf(await result)).toBe('one\nexit code 3');
});

test('a call past maxPrograms waits its turn', async ({ box, client }) => {
  const first = startCall(client);
  await expect.poll(() => first.messages).toHaveLength(1);
  const second = client.ok('run', { code: "console.log(require('fs').existsSync('go'))" });
  await client.ok('job_list');
  box.write('go', '');
  expect(await second).toBe('true\n');
  await first.result;
});

test('a colour code that is split between writes is removed', async ({ client }) => {
  const code = "process.stdout.write('a\\x1b[3'); setTimeout(() => process.stdout.write('1mb\\x1b(B\\x1b[m'), 50)";
  expect(await client.ok('run', { code })).toBe('ab');
});

test('paths start at the cwd argument', async ({ box, client }) => {
  box.write('sub/a.txt', '');
  const code = 'console.log(process.cwd(), process.argv[1])';
  expect(await client.ok('run', { code, cwd: 'sub', file: 'a.txt' })).toBe(
    `${box.path('sub')} ${box.path('sub/a.txt')}\n`,
  );
});

test('the cwd argument is confined', async ({ client }) => {
  for (const cwd of ['..', '.git']) expect(await client.fails('run', { code: '0', cwd })).toMatch(/^Access denied/);
});

test('an entry with its own cwd takes no cwd argument', async ({ box }) => {
  expect(await (await serveNode(box, {}, { cwd: box.dir })).fails('run', { code: '0', cwd: 'sub' })).toContain(
    'no such argument',
  );
});

const LEAVE_TRACE = "require('fs').writeFileSync('ran', process.env.WRAPPED ?? '')";

test('without its sandbox nothing runs', async ({ box }) => {
  const commands = { node: { command: process.execPath, sandbox: true } };
  const bare = await serveConfig(box, { commands }, { env: { PATH: box.dir } });
  expect(await bare.fails('node_run', { args: ['-e', LEAVE_TRACE] })).toContain('needs bubblewrap');
  expect(existsSync(box.path('ran'))).toBe(false);
});

test('a wrapper can stand in for the sandbox', async ({ box }) => {
  await (await serveNode(box, {}, { sandbox: { wrapper: ['env', 'WRAPPED=yes'] } })).ok('run', { code: LEAVE_TRACE });
  expect(box.read('ran')).toBe('yes');
});
