import type { JSX, TargetedEvent } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { stringifyExact } from '../../src/core/exact-json.js';
import type { ActivityView } from '../../src/server/console/shapes/activity.js';
import { ask, useLoaded } from '../api.js';
import { Columns } from '../charts.js';
import { Badge, Empty } from '../parts.js';

const KEPT = 2000;
const ROWS_SHOWN = 100;
const COLUMNS = 30;
const SPANS = { '5 minutes': 300_000, '1 hour': 3_600_000, '24 hours': 86_400_000 };
const TONES: Record<string, string> = { ok: 'good', error: 'bad', denied: 'wary', cancelled: 'plain' };

type Entry = ActivityView['entries'][number];

export function Activity(): JSX.Element | null {
  const seen = useRef<Entry[]>([]);
  const [filter, setFilter] = useState({ text: '', outcome: '', span: '1 hour' as keyof typeof SPANS });
  const { value } = useLoaded(
    async () => {
      const { isOn, entries } = await ask<ActivityView>(`activity?after=${seen.current.at(-1)?.seq ?? 0}`);
      seen.current = [...seen.current, ...entries].slice(-KEPT);
      return { isOn, entries: seen.current };
    },
    '',
    true,
  );
  if (!value) return null;
  if (!value.isOn)
    return (
      <Empty title="The audit log is off">
        Take <code>"audit": false</code> out of the config to see calls here.
      </Empty>
    );
  if (value.entries.length === 0)
    return (
      <Empty title="No calls yet">They show here as they end, from every toolpier that writes this audit log.</Empty>
    );

  const start = Date.now() - SPANS[filter.span];
  const entries = value.entries.filter(
    (entry) =>
      timeOf(entry) >= start &&
      [entry.outcome, ''].includes(filter.outcome) &&
      `${entry.tool ?? entry.event} ${entry.caller ?? ''}`.toLowerCase().includes(filter.text.toLowerCase()),
  );
  const change = (key: keyof typeof filter) => (event: TargetedEvent<HTMLInputElement | HTMLSelectElement>) =>
    setFilter({ ...filter, [key]: event.currentTarget.value });
  return (
    <>
      <div class="line filters">
        <input
          type="search"
          aria-label="Tool or caller"
          placeholder="Tool or caller"
          value={filter.text}
          onInput={change('text')}
        />
        <select aria-label="Outcome" value={filter.outcome} onChange={change('outcome')}>
          <option value="">any outcome</option>
          {Object.keys(TONES).map((outcome) => (
            <option key={outcome}>{outcome}</option>
          ))}
        </select>
        <select aria-label="Time" value={filter.span} onChange={change('span')}>
          {Object.keys(SPANS).map((span) => (
            <option key={span} value={span}>
              last {span}
            </option>
          ))}
        </select>
        {value.entries.length === KEPT && <span class="facts">of the last {KEPT.toLocaleString('en')} lines</span>}
      </div>
      <Charts
        calls={entries.filter(({ tool }) => tool)}
        start={start}
        spanMs={SPANS[filter.span]}
        since={`${filter.span} ago`}
      />
      {entries.length === 0 ? (
        <Empty title="No call matches">Loosen the filters, or choose a longer time.</Empty>
      ) : (
        <Calls entries={entries.slice(-ROWS_SHOWN).reverse()} />
      )}
    </>
  );
}

function Charts({
  calls,
  start,
  spanMs,
  since,
}: {
  calls: Entry[];
  start: number;
  spanMs: number;
  since: string;
}): JSX.Element {
  const columns = Array.from({ length: COLUMNS }, (): Entry[] => []);
  for (const call of calls)
    columns[Math.min(COLUMNS - 1, Math.floor(((timeOf(call) - start) / spanMs) * COLUMNS))]?.push(call);
  const failures = (some: Entry[]): number =>
    some.filter(({ outcome }) => outcome === 'error' || outcome === 'denied').length;
  const slow = (some: Entry[]): number =>
    Math.ceil(some.map(({ ms }) => Number(ms)).sort((a, b) => a - b)[Math.ceil(some.length * 0.95) - 1] ?? 0);
  return (
    <div class="charts">
      <Columns
        title="Calls"
        figure={String(calls.length)}
        tone="accent"
        unit="calls"
        since={since}
        values={columns.map(({ length }) => length)}
      />
      <Columns
        title="Errors and refusals"
        figure={String(failures(calls))}
        tone="bad"
        unit="calls"
        since={since}
        values={columns.map(failures)}
      />
      <Columns
        title="Latency, 95th percentile"
        figure={`${slow(calls)} ms`}
        tone="wary"
        unit="ms"
        since={since}
        values={columns.map(slow)}
      />
    </div>
  );
}

function Calls({ entries }: { entries: Entry[] }): JSX.Element {
  return (
    <div class="card table">
      <table>
        <thead>
          <tr>
            {['Time', 'Outcome', 'Tool', 'Caller', 'Took', 'Details'].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => {
            const { seq, v: _v, time: _time, event, ...about } = entry;
            return (
              <tr key={seq}>
                <td>{new Date(timeOf(entry)).toLocaleTimeString([], { hour12: false })}</td>
                <td>
                  <Badge tone={TONES[String(entry.outcome)] ?? 'plain'}>{String(entry.outcome ?? 'event')}</Badge>
                </td>
                <td>
                  <code>{String(entry.tool ?? event)}</code>
                </td>
                <td>{String(entry.caller ?? '')}</td>
                <td>{event ? '' : `${entry.ms} ms`}</td>
                <td class="details">{String(entry.error ?? stringifyExact(event ? about : entry.arguments) ?? '')}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

const timeOf = ({ time }: Entry): number => Date.parse(String(time));
