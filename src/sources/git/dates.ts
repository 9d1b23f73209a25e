import { ToolError } from '../../core/errors.js';
import type { Repository } from './repository.js';

const NAMES_A_DAY = /^(today|yesterday)$|\b(19|2\d)\d\d\b/i;
const NAMES_A_TIME = /\d:\d|\dT\d|\d ?[ap]m\b|\b(ago|noon|midnight)\b/i;
const ISO_DAY = /^\d{4}-\d\d-\d\d/;

/**
 * Returns an exact time for `--since` or `--until`, from a date in the local time zone. Git itself would read a
 * day without a time as the present time on that day, and text that is not a date as now.
 */
export async function timefileStamp(repository: Repository, date: string, edge: 'start' | 'end'): Promise<string> {
  const given = date.trim();
  const bare = NAMES_A_DAY.test(given) && !NAMES_A_TIME.test(given);
  const full = bare ? `${given} ${edge === 'start' ? '00:00:00' : '23:59:59'}` : given;
  const seconds = isImpossibleDay(given) ? undefined : await secondsOf(repository, full);
  if (seconds !== undefined) return `@${seconds} +0000`;
  throw new ToolError(
    `${edge}_timestamp: "${date}" is not a date. Write it like 2026-01-15, 2026-01-15T14:30:00Z or "2 weeks ago".`,
    'invalid',
  );
}

async function secondsOf(repository: Repository, date: string): Promise<string | undefined> {
  // Git misreads years before 1970 and after 2099, which people give to mean "no bound".
  if (date === 'now') return String(Math.floor(Date.now() / 1000));
  const milliseconds = ISO_DAY.test(date) ? Date.parse(date) : Number.NaN;
  if (!Number.isNaN(milliseconds)) return String(Math.max(0, Math.floor(milliseconds / 1000)));
  // Unlike `--since`, `git config` fails on text that is not a date.
  return repository.tryGit(['-c', `toolpier.date=${date}`, 'config', '--type=expiry-date', 'toolpier.date']);
}

function isImpossibleDay(date: string): boolean {
  const day = ISO_DAY.exec(date)?.[0];
  return day !== undefined && !new Date(day).toJSON()?.startsWith(day);
}
