// The limits that take an hour or many callers to reach, on the store alone.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SuspendedScripts } from '../../src/gateway/code/suspended.js';

const MINUTE = 60_000;
const callerOf = (name, profile = 'default') => ({ name, profile });

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function suspend(scripts, id, name) {
  const script = { id, abort: vi.fn() };
  scripts.add(script, callerOf(name));
  return script;
}

test('a suspended script is ended after 60 minutes, unless it was resumed', () => {
  const scripts = new SuspendedScripts();
  const [resumed, left] = ['resumed', 'left'].map((id) => suspend(scripts, id, 'ana'));
  vi.advanceTimersByTime(59 * MINUTE);
  expect(scripts.take('resumed', callerOf('ana'))).toBe(resumed);
  expect(left.abort).not.toHaveBeenCalled();
  vi.advanceTimersByTime(MINUTE);
  expect(left.abort).toHaveBeenCalledOnce();
  expect(resumed.abort).not.toHaveBeenCalled();
  expect(() => scripts.take('left', callerOf('ana'))).toThrow('kept for 60 minutes');
});

test("with 20 suspended, a new script costs only its own caller's", () => {
  const scripts = new SuspendedScripts();
  const kept = Array.from({ length: 20 }, (_, at) => suspend(scripts, `script ${at}`, `caller ${at}`));
  expect(suspend(scripts, 'refused', 'newcomer').abort).toHaveBeenCalledWith(expect.stringContaining('20 scripts'));
  expect(suspend(scripts, 'second', 'caller 7').abort).not.toHaveBeenCalled();
  expect(kept.filter(({ abort }) => abort.mock.calls.length > 0)).toEqual([kept[7]]);
});

test('a caller that now has another profile cannot resume its script', () => {
  const scripts = new SuspendedScripts();
  suspend(scripts, 'one', 'ana');
  expect(() => scripts.take('one', callerOf('ana', 'other'))).toThrow('no suspended script');
});
