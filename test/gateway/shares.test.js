// The limits of each caller and of all, most of which are out of an end-to-end test's reach.
import { afterEach, expect, test, vi } from 'vitest';
import { OwnedCache } from '../../src/core/owned-cache.js';
import { MAX_SUBSCRIPTIONS_OF_ONE_CALLER, Subscriptions } from '../../src/gateway/resources/subscribe.js';
import { LargeReplies } from '../../src/gateway/results/large-replies.js';
import { OutputStore } from '../../src/gateway/results/store.js';
import { Backlog, MAX_HELD_BYTES, MAX_HELD_BYTES_IN_ALL } from '../../src/server/http/backlog.js';

afterEach(() => vi.useRealTimers());

const cutFor = (store, name) => store.cut({ parts: ['a long text'] }, 2, { caller: { name } }).content[0].text;
const idIn = (page) => /"id": "(\w+)"/.exec(page)[1];

test("a flood of stored output pushes out only its caller's own", async () => {
  const store = new OutputStore(() => undefined);
  const [ofAda, ofBo] = ['ada', 'bo'].map((name) => idIn(cutFor(store, name)));
  for (let count = 0; count < 100; count++) cutFor(store, 'bo');
  expect((await store.get({ name: 'ada' }, ofAda)).read(0, 100)).toBe('a long text');
  await expect(store.get({ name: 'bo' }, ofBo)).rejects.toThrow('No output is stored');
});

test('while others fill the store, a cut result says that its rest was not kept', () => {
  vi.useFakeTimers();
  const store = new OutputStore(() => undefined);
  for (let count = 0; count < 10_000; count++) cutFor(store, `caller ${count % 100}`);
  expect(cutFor(store, 'late')).toContain('the rest was not kept');
  vi.advanceTimersByTime(61 * 60_000);
  expect(cutFor(store, 'late')).toContain('read_output');
});

test('at the overall size a caller makes room from its own entries, or gets none', () => {
  const cache = new OwnedCache({ ofOneCaller: { entries: 5, size: 10 }, inAll: { entries: 10, size: 15 } });
  cache.set('ada', 'a', 'kept', 10);
  cache.set('bo', 'old', 'old', 4);
  expect([cache.set('bo', 'large', 'large', 6), cache.get('bo', 'old')]).toEqual([false, 'old']);
  expect(cache.set('bo', 'new', 'new', 5)).toBe(true);
  expect([cache.get('ada', 'a'), cache.get('bo', 'old'), cache.get('bo', 'new')]).toEqual(['kept', undefined, 'new']);
});

test("a caller at its limit of subscriptions takes nothing from another's room", async () => {
  const source = { relay: { subscribe: async () => () => {} } };
  const access = { locate: async () => ({ source }), decide: () => ({ verdict: 'allow' }) };
  const subscriptions = new Subscriptions({ onChange: () => () => {} }, access, { profileOf() {} });
  const add = (name) => subscriptions.add('d://a', { caller: { name } });
  const [end] = await Promise.all(Array.from({ length: MAX_SUBSCRIPTIONS_OF_ONE_CALLER }, () => add('ada')));
  await expect(add('ada')).rejects.toThrow('You have 20000 subscriptions');
  await add('bo');
  end();
  await add('ada');
});

test('the unread replies of all callers have a bound', () => {
  const backlog = new Backlog();
  for (let held = 0; held < MAX_HELD_BYTES_IN_ALL; held += MAX_HELD_BYTES) backlog.hold(`${held}`, MAX_HELD_BYTES);
  expect([backlog.hold('late', 1), backlog.whyNoRoom('late', 1)]).toEqual([
    false,
    expect.stringContaining('all callers'),
  ]);
  backlog.release('0', 1);
  expect(backlog.hold('late', 1)).toBe(true);
});

test("a large reply waits for its caller's earlier one until that is given up, and for nobody else's", async () => {
  const replies = new LargeReplies();
  const made = [];
  const make = (name) =>
    replies.make({ caller: { name }, signal: new AbortController().signal }, () => made.push(name));
  const stuck = new AbortController();
  const first = replies.make({ caller: { name: 'ada' }, signal: stuck.signal }, () => new Promise(() => {}));
  const second = make('ada');
  await make('bo');
  expect(made).toEqual(['bo']);
  stuck.abort(new Error('timed out'));
  await expect(first).rejects.toThrow('timed out');
  await second;
  expect(made).toEqual(['bo', 'ada']);
});
