import type { JSX } from 'preact';
import { useAddress } from '../../address.js';
import { Empty, Problem } from '../../parts.js';
import { Filters } from './filters.js';
import { useHistory } from './history.js';
import { Lines } from './lines.js';
import { Gaps, Summary } from './summary.js';

export function Activity(): JSX.Element {
  const { parameters } = useAddress();
  const { history, problem, isLoading } = useHistory(parameters);
  if (history?.isOn === false)
    return (
      <Empty title="The audit log is off">
        Take <code>"audit": false</code> out of the config to see calls here.
      </Empty>
    );
  return (
    <div class="activity">
      <Filters parameters={parameters} names={history?.names} />
      {problem && <Problem>{problem} The page keeps trying.</Problem>}
      {!history && !problem && <p class="facts">Searching the log…</p>}
      {history && !problem && (
        <div aria-busy={isLoading}>
          <Gaps found={history} />
          {history.lines === 0 ? (
            <Empty title="No calls yet">
              They show here as they end, from every toolpier that writes this audit log.
            </Empty>
          ) : (
            <>
              <Summary found={history} parameters={parameters} isLoading={isLoading} />
              <Lines found={history} query={history.query} hasArguments={history.hasArguments} />
            </>
          )}
        </div>
      )}
    </div>
  );
}
