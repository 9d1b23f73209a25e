// Which lines of the audit log are wanted, for `toolpier audit` and the console alike.
import { stringifyExact } from '../../core/exact-json.js';
import type { JsonObject } from '../../core/json.js';
import { globList } from '../../core/name-globs.js';

export const OUTCOMES = ['ok', 'error', 'denied', 'cancelled'];
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** What is left out matches every line. */
export interface AuditFilter {
  /** This and `caller` are globs. */
  tool?: string | undefined;
  caller?: string | undefined;
  /** One of `OUTCOMES`, or `event` for the lines that are not calls. */
  outcome?: string | undefined;
  /** The interface of a call, or where an operator acted. */
  via?: string | undefined;
  project?: string | undefined;
  script?: string | undefined;
  /** In any value of the line, in any case. */
  text?: string | undefined;
  since?: number | undefined;
}

export function matcherOf(filter: AuditFilter): (entry: JsonObject) => boolean {
  const { tool, caller, outcome, via, project, script, text, since } = filter;
  const tests: ((entry: JsonObject) => boolean)[] = [];
  if (outcome) tests.push((entry) => (entry.event ? 'event' : entry.outcome) === outcome);
  if (via) tests.push((entry) => (entry.via ?? entry.by) === via);
  if (project) tests.push((entry) => entry.project === project);
  if (script) tests.push((entry) => entry.script === script);
  if (tool) tests.push(namedBy(tool, 'tool'));
  if (caller) tests.push(namedBy(caller, 'caller'));
  if (since !== undefined) tests.push((entry) => timeOf(entry) >= since);
  if (text) tests.push(holding(text.toLowerCase()));
  return (entry) => tests.every((test) => test(entry));
}

export const timeOf = ({ time }: JsonObject): number => (typeof time === 'string' ? Date.parse(time) : Number.NaN);

function namedBy(glob: string, field: string): (entry: JsonObject) => boolean {
  const matching = globList([glob]);
  return (entry) => entry[field] === glob || Boolean(matching([String(entry[field] ?? '')]));
}

function holding(text: string): (entry: JsonObject) => boolean {
  const asInJson = JSON.stringify(text).slice(1, -1);
  const holds = (value: unknown): boolean =>
    typeof value === 'string'
      ? value.toLowerCase().includes(text)
      : typeof value === 'object' && stringifyExact(value).toLowerCase().includes(asInJson);
  return (entry) => Object.values(entry).some(holds);
}

/** The milliseconds of a text such as `30m`, `12h` or `7d`. */
export function durationOf(text: string): number | undefined {
  const [, count, unit = ''] = /^(\d+) ?([smhd])$/.exec(text) ?? [];
  return count ? Number(count) * (UNIT_MS[unit] ?? 0) : undefined;
}

/** The time of a text such as `2026-01-15T09:00`. */
export function dateOf(text: string): number | undefined {
  const time = /^\d{4}-/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}
