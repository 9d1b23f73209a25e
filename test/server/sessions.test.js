// A day of idleness and thousands of sessions are out of an end-to-end test's reach.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { legacy } from '../../src/mcp/revisions/legacy.js';
import {
  CROWDED_IDLE_MS,
  MAX_SESSIONS,
  MAX_SESSIONS_OF_ONE_CALLER,
  SESSION_IDLE_MS,
  Sessions,
} from '../../src/server/http/sessions.js';
import { hello } from './wire.js';

const caller = { name: 'local', via: 'mcp' };
const stream = () => ({
  header() {},
  openEvents() {},
  onInterrupt() {},
  event: vi.fn(() => true),
  endEvents() {},
  response: { on() {} },
});
let sessions;
let toolsChanged;

beforeEach(() => {
  vi.useFakeTimers();
  sessions = new Sessions({
    instructions() {},
    openCall: () => ({ caller }),
    onListChanged(listener) {
      toolsChanged = () => listener('tools');
      return () => {};
    },
  });
});

afterEach(() => {
  sessions.close();
  vi.useRealTimers();
});

test('an idle session expires, and one with an open stream does not', () => {
  const [idle, listening] = [sessions.open(caller), sessions.open(caller)];
  listening.listen(stream());
  vi.advanceTimersByTime(SESSION_IDLE_MS);
  expect(() => sessions.find(idle.id, caller)).toThrow(/Session not found/);
  expect(sessions.find(listening.id, caller)).toBe(listening);
  expect(() => sessions.find(listening.id, { ...caller, name: 'other' })).toThrow(/Session not found/);
});

test("at a caller's cap its longest idle session makes room, and none in use does", () => {
  const [used, oldest, ...others] = Array.from({ length: MAX_SESSIONS_OF_ONE_CALLER }, () => sessions.open(caller));
  sessions.find(used.id, caller);
  const newest = sessions.open(caller);
  expect(() => sessions.find(oldest.id, caller)).toThrow(/Session not found/);

  const open = stream();
  for (const session of [used, newest, ...others]) session.listen(open);
  expect(() => sessions.open(caller)).toThrow(/sessions are in use/);
});

test("at the overall cap a new session ends no other caller's, and the abandoned expire sooner", () => {
  for (let at = 0; at < MAX_SESSIONS; at++) sessions.open({ ...caller, name: `other ${at % 20}` });
  expect(() => sessions.open(caller)).toThrow(/sessions are in use/);
  vi.advanceTimersByTime(CROWDED_IDLE_MS);
  sessions.open(caller);
  expect(sessions.size).toBe(1);
});

test('a change is told once when the stream opens late', async () => {
  const session = sessions.open(caller);
  await session.receive(hello(), legacy, stream());
  toolsChanged();
  toolsChanged();
  const late = stream();
  session.listen(late);
  const events = late.event.mock.calls.map(([data]) => data);
  expect(events).toEqual(['{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}']);
});

test("a flood of sessions ends only its caller's own", () => {
  const quiet = { ...caller, name: 'quiet' };
  const kept = sessions.open(quiet);
  for (let count = 0; count < 2 * MAX_SESSIONS_OF_ONE_CALLER; count++) sessions.open(caller);
  expect([sessions.find(kept.id, quiet), sessions.size]).toEqual([kept, MAX_SESSIONS_OF_ONE_CALLER + 1]);
});
