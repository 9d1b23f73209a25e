import type { JSX } from 'preact';
import type { WaitingView } from '../../../src/server/console/shapes/approvals.js';
import { Empty, Problem } from '../../parts.js';
import { CallCard } from './call-card.js';
import { useCards } from './cards.js';
import { PinCard } from './pin-card.js';

export function Approvals({ state }: { state: WaitingView }): JSX.Element {
  const { cards, clear } = useCards(state);
  const problem = state.waitingProblems.join(' ');
  if (cards.length === 0 && !problem)
    return (
      <Empty title="Nothing waits for you">
        Calls under a profile's <code>ask</code>, and changed tools of a pinned server, show here.
      </Empty>
    );
  const count = state.approvals.length + state.pins.length;
  const summary = count === 0 ? 'Nothing waits for you.' : `${count} ${count === 1 ? 'waits' : 'wait'} for you.`;
  return (
    <>
      {problem ? (
        <Problem>
          What waits for you cannot be read, so the cards may be incomplete or out of date. {problem} The page keeps
          trying.
        </Problem>
      ) : (
        <div class="line approvals-summary">
          <span class="facts" role="status">
            {summary}
          </span>
          <button type="button" aria-disabled={cards.every(({ goneAt }) => !goneAt)} onClick={clear}>
            Clear finished
          </button>
        </div>
      )}
      {cards.map(({ key, item, goneAt }) =>
        'id' in item ? (
          <CallCard key={key} call={item} goneAt={goneAt} now={state.waitingReadAt} />
        ) : (
          <PinCard key={key} pin={item} isGone={goneAt !== undefined} state={state} />
        ),
      )}
    </>
  );
}
