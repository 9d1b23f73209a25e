import { describe, expect } from 'vitest';
import { jobsEntry, taskClient } from '../relay/task-support.js';
import { inProject } from '../support/box.js';
import { overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';

const resultOf = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value });

describe('fields', () => {
  const test = sharedSetup(async (box) => {
    const fields = ['id', 'items.user.login', 'meta', 'meta.page', '@odata.next'];
    const entry = { command: process.execPath, args: [inProject('test/fixtures/given-result.mjs')] };
    const mcpServers = { up: { ...entry, overrides: { give: { fields } } } };
    const client = await overStdio(box, box.config({ mcpServers, profiles: { default: { outputChars: 2000 } } }));
    return { give: (result) => client.callTool({ name: 'up_give', arguments: { result } }) };
  });

  for (const [behaviour, given, kept] of [
    [
      'look through nested arrays',
      { items: [[{ user: [{ login: 'a', x: 1 }], x: 1 }]] },
      { items: [[{ user: [{ login: 'a' }] }]] },
    ],
    [
      'keep a null on the way, but no other value',
      { items: [{ user: null }, { user: 'x' }] },
      { items: [{ user: null }, {}] },
    ],
    ['keep all below the end of a path', { meta: { page: 1, of: 2 }, x: 1 }, { meta: { page: 1, of: 2 } }],
    ['find a key that holds a dot', { '@odata.next': 'n', '@odata.count': 2 }, { '@odata.next': 'n' }],
    ['apply before the cut', { id: 1, x: 'x'.repeat(5000) }, { id: 1 }],
  ]) {
    test(behaviour, async ({ give }) => {
      expect(await give(resultOf(given))).toEqual(resultOf(kept));
    });
  }

  test('trim a list that is wrapped only in structuredContent', async ({ give }) => {
    const wrapped = (list) => ({ ...resultOf(list), structuredContent: { result: list } });
    expect(await give(wrapped([{ id: 1, x: 1 }]))).toEqual(wrapped([{ id: 1 }]));
  });

  test('leave an error, and text that is no JSON, whole', async ({ give }) => {
    for (const result of [
      { ...resultOf({ message: 'No' }), isError: true },
      { content: [{ type: 'text', text: '[1/2] done' }] },
    ])
      expect(await give(result)).toEqual(result);
  });
});

test.for(['legacy', 'modern'])("fields trim the result of a %s server's task", async (form, { box }) => {
  const overrides = { job: { name: 'work', arguments: { say: '{"id":1,"x":2}' }, fields: ['id'] } };
  const mcpServers = { up: { ...(await jobsEntry(box, form)), overrides } };
  const { url } = await serveHttp(box, box.config({ startupWaitMs: 30_000, mcpServers }));
  const client = await taskClient(form, box, url);
  expect(textOf(await client.result(await client.start('up_work', { ms: 100 })))).toBe('{"id":1}');
});
