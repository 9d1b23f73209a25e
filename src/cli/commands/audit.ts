import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../core/errors.js';
import { stringifyExact } from '../../core/exact-json.js';
import type { JsonObject } from '../../core/json.js';
import { dateOf, durationOf, matcherOf, OUTCOMES } from '../../gateway/audit/filter.js';
import { AuditReader } from '../../gateway/audit/reader.js';
import { painted } from '../colour.js';
import { log, settingsFor } from '../log.js';
import { type CommonOptions, withConfigOption, withExamples } from '../options.js';

const POLL_MS = 250;
const COLOURS = new Map<unknown, 'green' | 'red' | 'yellow'>([
  ['ok', 'green'],
  ['error', 'red'],
  ['denied', 'yellow'],
]);

interface AuditFlags extends CommonOptions {
  tool?: string;
  caller?: string;
  outcome?: string;
  text?: string;
  since?: number;
  last?: number;
  follow?: boolean;
  json?: boolean;
}

export function addAudit(program: Command): void {
  const command = program
    .command('audit')
    .description('show the calls that were made')
    .option('--tool <GLOB>', 'only these tools')
    .option('--caller <GLOB>', 'only these callers')
    .addOption(new Option('--outcome <OUTCOME>', 'only this outcome').choices(OUTCOMES))
    .option('--text <TEXT>', 'only lines that hold this text, in any case')
    .option('--since <TIME>', 'a date, or a time ago such as 30m, 12h or 7d', parseSince)
    .option('-n, --last <N>', 'only the last N; by default 50 on a terminal, else all', parseCount)
    .option('-f, --follow', 'go on showing new calls')
    .option('--json', 'print the lines as they are stored');
  withExamples(
    withConfigOption(command),
    'audit --follow',
    'audit --outcome denied --since 1d',
    "audit --tool 'git_*' --json",
  );
  command.action(async (flags: AuditFlags) => {
    const { audit } = settingsFor({ file: flags.config });
    if (!audit) throw new UsageError('The config has "audit": false, so there is no log.');
    const reader = new AuditReader(audit);
    const matches = matcherOf(flags);
    const last = flags.last ?? (process.stdout.isTTY && flags.since === undefined ? 50 : undefined);
    const show = async (entry: JsonObject): Promise<void> => {
      if (!process.stdout.write(`${flags.json ? stringifyExact(entry) : lineOf(entry)}\n`))
        await once(process.stdout, 'drain').catch(() => process.exit());
    };
    let count = 0;
    const kept: JsonObject[] = [];
    for await (const entry of reader.read()) {
      if (!matches(entry)) continue;
      count++;
      if (last === undefined) await show(entry);
      else kept.push(entry);
      if (last !== undefined && kept.length > 2 * last) kept.splice(0, kept.length - last);
    }
    for (const entry of kept.slice(Math.max(0, kept.length - (last ?? 0)))) await show(entry);
    if (count === 0 && !flags.follow) log.info(`No call in ${audit.file} matches.`);
    let damaged = 0;
    const warnOfDamage = (): void => {
      if (reader.damaged > damaged) log.warn(`Damaged lines of the audit log that are not shown: ${reader.damaged}.`);
      damaged = reader.damaged;
    };
    warnOfDamage();
    while (flags.follow && process.stdout.writable) {
      await sleep(POLL_MS);
      for await (const entry of reader.read()) if (matches(entry)) await show(entry);
      warnOfDamage();
    }
  });
}

function lineOf({ v: _, time, event, ...entry }: JsonObject): string {
  const plain = (value: unknown): string => String(value).replace(/\p{Cc}/gu, ' ');
  if (event) return `${plain(time)}  ${painted('cyan', plain(event))}  ${plain(stringifyExact(entry))}`;
  const outcome = painted(COLOURS.get(entry.outcome) ?? 'dim', plain(entry.outcome).padEnd(9));
  const project = entry.project && `in ${entry.project}`;
  const details = [project, entry.arguments && stringifyExact(entry.arguments), entry.error].filter(Boolean).join('  ');
  return `${plain(time)}  ${outcome} ${plain(entry.caller)}  ${plain(entry.tool)}  ${plain(entry.ms)} ms  ${painted('dim', plain(details))}`;
}

function parseSince(text: string): number {
  const ago = durationOf(text);
  const time = ago === undefined ? dateOf(text) : Date.now() - ago;
  if (time === undefined) throw new InvalidArgumentError('Give a date such as 2026-01-15T09:00, or 30m, 12h or 7d.');
  return time;
}

function parseCount(text: string): number {
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number below a million.');
}
