import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ToolDetails } from '../../../src/server/console/shapes/tools.js';
import { ask, useLoaded } from '../../api.js';
import { Badge, counted, Problem } from '../../parts.js';
import { CallPanel } from './call-panel.js';
import { calls, isRunning, startCall } from './calls.js';
import { ToolForm } from './form/tool-form.js';
import { useKept } from './kept.js';
import { ApprovalBadge } from './tool-list.js';

const TONES: Record<string, string> = { read: 'good', write: 'wary', destructive: 'bad' };

export function ChosenTool({
  name,
  catalog,
  onClose,
}: {
  name: string;
  catalog: number;
  onClose(): void;
}): JSX.Element {
  const { value: tool, problem } = useLoaded(
    () => ask<ToolDetails>(`tool?${new URLSearchParams({ name })}`),
    `${catalog}`,
  );
  const call = useKept(calls).get(name);
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement?.matches('input')) return;
    // Never the Call button, which a second press of Enter would set off.
    const first = (selector: string) => card.current?.querySelector<HTMLElement>(`form ${selector}`);
    (first(':is(textarea, input, select)') ?? first('button'))?.focus({ preventScroll: true });
  }, [tool !== undefined]);
  return (
    <section ref={card} class="card chosen-tool" aria-label={name}>
      <button type="button" class="back" onClick={onClose}>
        ← All tools
      </button>
      <div class="line">
        <h2>
          <code>{name}</code>
        </h2>
        {tool && (
          <>
            <Badge tone={TONES[tool.effect] ?? 'plain'}>{tool.effect}</Badge>
            <ApprovalBadge tool={tool} />
            <span class="facts">
              {tool.source} · about {counted(tool.tokens, 'token')}
            </span>
          </>
        )}
      </div>
      {problem ? <Problem>{problem}</Problem> : !tool && <p class="facts">Loading…</p>}
      {tool && (
        <>
          <p class="description">{tool.description}</p>
          {tool.asksOnlyBy && (
            <p class="note">
              Only some arguments need an approval. These rules say which:{'\n'}
              <code>{tool.asksOnlyBy.join('\n')}</code>
            </p>
          )}
          <ToolForm tool={tool} isRunning={isRunning(call)} onCall={(args) => startCall(name, args)} />
        </>
      )}
      {call && <CallPanel name={name} call={call} />}
    </section>
  );
}
