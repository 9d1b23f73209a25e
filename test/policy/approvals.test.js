import { existsSync } from 'node:fs';
import { afterEach, describe, expect, vi } from 'vitest';
import { Approvals } from '../../src/gateway/policy/approvals.js';
import { question } from '../../src/gateway/policy/question.js';
import { answering, clientOf, fullEntry } from '../relay/support.js';
import { overHttp, overStdio, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { testServices } from '../support/services.js';
import { sharedSetup } from '../support/shared-setup.js';
import { approvalIn, as, auditLines, clientsWith } from './support.js';

afterEach(() => vi.useRealTimers());

for (const kind of ['legacy', 'modern']) {
  test(`a call runs only once the user of a ${kind} client has seen its arguments and approved`, async ({ box }) => {
    const asked = [];
    const answers = [
      { action: 'decline' },
      { action: 'accept', content: { approve: false } },
      { action: 'accept', content: {} },
    ];
    const client = await overStdio(box, box.config({ roots: [box.dir], profiles: { default: { ask: ['write_*'] } } }), {
      kind,
      capabilities: { elicitation: { form: {} } },
      prepare: (client) =>
        client.setRequestHandler('elicitation/create', ({ params }) => {
          asked.push(params.message);
          return answers.shift();
        }),
    });
    const write = { path: 'x', content: 'a\u202eb' };
    for (const _ of [1, 2]) expect(await client.fails('write_file', write)).toContain('did not give it');
    expect(existsSync(box.path('x'))).toBe(false);
    await client.ok('write_file', write);
    expect(asked[0]).toMatch(/^Allow write_file .*"a\\u202eb"/s);
  });
}

for (const kind of ['legacy', 'modern']) {
  test(`a request that a ${kind} client cancels is filed for the terminal`, async ({ box }) => {
    const args = box.config({ echo: true, profiles: { default: { ask: ['echo'] } } });
    const client = await overStdio(box, args, {
      kind,
      capabilities: { elicitation: { form: {} } },
      prepare: (client) => client.setRequestHandler('elicitation/create', () => ({ action: 'cancel' })),
    });
    const id = approvalIn(await client.fails('echo', { message: 'hello' }));
    await box.run(['approve', id, '--yes', ...args]);
    expect(await client.ok('echo', { message: 'hello' })).toContain('hello');
  });
}

describe("a question's first line", () => {
  const ask = (args) => question('push', args, '', (text) => text.replaceAll('hunter2', '[secret]'));

  test('holds the whole call, short arguments first', () => {
    expect(ask({ body: 'two\nlines', force: true })).toBe('Allow push {"force": true, "body": "two\\nlines"}?');
  });

  test('says how much of a long value it leaves to the lines below', () => {
    const [first, ...rest] = ask({ body: 'x'.repeat(2000), path: 'a' }).split('\n');
    expect(first).toMatch(/^Allow push \(cut here.*"path": "a", "body": "x{199}… \[1802 more characters\]/);
    expect(rest.join('')).toContain('x'.repeat(2000));
  });

  test('shows no part of a secret at the place of the cut', () => {
    expect(ask({ body: `${'x'.repeat(195)}hunter2${'x'.repeat(2000)}` })).not.toContain('hunt');
  });
});

test("one approval covers a call through its server's own input requests", async ({ box }) => {
  const config = { mcpServers: { up: await fullEntry(box, 'modern', 'stdio') }, profiles: { default: { ask: ['*'] } } };
  const client = await clientOf(box, 'stdio', config, answering('modern', 'ada'));
  expect(await client.ok('up_elicit', { label: 'tea' })).toContain('ada on tea');
  await expect.poll(() => auditLines(box)).toMatchObject([{ tool: 'up_elicit', outcome: 'ok', approval: 'client' }]);
});

describe('approval from the terminal', () => {
  const test = sharedSetup(async (box) => {
    const args = box.config({ echo: true, clients: clientsWith(), profiles: { default: { ask: ['echo'] } } });
    const { url } = await serveHttp(box, args);
    const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => overHttp(box, url, as(name))));
    const requestApproval = async (message) => approvalIn(await ada.fails('echo', { message }));
    return { args, ada, bo, requestApproval };
  });

  test('a repeated call keeps its approval id', async ({ requestApproval }) => {
    expect(await requestApproval('again')).toBe(await requestApproval('again'));
  });

  test('approve lists the waiting call with its caller and arguments', async ({ box, args, requestApproval }) => {
    const id = await requestApproval('listed');
    expect((await box.run(['approve', ...args])).stdout).toMatch(new RegExp(`^${id}  ada  echo .*listed`, 'm'));
  });

  test('approve refuses a piped answer, and no message tells an agent about --yes', async ({ box, args, ada }) => {
    const refusal = await ada.fails('echo', { message: 'unattended' });
    const unattended = await box.run(['approve', approvalIn(refusal), ...args], { input: 'y\n' });
    expect([unattended.status, (unattended.stderr + refusal).includes('--yes')]).toEqual([2, false]);
  });

  test('a grant covers one call, by that caller, with those arguments', async ({
    box,
    args,
    ada,
    bo,
    requestApproval,
  }) => {
    const hello = { message: 'hello' };
    const id = await requestApproval('hello');
    expect((await box.run(['approve', id, '--yes', ...args])).stdout).toContain('"message": "hello"');
    await bo.fails('echo', hello);
    await ada.fails('echo', { message: 'other' });
    const racing = await Promise.all([1, 2, 3].map(() => ada.callTool({ name: 'echo', arguments: hello })));
    expect(racing.filter(({ isError }) => !isError)).toHaveLength(1);
    expect((await box.run(['approve', id, '--yes', ...args])).status).toBe(1);
  });
});

test('a grant expires after 15 minutes', async () => {
  const approvals = new Approvals((await testServices()).state);
  const approvalRequest = { caller: 'ada', tool: 'echo', details: '{}', digest: String(Math.random()) };
  await approvals.settle((await approvals.claim(approvalRequest)).id, true);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000 });
  const late = await approvals.claim(approvalRequest);
  expect(late.isGranted).toBe(false);
  await approvals.settle(late.id, false);
});
