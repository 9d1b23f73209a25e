import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Found, Row } from '../../../src/server/console/shapes/activity.js';
import { setParameters } from '../../address.js';
import { Empty } from '../../parts.js';
import { isInScript, Line } from './line.js';

const HEADINGS = ['Time', 'Outcome', 'Tool', 'Caller', 'Took', 'Details'];

/** The page stands still while rows are open, or new calls would push away what is being read. */
interface Held {
  query: string;
  page: Found;
  open: string[];
}

export function Lines({
  found,
  query,
  hasArguments,
}: {
  found: Found;
  query: string;
  hasArguments: boolean;
}): JSX.Element {
  const [held, setHeld] = useState<Held>();
  if (held && held.query !== query) setHeld(undefined);
  const { page, open } = held?.query === query ? held : { page: found, open: [] as string[] };
  function toggle(id: string): void {
    const next = open.includes(id) ? open.filter((other) => other !== id) : [...open, id];
    setHeld(next.length > 0 ? { query, page, open: next } : undefined);
  }
  const line = (row: Row): JSX.Element => (
    <Line entry={row.entry} isOpen={open.includes(row.id)} toggle={() => toggle(row.id)} hasArguments={hasArguments} />
  );
  if (page.rows.length + page.newer + page.older === 0)
    return <Empty title="Nothing matches">Loosen the filters, or choose a longer period.</Empty>;
  return (
    <>
      <Pager page={page} isHeld={open.length > 0} />
      <div class="card log">
        <div class="log-row log-headings" aria-hidden="true">
          {HEADINGS.map((heading) => (
            <span key={heading}>{heading}</span>
          ))}
        </div>
        <ol aria-label="Calls and events">
          {underTheirScripts(page.rows).map(({ row, inner }) => (
            <li key={row.id}>
              {line(row)}
              {inner.length > 0 && (
                <ol aria-label="Calls of this script">
                  {inner.map((call) => (
                    <li key={call.id}>{line(call)}</li>
                  ))}
                </ol>
              )}
            </li>
          ))}
        </ol>
      </div>
    </>
  );
}

/** A script's line is written after those of its calls. A call whose script is not on the page stands alone. */
function underTheirScripts(rows: Row[]): { row: Row; inner: Row[] }[] {
  const callsOf = new Map<unknown, Row[]>();
  return rows.flatMap((row) => {
    const { script } = row.entry;
    const siblings = isInScript(row.entry) ? callsOf.get(script) : undefined;
    siblings?.push(row);
    if (siblings) return [];
    const inner: Row[] = [];
    if (script && !isInScript(row.entry)) callsOf.set(script, inner);
    return [{ row, inner }];
  });
}

function Pager({ page: { rows, newer, older }, isHeld }: { page: Found; isHeld: boolean }): JSX.Element {
  const [first, last, all] = [newer + 1, newer + rows.length, newer + rows.length + older].map((count) =>
    count.toLocaleString('en'),
  );
  const button = (title: string, canGo: boolean, to: { before?: string; after?: string }): JSX.Element => (
    <button
      type="button"
      aria-disabled={!canGo}
      onClick={() => canGo && setParameters({ before: '', after: '', ...to })}
    >
      {title}
    </button>
  );
  // The last step back leads to the newest page, which is always full and follows the log.
  const toNewer = newer > rows.length ? { after: rows[0]?.id ?? '' } : {};
  return (
    <div class="line pager">
      <span class="facts">
        {rows.length > 0 ? `${first}–${last} of ${all}` : `None of the ${all} lines is on this page`}
        {isHeld && ', paused while a row is open'}
      </span>
      {button('Newest', newer > 0 || rows.length === 0, {})}
      {button('Newer', newer > 0, toNewer)}
      {button('Older', older > 0 && rows.length > 0, { before: rows.at(-1)?.id ?? '' })}
    </div>
  );
}
