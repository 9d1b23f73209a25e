import { existsSync, readdirSync, rmSync, statSync, utimes, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { runnable } from '../../scripts/runnable.mjs';
import { stateStore } from '../../src/system/state/file-store.js';
import { test } from '../support/scratch.js';

const KIND = { name: 'counts', version: 2 };

test('documents are private, and no key leaves the folder or meets another', async ({ box }) => {
  const store = stateStore(KIND, box.dir);
  const keys = ['a', 'A', '../up', '', 'é'.repeat(300)];
  for (const key of keys) await store.update(key, () => ({ key }));
  expect(await Promise.all(keys.map(store.read))).toEqual(keys.map((key) => ({ key })));
  expect(readdirSync(box.path('counts'))).toHaveLength(keys.length);
  expect(['counts', 'counts/a.json'].map((name) => statSync(box.path(name)).mode & 0o777)).toEqual([0o700, 0o600]);
  await store.update('a', () => undefined);
  expect(await store.read('a')).toBeUndefined();
});

test.for([
  ['{"version":3,"value":1}', /a\.json was written by a newer toolpier/],
  ['{"version":2,"val', /a\.json is damaged/],
])('%s is named and kept', async ([content, message], { box }) => {
  box.write('counts/a.json', content);
  await expect(stateStore(KIND, box.dir).update('a', () => 5)).rejects.toThrow(message);
  expect(box.read('counts/a.json')).toBe(content);
});

test('processes that meet at a stale lock lose no update', async ({ box }) => {
  utimesSync(box.write('counts/n.json.lock/gone', ''), 0, 0);
  const contents = `import { stateStore } from '${await runnable('src/system/state/file-store.ts')}';
    for (let i = 0; i < 20; i++) await stateStore(${JSON.stringify(KIND)}, '.').update('n', (n = 0) => n + 1);`;
  const script = box.write('count.mjs', contents);
  expect(await Promise.all([1, 2, 3].map(() => box.node([script]).exited))).toEqual([0, 0, 0]);
  expect(await stateStore(KIND, box.dir).read('n')).toBe(60);
});

test('a process that exits during an update leaves no lock to wait out', async ({ box }) => {
  const contents = `import { stateStore } from '${await runnable('src/system/state/file-store.ts')}';
    await stateStore(${JSON.stringify(KIND)}, '.').update('n', () => process.exit(7));`;
  expect(await box.node([box.write('exit.mjs', contents)]).exited).toBe(7);
  expect(readdirSync(box.path('counts'), { recursive: true })).toEqual(['n.json.lock']);
});

test('the lock of a killed process is taken though its heartbeat is fresh', async ({ box }) => {
  const contents = `import { stateStore } from '${await runnable('src/system/state/file-store.ts')}';
    await stateStore(${JSON.stringify(KIND)}, '.').update('n', () => process.kill(process.pid, 'SIGKILL'));`;
  expect(await box.node([box.write('killed.mjs', contents)]).exited).toBe('SIGKILL');
  const [holder] = readdirSync(box.path('counts/n.json.lock'));
  const heartbeat = setInterval(
    () => utimes(box.path(`counts/n.json.lock/${holder}`), new Date(), new Date(), () => {}),
    100,
  );
  box.afterwards(() => clearInterval(heartbeat));
  expect(await stateStore(KIND, box.dir).update('n', () => 1)).toBe(1);
});

test.for([
  ['a released version', '4194303'],
  ['another container', { pid: 4194303, pidScope: 'elsewhere' }],
])('the lock of %s is waited for', async ([, owner], { box }) => {
  const holder = box.write('counts/n.json.lock/other', owner);
  const update = stateStore(KIND, box.dir).update('n', () => existsSync(holder));
  await sleep(300);
  rmSync(holder);
  expect(await update).toBe(false);
});
