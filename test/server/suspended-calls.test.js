// Ten minutes of waiting and a thousand parked calls are out of an end-to-end test's reach.
import { afterEach, expect, test, vi } from 'vitest';
import { MAX_SUSPENDED_CALLS, SUSPENDED_MS, SuspendedCalls } from '../../src/mcp/server/suspended-calls.js';

const requestOf = (retry = {}, { caller = 'ada', name = 'ask', controller = new AbortController() } = {}) => ({
  controller,
  method: 'tools/call',
  params: { name },
  retry,
  peer: { caller: { name: caller } },
  origin: { signal: controller.signal, client: { capabilities: { elicitation: {} } } },
});
const asking = ({ origin }) => origin.client.requestInput('elicitation/create', {});

afterEach(() => vi.useRealTimers());

test('a state serves once, and only its own caller and request', async () => {
  const parked = new SuspendedCalls();
  const { requestState, inputRequests } = await parked.run(requestOf(), asking);
  const retry = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action: 'accept' } } };
  await expect(parked.run(requestOf(retry, { caller: 'bo' }), asking)).rejects.toThrow(/another request/);
  await expect(parked.run(requestOf(retry, { name: 'other' }), asking)).rejects.toThrow(/another request/);
  expect(await parked.run(requestOf(retry), asking)).toEqual({ action: 'accept' });
  await expect(parked.run(requestOf(retry), asking)).rejects.toThrow(/used already/);
});

test('parked calls are capped, and expire', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const parked = new SuspendedCalls();
  const [{ requestState }] = await Promise.all(
    Array.from({ length: MAX_SUSPENDED_CALLS }, () => parked.run(requestOf(), asking)),
  );
  await expect(parked.run(requestOf(), asking)).rejects.toThrow(/already wait/);
  vi.advanceTimersByTime(SUSPENDED_MS);
  await expect(parked.run(requestOf({ requestState }), asking)).rejects.toThrow(/expired/);
  expect((await parked.run(requestOf(), asking)).resultType).toBe('input_required');
});
