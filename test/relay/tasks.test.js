import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, vi } from 'vitest';
import { as, auditLines, clientsWith, restCall } from '../policy/support.js';
import { overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { everything } from '../support/servers.js';
import { sharedSetup } from '../support/shared-setup.js';
import { answering } from './support.js';
import { jobsEntry, taskClient } from './task-support.js';

const FORMS = ['legacy', 'modern'];
const LONG = { ms: 600_000 };
const UNKNOWN = { code: -32602 };
const eventually = (check) => vi.waitFor(check, 20_000);
const serve = (box, config) => serveHttp(box, box.config({ startupWaitMs: 30_000, ...config }));

for (const [upstream, transport] of [
  ['legacy', 'stdio'],
  ['modern', 'stdio'],
  ['modern', 'http'],
]) {
  describe(`the tasks of a ${upstream} server on ${transport}`, () => {
    const test = sharedSetup(async (box) => {
      const { url } = await serve(box, {
        mcpServers: { up: await jobsEntry(box, upstream, transport) },
        clients: clientsWith(),
        profiles: { default: { outputChars: 2000 } },
        audit: { file: box.path('audit.jsonl') },
      });
      const plain = await overHttp(box, url, as('ada'));
      const expectCancelled = () => eventually(async () => expect(await plain.ok('up_statuses')).toMatch(/cancelled$/));
      return { url, expectCancelled };
    });

    for (const form of FORMS) {
      test(`a ${form} client gets a handle, then a result that is cut and audited`, async ({ box, url }) => {
        const client = await taskClient(form, box, url, as('ada'));
        const id = await client.start('up_job', { ms: 100, say: `${form} `.repeat(2000) });
        const text = textOf(await client.result(id));
        expect(text).toContain('read_output');
        expect(text.length).toBeLessThan(3000);
        expect((await client.get(id)).status).toBe('completed');
        const isOurs = (line) => JSON.stringify(line).includes(`${form} ${form}`);
        await eventually(() =>
          expect(auditLines(box, 'audit.jsonl').filter(isOurs)).toMatchObject([{ outcome: 'ok' }]),
        );
      });

      test(`a ${form} client answers the task's input request`, async ({ box, url }) => {
        const client = await taskClient(form, box, url, as('ada'));
        const id = await client.start('up_job', { ask: true });
        await eventually(async () => expect((await client.get(id)).status).toBe('input_required'));
        expect(textOf(await client.result(id))).toBe('ada');
      });

      test(`a ${form} client is told of a tool's failure as its form says`, async ({ box, url }) => {
        const client = await taskClient(form, box, url, as('ada'));
        const id = await client.start('up_job', { fail: true });
        expect((await client.result(id)).isError).toBe(true);
        expect((await client.get(id)).status).toBe(form === 'legacy' ? 'failed' : 'completed');
      });

      test(`only its own ${form} caller can read or cancel a task`, async ({ box, url, expectCancelled }) => {
        const [ada, bo] = await Promise.all(['ada', 'bo'].map((name) => taskClient(form, box, url, as(name))));
        const id = await ada.start('up_job', LONG);
        for (const use of [bo.get, bo.cancel, bo.result]) await expect(use(id)).rejects.toMatchObject(UNKNOWN);
        if (bo.list) expect([await bo.list(), await ada.list()]).toEqual([[], expect.arrayContaining([id])]);
        await eventually(async () =>
          expect(await ada.get(id)).toMatchObject({ status: 'working', statusMessage: 'digging' }),
        );
        await ada.cancel(id);
        expect((await ada.get(id)).status).toBe('cancelled');
        await expectCancelled();
      });

      test(`a ${form} client without tasks gets an ordinary call`, async ({ box, url, expectCancelled }) => {
        const client = await overHttp(box, url, as('ada', answering(form, 'ada')));
        expect(await client.ok('up_job', { ask: true })).toBe('ada on the job');
        const cancel = new AbortController();
        const onprogress = ({ message }) => message === 'digging' && cancel.abort();
        await expect(
          client.callTool({ name: 'up_job', arguments: LONG }, { signal: cancel.signal, onprogress }),
        ).rejects.toThrow();
        expect(cancel.signal.aborted).toBe(true);
        await expectCancelled();
      });
    }

    test('REST gets the result', async ({ url }) => {
      expect(await (await restCall(url, 'up_job', { say: 'rested' }, as('ada'))).text()).toContain('rested');
    });
  });
}

test("server-everything's research runs for clients with either form of task, and with none", async ({ box }) => {
  const { url } = await serve(box, { mcpServers: { e: everything } });
  const name = 'e_simulate-research-query';
  const asTask = async (form) => {
    const client = await taskClient(form, box, url);
    return textOf(await client.result(await client.start(name, { topic: 'python', ambiguous: true })));
  };
  const plain = await overHttp(box, url, { kind: 'sdk1' });
  await plain.listTools();
  const reports = await Promise.all([...FORMS.map(asTask), plain.ok(name, { topic: 'tea' })]);
  expect(reports.map((report) => report.split('\n')[0])).toEqual(
    ['python (snake)', 'python (snake)', 'tea'].map((topic) => `# Research Report: ${topic}`),
  );
});

test('a lazy or isolated server runs until its task ends, however long it is quiet', async ({ box }) => {
  const limits = { idleMs: 100, timeoutMs: 1000 };
  const lazy = { ...(await jobsEntry(box, 'modern')), lazy: true, ...limits };
  const isolated = { ...(await jobsEntry(box, 'legacy')), isolate: true, ...limits };
  const { url } = await serve(box, { mcpServers: { lazy, isolated } });
  const client = await taskClient('modern', box, url);
  const ids = await Promise.all(['lazy_job', 'isolated_job'].map((name) => client.start(name, { ms: 1500 })));
  await sleep(1500);
  for (const id of ids) expect(textOf(await client.result(id))).toBe('done');
});

test('a client that waits is timed out by a task that shows no change, and the task is cancelled', async ({ box }) => {
  const up = { ...(await jobsEntry(box, 'modern', 'http')), timeoutMs: 1000 };
  const client = await overStdio(box, box.config({ startupWaitMs: 30_000, mcpServers: { up } }));
  expect(await client.fails('up_job', LONG)).toContain('timed out after 1000 ms');
  expect(await client.ok('up_statuses')).toBe('cancelled');
});

for (const form of FORMS) {
  test(`a ${form} task is approved first, and fails without running again if its server dies`, async ({ box }) => {
    const profiles = { default: { ask: ['up_job'] } };
    const { url } = await serve(box, { mcpServers: { up: await jobsEntry(box, form) }, profiles });
    const [client, plain] = [await taskClient(form, box, url), await overHttp(box, url)];
    const id = await client.start('up_job', LONG);
    const result = client.result(id);
    await eventually(async () => expect((await client.get(id)).statusMessage).toBe('digging'));
    await plain.fails('up_crash');
    expect((await result).isError).toBe(true);
    await eventually(async () => expect(await plain.ok('up_statuses')).toBe(''));
  });
}

test('a response that the server refuses is asked for again', async ({ box }) => {
  const { url } = await serve(box, { mcpServers: { up: await jobsEntry(box, 'modern', 'http') } });
  const client = await taskClient('modern', box, url);
  const id = await client.start('up_job', { ask: true });
  const [key] = await eventually(async () => Object.keys((await client.get(id)).inputRequests));
  await client.update(id, { [key]: { action: 'shrug' } });
  expect(textOf(await client.result(id))).toBe('ada');
});

describe('tasks of 2025-11-25', () => {
  const test = sharedSetup(async (box) =>
    serve(box, { echo: true, mcpServers: { up: await jobsEntry(box, 'modern', 'http') } }),
  );

  test('any tool can run as one, which is forgotten after its ttl', async ({ box, url }) => {
    const client = await taskClient('legacy', box, url);
    const id = await client.start('echo', { message: 'hi' }, { ttl: 1e12 });
    expect(textOf(await client.result(id))).toContain('hi');
    expect((await client.get(id)).ttl).toBe(24 * 60 * 60 * 1000);
    await expect(client.cancel(id)).rejects.toMatchObject(UNKNOWN);
    const brief = await client.start('echo', { message: 'hi' }, { ttl: 1 });
    await eventually(() => expect(client.get(brief)).rejects.toMatchObject(UNKNOWN));
    await expect(client.start('echo', {}, { ttl: -1 })).rejects.toThrow('"task" must be');
  });

  test("a session without a credential is not listed another's", async ({ box, url }) => {
    const [one, other] = [await taskClient('legacy', box, url), await taskClient('legacy', box, url)];
    const id = await one.start('echo', { message: 'hi' });
    expect([await one.list(), await other.list()]).toEqual([[id], []]);
  });
});
