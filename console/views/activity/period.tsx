import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Choice } from './fields.js';
import { localMinute } from './format.js';
import { setFilters } from './history.js';

const DAY_MS = 86_400_000;
const PERIODS = new Map([
  ['', 'the whole log'],
  ['5m', 'last 5 minutes'],
  ['1h', 'last hour'],
  ['24h', 'last 24 hours'],
  ['7d', 'last 7 days'],
  ['30d', 'last 30 days'],
  ['dates', 'between dates'],
]);

export function Period({ parameters }: { parameters: URLSearchParams }): JSX.Element {
  const hasDates = parameters.has('since') || parameters.has('until');
  function choose(period: string): void {
    const startOfYesterday = new Date(Date.now() - DAY_MS).setHours(0, 0, 0, 0);
    if (period === 'dates') setFilters({ last: '', since: new Date(startOfYesterday).toISOString() });
    else setFilters({ last: period, since: '', until: '' });
  }
  const value = hasDates ? 'dates' : (parameters.get('last') ?? '');
  return (
    <>
      <Choice label="Period" name="period" value={value} options={PERIODS} choose={choose} />
      {hasDates && <DateFilter label="From" name="since" value={parameters.get('since') ?? ''} />}
      {hasDates && <DateFilter label="Until" name="until" value={parameters.get('until') ?? ''} />}
    </>
  );
}

/** Shows local time, while the address holds UTC, so that a link means the same to everyone. */
function DateFilter({ label, name, value }: { label: string; name: string; value: string }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  // Set only when the address differs, since setting it would drop a date that is half typed.
  useEffect(() => {
    const local = localMinute(Date.parse(value)).replace(' ', 'T');
    if (field.current && field.current.value !== local) field.current.value = local;
  }, [value]);
  function change(input: HTMLInputElement): void {
    if (input.validity.valid) setFilters({ [name]: input.value && new Date(input.value).toISOString() });
  }
  return (
    <div class="filter by-date">
      <label for={`filter-${name}`}>{label}</label>
      <input
        id={`filter-${name}`}
        ref={field}
        type="datetime-local"
        min="1970-01-02T00:00"
        max="9999-01-01T00:00"
        onChange={({ currentTarget }) => change(currentTarget)}
      />
    </div>
  );
}
