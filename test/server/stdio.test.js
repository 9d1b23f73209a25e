import { once } from 'node:events';
import { expect } from 'vitest';
import { textOf } from '../support/clients.js';
import { BIN, test } from '../support/scratch.js';
import { call, enveloped, hello, PROBES, pipeThrough, rpc } from './wire.js';

const MIB = 2 ** 20;
const nested = (levels) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));

test('a piped script gets its replies, and the program exits with 0', async ({ box }) => {
  const { replies, byId, status } = await pipeThrough(
    box,
    [BIN],
    [`\uFEFF${JSON.stringify(hello({}, '2024-11-05'))}\r`, '\r', call(1, 'echo', { message: 'x'.repeat(20_000) })],
  );
  expect(byId(0).result.protocolVersion).toBe('2024-11-05');
  expect(textOf(byId(1).result)).toHaveLength(20_000);
  expect([replies.length, status]).toEqual([2, 0]);
});

test('each bad message fails alone', async ({ box }) => {
  const { id, ...tooLarge } = call('last', 'size', { text: 'x'.repeat(64 * MIB) });
  const { byId, replies } = await pipeThrough(
    box,
    [PROBES.bin],
    [
      hello({}, '1999-01-01'),
      '{"jsonrpc":',
      { id: 1, method: 'ping' },
      rpc(2, 'no/such'),
      rpc(3, 'tools/call', { name: 'size', arguments: [] }),
      call(4, 'size', { text: nested(300) }),
      { ...tooLarge, id },
      enveloped(rpc(5, 'tools/list'), '2099-01-01'),
      call(6, 'size', { text: 'x'.repeat(63 * MIB) }),
      call(7, 'size', { text: `\\"${'['.repeat(300)}`, deep: nested(200) }),
      [rpc(8, 'ping'), rpc(undefined, 'notifications/initialized')],
    ],
  );
  expect(byId(0).result.protocolVersion).toBe('2025-11-25');
  expect([null, 1, 2, 3, 5].map((key) => byId(key).error.code)).toEqual([-32700, -32600, -32601, -32602, -32022]);
  expect(byId(4).error.message).toMatch(/256 levels/);
  expect(byId('last').error.message).toMatch(/64 MiB/);
  expect([textOf(byId(6).result), textOf(byId(7).result)]).toEqual([String(63 * MIB), '302']);
  expect(replies).toContainEqual([{ jsonrpc: '2.0', id: 8, result: {} }]);
});

test('when the input ends, whatever is still open gets an answer', async ({ box }) => {
  const { byId, status } = await pipeThrough(
    box,
    [PROBES.bin],
    [
      hello({ roots: {} }),
      call(1, 'ask', { method: 'roots/list', params: {} }),
      call(2, 'hang', { name: 'a' }),
      enveloped(rpc(3, 'subscriptions/listen', { notifications: { toolsListChanged: true } })),
    ],
  );
  expect(byId(1).result.isError).toBe(true);
  expect(textOf(byId(2).result)).toMatch(/stopped/);
  expect([byId(3).result.resultType, status]).toEqual(['complete', 0]);
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} ends it with 0`, async ({ box }) => {
    const child = box.node([BIN]);
    child.stdin.write(`${JSON.stringify(hello())}\n`);
    await once(child.stdout, 'data');
    child.kill(signal);
    expect([await child.exited, child.log]).toEqual([0, '']);
  });
}

test('a closed output ends it quietly', async ({ box }) => {
  const child = box.node([BIN]);
  child.stdout.destroy();
  child.stdin.write(`${JSON.stringify(hello())}\n`);
  expect([await child.exited, child.log]).toEqual([0, '']);
});
