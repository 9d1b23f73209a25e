import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../../../src/core/errors.js';
import { readDetails } from '../../../src/gateway/policy/call-details.js';
import type { ApprovalView, CallDetails } from '../../../src/server/console/shapes/approvals.js';
import { ask } from '../../api.js';
import { counted, Problem } from '../../parts.js';
import { CardTitle } from './card-title.js';
import { Decision, type Standing } from './decision.js';
import { Fields } from './field-list.js';
import { argumentFields } from './fields.js';
import { Folded, Source } from './folded.js';
import { InvisibleWarning } from './visible.js';

const STANDINGS = {
  waiting: { tone: 'wary', word: 'waiting' },
  approved: { tone: 'good', word: 'approved', sentence: 'Approved. The same call now goes through, once.' },
  refused: { tone: 'bad', word: 'refused', sentence: 'Refused. The call was not made.' },
  expired: { tone: 'plain', word: 'expired', sentence: 'Expired without a decision. The agent has to ask again.' },
  gone: {
    tone: 'plain',
    word: 'closed',
    sentence: "No longer waiting. It was settled elsewhere, or pushed out by its caller's newer requests.",
  },
} satisfies Record<string, Standing>;

interface Props {
  call: ApprovalView;
  goneAt: number | undefined;
  now: number;
}

export function CallCard({ call, goneAt, now }: Props): JSX.Element {
  const { id, caller, tool, project, expiresAt } = call;
  const [decided, setDecided] = useState<'approved' | 'refused'>();
  const [acceptsCut, setAcceptsCut] = useState(false);
  const name = decided ?? (goneAt === undefined ? 'waiting' : goneAt >= expiresAt ? 'expired' : 'gone');
  const isWaiting = name === 'waiting';
  const { whole, problem } = useWholeDetails(call, isWaiting ? now : undefined);
  const { details } = whole ?? call;
  const body = useMemo(() => <CallBody details={details} />, [details]);
  const cutObstacle =
    whole?.isCut && !acceptsCut ? 'A part of this call cannot be shown. Tick the box first.' : undefined;

  async function decide(accept: boolean): Promise<void> {
    await ask('approval', { id, accept });
    setDecided(accept ? 'approved' : 'refused');
  }

  return (
    <article class={`card approval ${isWaiting ? '' : 'finished'}`} aria-label={`Call of ${tool}`}>
      <CardTitle standing={STANDINGS[name]} who={caller} verb="wants to call" tool={tool} project={project} />
      <p class="facts">
        Request {id}
        {isWaiting && ` · expires in ${counted(Math.max(1, Math.ceil((expiresAt - now) / 60_000)), 'minute')}`}
      </p>
      {body}
      {problem && isWaiting && <Problem>The rest of this call could not be loaded. {problem}</Problem>}
      {whole?.isCut && (
        <label class="note approval-cut">
          <input
            type="checkbox"
            disabled={!isWaiting}
            onChange={(event) => setAcceptsCut(event.currentTarget.checked)}
          />{' '}
          This call was too long to keep, so a part of it cannot be shown. Let me approve it without reading that part.
        </label>
      )}
      <Decision
        standing={STANDINGS[name]}
        yes={isWaiting ? 'Approve once' : undefined}
        obstacle={whole ? cutObstacle : 'The rest of this call has not been loaded yet.'}
        decide={decide}
      />
    </article>
  );
}

/** The state has only the start of a long call. A failure to load the rest is tried again when `attempt` changes. */
function useWholeDetails(call: ApprovalView, attempt: number | undefined): { whole?: CallDetails; problem?: string } {
  const [loaded, setLoaded] = useState<{ whole?: CallDetails; problem?: string; isLoading?: boolean }>(
    call.isCut ? {} : { whole: call },
  );
  useEffect(() => {
    if (loaded.whole || loaded.isLoading || attempt === undefined) return;
    setLoaded({ ...loaded, isLoading: true });
    ask<CallDetails>(`approval-details?${new URLSearchParams({ id: call.id })}`).then(
      (whole) => setLoaded({ whole }),
      (error: unknown) => setLoaded({ problem: messageOf(error) }),
    );
  }, [attempt]);
  return loaded;
}

function CallBody({ details }: { details: string }): JSX.Element {
  const { args, paths } = readDetails(details);
  const fields = args && argumentFields(args);
  return (
    <>
      {paths.length > 0 && (
        <div class="approval-paths">
          <span class="facts">Acts on</span>
          <div>
            <Folded text={paths.map((path) => (path.includes('\n') ? JSON.stringify(path) : path)).join('\n')} />
          </div>
        </div>
      )}
      <InvisibleWarning value={args} />
      {fields?.length === 0 && <p class="facts">It has no arguments.</p>}
      {fields ? <Fields label="Arguments" fields={fields} /> : <Folded text={details} />}
      {fields && <Source summary="The call as JSON" text={details} />}
    </>
  );
}
