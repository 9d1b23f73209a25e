import type { JSX } from 'preact';
import type { Found } from '../../../src/server/console/shapes/activity.js';
import { Columns } from '../../charts.js';
import { counted } from '../../parts.js';
import { duration, localMinute, localSecond } from './format.js';

const whole = (count: number): string => count.toLocaleString('en');
const CHARTS = [
  { title: 'Calls', field: 'calls', tone: 'accent', format: whole },
  { title: 'Errors and refusals', field: 'failures', tone: 'bad', format: whole },
  { title: 'Latency, 95th percentile', field: 'slowMs', tone: 'wary', format: duration },
] as const;

/** Says what the counts leave out. */
export function Gaps({ found: { damaged, lost } }: { found: Found }): JSX.Element {
  return (
    <>
      {damaged > 0 && (
        <p class="note">
          The log has {counted(damaged, 'damaged line')}, which the charts and the list leave out. A full disk or a
          crash can cause this.
        </p>
      )}
      {lost > 0 && (
        <p class="note">
          The log lacks {counted(lost, 'line')} that could not be written. Search for <code>lines_lost</code> to see
          when.
        </p>
      )}
    </>
  );
}

interface SummaryProps {
  found: Found;
  parameters: URLSearchParams;
  isLoading: boolean;
}

export function Summary({ found, parameters, isLoading }: SummaryProps): JSX.Element {
  const { totals, columns, lines, oldest = 0 } = found;
  const [since, until] = [parameters.get('since'), parameters.get('until')];
  const from = localMinute(since ? Date.parse(since) : (columns[0]?.start ?? 0));
  const to = until ? localMinute(Date.parse(until)) : 'now';
  const matching = `Found ${counted(totals.calls, 'call')} and ${counted(totals.events, 'event')}`;
  return (
    <>
      <p class="facts coverage">
        {isLoading
          ? 'Searching the log…'
          : `${matching} among ${counted(lines, 'line')}. The log begins at ${localMinute(oldest)}.`}
      </p>
      <div class="charts">
        {CHARTS.map(({ title, field, tone, format }) => (
          <Columns
            key={field}
            {...{ title, tone, format, from, to }}
            figure={format(totals[field])}
            columns={columns.map((column) => ({ label: `From ${localSecond(column.start)}`, value: column[field] }))}
          />
        ))}
      </div>
    </>
  );
}
