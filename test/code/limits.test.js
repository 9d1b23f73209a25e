import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { auditLines, coder } from './support.js';

test('a runaway is ended, with its log, while other scripts run', async ({ box }) => {
  const { run, fail } = await coder(box);
  const runaway = fail('console.log("began"); /^(a+)+$/.test("a".repeat(80) + "b")');
  const waiting = run('return tools.up_work({ tag: "waiting is not computing", ms: 10500 })');
  expect(await run('return tools.up_work({ tag: "beside" })')).toBe('beside');
  expect(await runaway).toMatch(/^began\n.*computed for more than 10 seconds/);
  expect(await waiting).toBe('waiting is not computing');
  expect(await run('return 1')).toBe('1');
});

test('a script that is cancelled while it computes makes no further call', async ({ box }) => {
  const { client, run, ran } = await coder(box);
  const controller = new AbortController();
  const code = `await tools.up_work({ tag: 'before' });
    for (const end = Date.now() + 5000; Date.now() < end; );
    await tools.up_work({ tag: 'after' })`;
  const call = client.callTool({ name: 'run_code', arguments: { code } }, { signal: controller.signal });
  await expect.poll(() => auditLines(box).some(({ tool }) => tool === 'up_work')).toBe(true);
  controller.abort();
  await expect(call).rejects.toThrow();
  await expect.poll(() => auditLines(box).find(({ tool }) => tool === 'run_code')?.outcome).toBe('cancelled');
  expect(await run('return tools.up_work({ tag: "next" })')).toBe('next');
  expect(ran()).toEqual(['before', 'next']);
});

const EXCESSES = [
  ['const kept = []; for (;;) kept.push(new Uint8Array(1 << 20))', '128 MiB'],
  ['const kept = []; for (;;) kept.push({ bytes: new ArrayBuffer(2000) })', '128 MiB'],
  // Without a limit on what extensions hold, this would succeed. A busy machine may meet the other limit first.
  [
    'const kept = [], to = "https://x.example/" + "a".repeat(1e6); while (kept.length < 300) kept.push(new URL(to))',
    /128 MiB|10 seconds/,
  ],
  ['const deeper = () => deeper() + 1; deeper()', 'stack'],
  ['await new Promise(() => {})', 'nothing will settle'],
  ['await new Promise((resolve) => setTimeout(resolve, 1e12))', '5 minutes'],
  ['return "x".repeat(9e6)', 'Return only what you need'],
  ['let a = {}; for (let i = 0; i < 300; i++) a = { a }; await tools.up_work(a)', '256 levels'],
  [`//${'x'.repeat(2 ** 20)}`, '1048576'],
];

test('a script that passes a limit fails, and the next one runs', async ({ box }) => {
  const { run, fail } = await coder(box);
  for (const [code, cause] of EXCESSES) {
    expect(await fail(code), code.slice(0, 100)).toMatch(cause);
    expect(await run('return 1')).toBe('1');
  }
});

test('a script makes at most 1000 calls, and 16 at once', async ({ box }) => {
  const { client, fail, ran } = await coder(box);
  expect(await fail('for (;;) await tools.up_work({ tag: "a" })')).toMatch(/at most 1000 calls.*980 × up_work: ok/s);
  expect(ran()).toHaveLength(1000);

  const controller = new AbortController();
  const code = 'await Promise.all(Array.from({ length: 40 }, () => tools.up_work({ tag: "b", ms: 60000 })))';
  const call = client.callTool({ name: 'run_code', arguments: { code } }, { signal: controller.signal });
  await expect.poll(() => ran().length).toBe(1016);
  controller.abort();
  await expect(call).rejects.toThrow();
  await expect.poll(() => auditLines(box).filter(({ outcome }) => outcome === 'cancelled').length).toBe(17);
  expect(ran()).toHaveLength(1016);
});

test("a caller's fifth script waits for one of the others", async ({ box }) => {
  const { client, run, ran } = await coder(box);
  const controller = new AbortController();
  const blocking = { name: 'run_code', arguments: { code: 'await tools.up_work({ tag: "held", ms: 60000 })' } };
  for (const _ of [1, 2, 3, 4]) client.callTool(blocking, { signal: controller.signal }).catch(() => {});
  await expect.poll(() => ran().length, { timeout: 20_000 }).toBe(4);
  const fifth = run('return tools.up_work({ tag: "fifth" })');
  await client.ok('up_work', { tag: 'direct', ms: 500 });
  expect(ran()).not.toContain('fifth');
  controller.abort();
  expect(await fifth).toBe('fifth');
});

test('what is logged past the limit is dropped, and the result says so', async ({ box }) => {
  const { run } = await coder(box, { outputChars: 9_000_000 });
  const said = await run('for (let i = 0; i < 10000; i++) console.log("x".repeat(1000)); return "end"');
  expect(said.slice(-100)).toMatch(/is dropped\.\]\nend$/);
});
