import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { codeConfig, coder } from './support.js';

const ASKS = { ask: [{ tool: 'up_work', when: { asks: true } }] };
const approvalsIn = (text) => [...text.matchAll(/ approve (\w+)/g)].map(([, id]) => id);
const resumeIn = (text) => ({ resume: /"resume": "(\w+)"/.exec(text)[1] });

test.for(['legacy', 'modern'])('a %s client is asked in mid-script, and no call is repeated', async (kind, { box }) => {
  const answers = ['accept', 'decline'];
  const { run, ran } = await coder(box, ASKS, undefined, {
    kind,
    capabilities: { elicitation: { form: {} } },
    prepare: (client) =>
      client.setRequestHandler('elicitation/create', () => ({ action: answers.shift(), content: {} })),
  });
  const code = `await tools.up_work({ tag: 'a' }); await tools.up_work({ tag: 'b', asks: true });
    return tools.up_work({ tag: 'c', asks: true }).catch((error) => error.message)`;
  expect(await run(code)).toContain('did not give it');
  expect(ran()).toEqual(['a', 'b']);
});

test('a suspended script lets its calls end, and goes on once for each approval', async ({ box }) => {
  const { client, args, fail, ran } = await coder(box, ASKS);
  const said = await fail(`console.log('began');
    const calls = [{ tag: 'slow', ms: 200 }, { tag: 'yes', asks: true }, { tag: 'no', asks: true }];
    return Promise.all(calls.map((args) => tools.up_work(args).catch((error) => error.message)))`);
  expect(said).toMatch(/^began\nThe script is suspended.*"slow","ms":200}: ok/s);
  const again = await client.fails('run_code', resumeIn(said));
  expect(approvalsIn(again).sort()).toEqual(approvalsIn(said).sort());
  expect(again).not.toContain('began');

  const [yes, no] = approvalsIn(said);
  await box.run(['approve', yes, '--yes', ...args]);
  expect((await box.run(['approve', no, '--deny', ...args])).status).toBe(0);
  const resumed = await Promise.all([1, 2].map(() => client.callTool({ name: 'run_code', arguments: resumeIn(said) })));
  expect(resumed.map(({ content }) => content[0].text).sort()).toEqual([
    expect.stringContaining('no suspended script'),
    expect.stringMatching(/^\["slow","yes",".*denied it/),
  ]);
  expect(ran()).toEqual(['slow', 'yes']);
});

test("a script's timers stand still while it is suspended", async ({ box }) => {
  const { client, args, fail } = await coder(box, ASKS);
  const said = await fail(`const late = new Promise((resolve) => setTimeout(resolve, 2000, 'late'));
    return Promise.race([late, tools.up_work({ tag: 'in time', asks: true })])`);
  await Promise.all([box.run(['approve', ...approvalsIn(said), '--yes', ...args]), sleep(2100)]);
  expect(await client.ok('run_code', resumeIn(said))).toBe('in time');
});

test('only its caller can resume a script, and a flood pushes out only its own', async ({ box }) => {
  const tokens = { ana: 'a'.repeat(32), bob: 'b'.repeat(32) };
  const clients = { ana: { token: tokens.ana }, bob: { token: tokens.bob } };
  const { url } = await serveHttp(box, codeConfig(box, ASKS, { clients }).args);
  const [ana, bob] = await Promise.all(
    Object.values(tokens).map((token) => overHttp(box, url, { headers: { authorization: `Bearer ${token}` } })),
  );
  const suspend = async (client) =>
    resumeIn(await client.fails('run_code', { code: 'await tools.up_work({ tag: "a", asks: true })' }));
  const [anas, bobs] = [await suspend(ana), await suspend(bob)];
  expect(await bob.fails('run_code', anas)).toContain('no suspended script');
  for (let more = 0; more < 5; more++) await suspend(bob);
  expect(await bob.fails('run_code', bobs)).toContain('no suspended script');
  expect(await ana.fails('run_code', anas)).toContain('The script is suspended');
});

test('in the terminal, where nothing could resume it, a script fails in place of waiting', async ({ box }) => {
  const { args } = codeConfig(box, ASKS);
  const code = 'await tools.up_work({ tag: "a", asks: true })';
  const { status, stdout, stderr } = await box.run(['call', 'run_code', JSON.stringify({ code }), ...args]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/failed at line 1: up_work needs an approval/)]);
});
