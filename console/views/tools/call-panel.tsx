import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { stringifyExact } from '../../../src/core/exact-json.js';
import type { CallProgress } from '../../../src/server/console/shapes/tools.js';
import { Badge, Problem } from '../../parts.js';
import { type Call, isRunning, startCall } from './calls.js';
import { LongText } from './result/long-text.js';
import { Result } from './result/result.js';
import { Save } from './result/save.js';

/** How a tool's latest call is going, or what came of it. */
export function CallPanel({ name, call }: { name: string; call: Call }): JSX.Element {
  const { result, approval, problem } = call;
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.scrollIntoView({ block: 'nearest' }), [call.began, call.ended]);
  return (
    <section ref={panel} class="call" aria-label="Latest call">
      <div class="line">
        <h3>Latest call</h3>
        <span role="status">
          <CallBadge call={call} />
        </span>
        <Elapsed call={call} />
        {isRunning(call) && (
          <button type="button" onClick={call.cancel}>
            Cancel
          </button>
        )}
        {result && (
          <Save name={`${name}.json`} content={() => stringifyExact(result, null, 2)}>
            Save as JSON
          </Save>
        )}
      </div>
      {isRunning(call) && <Progress update={call.progress} />}
      {call.isCancelled && <p class="facts">You cancelled the call. What the tool had already done is not undone.</p>}
      {problem && <Problem>{problem}</Problem>}
      {approval && (
        <>
          <p class="note">Nothing has run. {approval.need} Approve it, then come back and call again.</p>
          <div class="line">
            <a href="#approvals">Review request {approval.id}</a>
            <button type="button" onClick={() => startCall(name, call.args)}>
              Call again
            </button>
          </div>
        </>
      )}
      {result && <Result key={call.began} name={name} result={result} />}
      <details>
        <summary>Arguments sent</summary>
        <LongText label="Arguments sent" text={stringifyExact(call.args, null, 2)} file={`${name}-arguments.json`} />
      </details>
    </section>
  );
}

export function CallBadge({ call }: { call: Call }): JSX.Element {
  if (isRunning(call)) return <Badge tone="accent">running</Badge>;
  if (call.isCancelled) return <Badge tone="plain">cancelled</Badge>;
  if (call.approval) return <Badge tone="wary">needs approval</Badge>;
  return call.problem || call.result?.isError ? <Badge tone="bad">error</Badge> : <Badge tone="good">ok</Badge>;
}

function Elapsed({ call: { began, ended } }: { call: Call }): JSX.Element {
  const [, setNow] = useState(0);
  useEffect(() => {
    if (ended !== undefined) return;
    const timer = setInterval(() => setNow(performance.now()), 250);
    return () => clearInterval(timer);
  }, [ended]);
  const ms = Math.round((ended ?? performance.now()) - began);
  const seconds = Math.floor(ms / 1000);
  const coarse = `${seconds >= 60 ? `${Math.floor(seconds / 60)} min ` : ''}${seconds % 60} s`;
  return (
    <span class="facts" role="timer">
      {ended !== undefined && seconds < 10 ? `${ms.toLocaleString('en')} ms` : coarse}
    </span>
  );
}

function Progress({ update }: { update: CallProgress | undefined }): JSX.Element {
  const [done, total] = [Number(update?.progress), Number(update?.total)];
  const isMeasured = Number.isFinite(done) && total > 0;
  const facts = [isMeasured ? `${done} of ${total}` : done, update?.message].filter(Boolean).join(' · ');
  return (
    <>
      {isMeasured ? (
        <progress key="measured" aria-label="Progress" value={done} max={total} />
      ) : (
        <progress aria-label="Progress" />
      )}
      <p class="facts">{update ? facts : 'The tool has reported no progress yet.'}</p>
    </>
  );
}
