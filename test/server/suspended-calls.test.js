// Ten minutes of waiting and a thousand suspended calls are out of an end-to-end test's reach.
import { afterEach, expect, test, vi } from 'vitest';
import { Call } from '../../src/gateway/call.js';
import { modern } from '../../src/mcp/revisions/modern.js';
import { ClientConnection } from '../../src/mcp/server/connection.js';
import {
  MAX_SUSPENDED_CALLS,
  MAX_SUSPENDED_OF_ONE_CALLER,
  SUSPENDED_MS,
  SuspendedCalls,
} from '../../src/mcp/server/suspended-calls.js';
import { CLIENT_CAPABILITIES_META_KEY } from '../../src/mcp/wire/protocol.js';

const eliciting = { run: (_method, _params, { client }) => client.requestInput('elicitation/create', {}) };
const endpoint = { openCall: (caller, options) => new Call(eliciting, caller, options), presentable: (error) => error };

/** Returns a function that sends one request, and returns its result or its error. */
function server() {
  const suspended = new SuspendedCalls();
  return async (params = {}, caller = 'ada') => {
    const _meta = { [CLIENT_CAPABILITIES_META_KEY]: { elicitation: {} } };
    const request = { id: 1, method: 'tools/call', params: { name: 'ask', _meta, ...params } };
    const reply = await new ClientConnection(endpoint, suspended, { name: caller }).receive(
      request,
      modern,
      () => true,
    );
    const { result, error } = JSON.parse(reply.json);
    return result ?? error;
  };
}

const accepting = ({ requestState, inputRequests }) => ({
  requestState,
  inputResponses: { [Object.keys(inputRequests)[0]]: { action: 'accept' } },
});

afterEach(() => vi.useRealTimers());

test('a request state serves only its own caller and request', async () => {
  const send = server();
  const retry = accepting(await send());
  expect((await send(retry, 'bo')).message).toMatch(/another request/);
  expect((await send({ ...retry, name: 'other' })).message).toMatch(/another request/);
  expect(await send(retry)).toMatchObject({ action: 'accept' });
});

test('a request state serves once', async () => {
  const send = server();
  const retry = accepting(await send());
  await send(retry);
  expect((await send(retry)).message).toMatch(/used already/);
});

test("a caller's suspended calls are capped until they expire, at no cost to another", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const send = server();
  const [{ requestState }] = await Promise.all(Array.from({ length: MAX_SUSPENDED_OF_ONE_CALLER }, () => send()));
  expect((await send()).content[0].text).toMatch(/of your calls already wait/);
  expect((await send({}, 'bo')).resultType).toBe('input_required');
  vi.advanceTimersByTime(SUSPENDED_MS);
  expect((await send({ requestState })).message).toMatch(/expired/);
  expect((await send()).resultType).toBe('input_required');
});

test('the suspended calls of all callers are capped', async () => {
  const send = server();
  await Promise.all(Array.from({ length: MAX_SUSPENDED_CALLS }, (_, at) => send({}, `caller ${at % 10}`)));
  expect((await send()).content[0].text).toMatch(/^5000 calls already wait/);
});
