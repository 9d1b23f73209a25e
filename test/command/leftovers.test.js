import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { isAlive } from '../support/processes.js';
import { inProject, test } from '../support/scratch.js';

/** Ignores SIGTERM, starts a child that does too, and writes both process ids. Both give up after a minute. */
const STUBBORN = `
  const stay = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 60000);";
  eval(stay);
  const { pid } = child_process.spawn(process.execPath, ['-e', stay]);
  fs.writeFileSync('pids.new', process.pid + ' ' + pid);
  fs.renameSync('pids.new', 'pids');`;

const parameters = [{ name: 'code', flag: '-e' }];
const tools = [
  { name: 'run', parameters },
  { name: 'start', parameters, background: true },
];
const commands = { node: { command: process.execPath, tools } };

async function startedPids(box) {
  await expect.poll(() => existsSync(box.path('pids'))).toBe(true);
  return box.read('pids').split(' ');
}

const allEnd = (pids) => expect.poll(() => pids.filter(isAlive)).toEqual([]);

test('a job and its child end when toolpier is killed', async ({ box }) => {
  const client = await overStdio(box, box.config({ commands }));
  await client.ok('start', { code: STUBBORN });
  const pids = await startedPids(box);
  process.kill(client.transport.pid, 'SIGKILL');
  await allEnd(pids);
});

test('an upstream server that is still starting ends when toolpier is killed', async ({ box }) => {
  const mcpServers = { up: { command: process.execPath, args: ['-e', STUBBORN], cwd: box.dir } };
  const client = await overStdio(box, box.config({ mcpServers }));
  const pids = await startedPids(box);
  process.kill(client.transport.pid, 'SIGKILL');
  await allEnd(pids);
});

test('a program gets SIGTERM first when toolpier is killed, so that it can remove its locks', async ({ box }) => {
  const code = `process.on('SIGTERM', () => { fs.rmSync('lock'); process.exit(); });
    fs.writeFileSync('lock', ''); setTimeout(() => {}, 60000);`;
  const client = await overStdio(box, box.config({ commands }));
  await client.ok('start', { code });
  await expect.poll(() => existsSync(box.path('lock'))).toBe(true);
  process.kill(client.transport.pid, 'SIGKILL');
  await expect.poll(() => existsSync(box.path('lock'))).toBe(false);
});

test('a command ends when a second signal stops toolpier at once', async ({ box }) => {
  const client = await overStdio(box, box.config({ commands }));
  client.callTool({ name: 'run', arguments: { code: STUBBORN } }).catch(() => {});
  const pids = await startedPids(box);
  for (const signal of ['SIGTERM', 'SIGINT']) process.kill(client.transport.pid, signal);
  await allEnd(pids);
});

test("the library leaves its host's signals alone, and its programs still end with the host", async ({ box }) => {
  const host = box.write(
    '../host.mjs',
    `import { createToolpier } from '${pathToFileURL(inProject('dist/index.js'))}';
    const pier = await createToolpier({ config: ${JSON.stringify({ commands })} });
    await pier.call('start', { code: ${JSON.stringify(STUBBORN)} });`,
  );
  const child = box.node([host]);
  const pids = await startedPids(box);
  child.kill('SIGTERM');
  expect(await child.exited).toBe('SIGTERM');
  await allEnd(pids);
});
