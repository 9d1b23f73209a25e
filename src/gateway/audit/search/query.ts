import { UsageError } from '../../../core/errors.js';
import { type AuditFilter, dateOf, durationOf, OUTCOMES } from '../filter.js';

const LONGEST_VALUE = 1000;
const LONGEST_PERIOD_MS = 3650 * 86_400_000;
const ROW_ID = /^\d{1,16}-\w{8}-\d{1,12}$/;

export interface AuditQuery extends AuditFilter {
  /** The first millisecond that is not wanted. */
  until?: number | undefined;
  /** A period that ends now, and moves on with the clock. */
  lastMs?: number | undefined;
  /** The id of the row that the page lies just before or after. With neither, it is the newest page. */
  before?: string | undefined;
  after?: string | undefined;
}

export function queryFrom(parameters: URLSearchParams): AuditQuery {
  function read<Value>(name: string, parse: (text: string) => Value | undefined, expected: string): Value | undefined {
    const given = parameters.get(name);
    if (!given) return undefined;
    if (given.length > LONGEST_VALUE) throw new UsageError(`"${name}" takes at most ${LONGEST_VALUE} characters.`);
    const value = parse(given);
    if (value === undefined) throw new UsageError(`"${name}" must be ${expected}, not "${given}".`);
    return value;
  }
  const text = (name: string) => read(name, String, 'text');
  const date = (name: string) => read(name, dateOf, 'a date such as 2026-01-15T09:00Z');
  const row = (name: string) => read(name, (id) => ROW_ID.exec(id)?.[0], 'the id of a row');
  const outcomes = [...OUTCOMES, 'event'];
  const query: AuditQuery = {
    tool: text('tool'),
    caller: text('caller'),
    outcome: read('outcome', (given) => outcomes.find((one) => one === given), `one of ${outcomes.join(', ')}`),
    via: text('via'),
    project: text('project'),
    script: text('script'),
    text: text('text'),
    since: date('since'),
    until: date('until'),
    lastMs: read('last', periodOf, 'a period such as 30m, 12h or 7d, of at most ten years'),
    before: row('before'),
    after: row('after'),
  };
  const { since, until, lastMs, before, after } = query;
  if (lastMs && (since ?? until) !== undefined) throw new UsageError('Give "last" or dates, not both.');
  if (before && after) throw new UsageError('Give "before" or "after", not both.');
  if ((since ?? -Infinity) >= (until ?? Infinity)) throw new UsageError('The period must end after it begins.');
  return query;
}

function periodOf(text: string): number | undefined {
  const ms = durationOf(text);
  return ms && ms <= LONGEST_PERIOD_MS ? ms : undefined;
}
