import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { textOf } from '../support/clients.js';
import { BIN, test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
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

describe('in one stream of good and bad messages', () => {
  const test = sharedSetup(async (box) => {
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
    return { byId, replies };
  });

  test('initialize with an unknown protocol version is offered the newest legacy one', async ({ byId }) => {
    expect(byId(0).result.protocolVersion).toBe('2025-11-25');
  });

  test('broken JSON is a parse error', async ({ byId }) => {
    expect(byId(null).error.code).toBe(-32700);
  });

  test('a message without the jsonrpc field is an invalid request', async ({ byId }) => {
    expect(byId(1).error.code).toBe(-32600);
  });

  test('an unknown method is not found', async ({ byId }) => {
    expect(byId(2).error.code).toBe(-32601);
  });

  test('arguments that are not an object are invalid params', async ({ byId }) => {
    expect(byId(3).error.code).toBe(-32602);
  });

  test('a request in an unknown protocol version is refused', async ({ byId }) => {
    expect(byId(5).error.code).toBe(-32022);
  });

  test('a message that is nested too deeply is refused with the limit', async ({ byId }) => {
    expect(byId(4).error.message).toMatch(/256 levels/);
  });

  test('a message that is too large is refused under its id, even when the id comes last', async ({ byId }) => {
    expect(byId('last').error.message).toMatch(/64 MiB/);
  });

  test('a message just under the size limit is served', async ({ byId }) => {
    expect(textOf(byId(6).result)).toBe(String(63 * MIB));
  });

  test('brackets inside a string do not count as nesting', async ({ byId }) => {
    expect(textOf(byId(7).result)).toBe('302');
  });

  test('a batch gets replies to its requests only', async ({ replies }) => {
    expect(replies).toContainEqual([{ jsonrpc: '2.0', id: 8, result: {} }]);
  });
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
  test(`${signal} makes toolpier exit with 0`, async ({ box }) => {
    const child = box.node([BIN]);
    child.stdin.write(`${JSON.stringify(hello())}\n`);
    await once(child.stdout, 'data');
    child.kill(signal);
    expect([await child.exited, child.log]).toEqual([0, '']);
  });
}

test('toolpier exits quietly when its stdout is closed', async ({ box }) => {
  const child = box.node([BIN]);
  child.stdout.destroy();
  child.stdin.write(`${JSON.stringify(hello())}\n`);
  expect([await child.exited, child.log]).toEqual([0, '']);
});
