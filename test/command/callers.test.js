import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { as, clientsWith } from '../policy/support.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';

const UNTIL_GO = "fs.writeFileSync('started', ''); setInterval(() => fs.existsSync('go') && process.exit(), 20)";

async function twoCallers(box, limits) {
  const parameters = [{ name: 'code', flag: '-e' }];
  const tools = [
    { name: 'run', parameters },
    { name: 'brief', parameters, timeoutMs: 100 },
    { name: 'start', parameters, background: true },
  ];
  const commands = { node: { command: process.execPath, tools } };
  const { url } = await serveHttp(box, box.config({ commands, clients: clientsWith(), ...limits }));
  return Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, as(name))));
}

async function whileRunning(box, client, task) {
  const running = client.ok('run', { code: UNTIL_GO });
  await expect.poll(() => existsSync(box.path('started'))).toBe(true);
  await task();
  box.write('go', '');
  await running;
}

test("one caller's jobs leave another room for a job", async ({ box }) => {
  const [ada, bo] = await twoCallers(box, { maxPrograms: 1 });
  await ada.ok('start', { code: UNTIL_GO });
  expect(await ada.fails('start', { code: '0' })).toContain('"maxPrograms" is 1');
  expect(await bo.ok('start', { code: '0' })).toContain('Started job');
});

test("one caller's programs keep no other caller waiting", async ({ box }) => {
  const [ada, bo] = await twoCallers(box, { maxPrograms: 1 });
  await whileRunning(box, ada, async () => expect(await bo.ok('run', { code: 'console.log(1)' })).toBe('1\n'));
});

test('maxProgramsInAll caps the jobs of all callers', async ({ box }) => {
  const [ada, bo] = await twoCallers(box, { maxProgramsInAll: 1 });
  await ada.ok('start', { code: UNTIL_GO });
  expect(await bo.fails('start', { code: '0' })).toContain('maxProgramsInAll');
});

test('maxProgramsInAll caps the programs of all callers', async ({ box }) => {
  const [ada, bo] = await twoCallers(box, { maxProgramsInAll: 1 });
  await whileRunning(box, ada, async () =>
    expect(await bo.fails('brief', { code: '0' })).toContain('maxProgramsInAll'),
  );
});
