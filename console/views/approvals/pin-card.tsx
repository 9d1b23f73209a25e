import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type JsonObject, parseJsonObject } from '../../../src/core/json.js';
import type { PinView, WaitingView } from '../../../src/server/console/shapes/approvals.js';
import { ask } from '../../api.js';
import { CardTitle } from './card-title.js';
import { Decision, type Standing } from './decision.js';
import { Fields } from './field-list.js';
import { changedFields } from './fields.js';
import { Source } from './folded.js';
import { InvisibleWarning } from './visible.js';

const STANDINGS = {
  waiting: { tone: 'wary', word: 'withheld' },
  accepted: { tone: 'good', word: 'accepted', sentence: 'Accepted. Agents may use this version.' },
  refused: { tone: 'bad', word: 'refused', sentence: 'Refused. The tool stays withheld while it has this version.' },
  replaced: {
    tone: 'plain',
    word: 'outdated',
    sentence: 'The tool has changed again, so this version can no longer be accepted. The new one has its own card.',
  },
  withdrawn: {
    tone: 'plain',
    word: 'withdrawn',
    sentence: 'The server no longer lists this version. It was not accepted.',
  },
  gone: { tone: 'plain', word: 'closed', sentence: 'This version no longer waits for a decision.' },
} satisfies Record<string, Standing>;

export function PinCard({ pin, isGone, state }: { pin: PinView; isGone: boolean; state: WaitingView }): JSX.Element {
  const { server, project, tool, digest, difference, isRefused } = pin;
  // What was decided here shows at once, and holds until the state has caught up.
  const [verdict, setVerdict] = useState<'accepted' | 'refused' | 'withdrawn'>();
  useEffect(() => {
    setVerdict((known) => ((isGone || isRefused) && known === 'accepted' ? known : undefined));
    if (!isGone) return;
    ask<{ isAccepted: boolean }>(`pin-verdict?${new URLSearchParams({ server, digest })}`).then(
      ({ isAccepted }) => setVerdict(isAccepted ? 'accepted' : 'withdrawn'),
      // Without an answer, the card says only that it no longer waits.
      () => {},
    );
  }, [isGone, isRefused]);
  const hasSuccessor = [...state.pins, ...state.refusedPins].some(
    (other) => other.server === server && other.tool === tool,
  );
  const listed = isGone ? 'gone' : isRefused ? 'refused' : 'waiting';
  const name = verdict === 'withdrawn' && hasSuccessor ? 'replaced' : (verdict ?? listed);
  const isNew = difference.startsWith('+');
  const body = useMemo(() => <PinBody difference={difference} />, [difference]);

  async function decide(accept: boolean): Promise<void> {
    await ask('pin', { server, digest, accept });
    setVerdict(accept ? 'accepted' : 'refused');
  }

  const yes = name === 'waiting' ? 'Accept' : name === 'refused' ? 'Accept after all' : undefined;
  return (
    <article class={`card approval ${yes ? '' : 'finished'}`} aria-label={`Change of ${tool}`}>
      <CardTitle
        standing={STANDINGS[name]}
        who={server}
        verb={isNew ? 'has added' : 'has changed'}
        tool={tool}
        project={project}
      />
      <p class="facts">
        Version {digest.slice(0, 10)}
        {!isNew && ', compared with the one accepted last'}
      </p>
      {body}
      {pin.isSeenElsewhere && !isGone && verdict !== 'accepted' && (
        <p class="note">
          This toolpier now serves an accepted version of the tool. The one above was seen earlier, or by another
          toolpier process.
        </p>
      )}
      <Decision standing={STANDINGS[name]} yes={yes} decide={decide} />
    </article>
  );
}

function PinBody({ difference }: { difference: string }): JSX.Element {
  const without = (mark: string): JsonObject => {
    const lines = difference.split('\n').filter((line) => !line.startsWith(mark));
    return parseJsonObject(lines.map((line) => line.slice(1)).join('\n')) ?? {};
  };
  const fields = changedFields(without('+'), without('-'));
  return (
    <>
      <InvisibleWarning value={fields} />
      <Fields label="Changes" fields={fields} />
      <Source summary="The whole definition as JSON" text={difference} isPatch />
    </>
  );
}
