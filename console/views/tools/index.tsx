import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { StateView } from '../../../src/server/console/shapes/state.js';
import { currentAddress, setParameters, useAddress } from '../../address.js';
import { Bars } from '../../charts.js';
import { Empty } from '../../parts.js';
import { CallBadge } from './call-panel.js';
import { calls, isRunning } from './calls.js';
import { ChosenTool } from './chosen-tool.js';
import { useKept } from './kept.js';
import { ToolList } from './tool-list.js';

export function Tools({ state: { catalog, sources } }: { state: StateView }): JSX.Element {
  const { parameters } = useAddress();
  const chosen = parameters.get('tool') ?? '';
  // The address follows a moment later, and would undo what is typed meanwhile.
  const [query, setQuery] = useState(parameters.get('search') ?? '');
  useLayoutEffect(() => setQuery(currentAddress().parameters.get('search') ?? ''), [parameters]);
  const choose = (tool: string): void => setParameters({ tool });
  const search = (words: string): void => {
    setQuery(words);
    setParameters({ search: words });
  };
  const costs = sources.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  return (
    <>
      <PageCalls chosen={chosen} onChoose={choose} />
      <div class={chosen ? 'tools has-chosen' : 'tools'}>
        <ToolList catalog={catalog} query={query} chosen={chosen} onSearch={search} onChoose={choose} />
        {chosen ? (
          <ChosenTool key={chosen} name={chosen} catalog={catalog} onClose={() => choose('')} />
        ) : (
          <Empty title="Try a tool">Choose one to get a form for its arguments.</Empty>
        )}
      </div>
      {costs.length > 0 && (
        <section class="card">
          <h2>Context cost, in tokens</h2>
          <Bars rows={costs.map(({ name, tokens }) => ({ label: name, value: tokens }))} />
        </section>
      )}
    </>
  );
}

/** The way back to each call that this page has made. */
function PageCalls({ chosen, onChoose }: { chosen: string; onChoose(name: string): void }): JSX.Element | null {
  const made = [...useKept(calls)];
  if (made.length === 0) return null;
  return (
    <section class="line page-calls" aria-label="Your calls">
      <small>Your calls</small>
      {made.map(([name, call]) => (
        <span key={name} class={name === chosen ? 'current' : ''}>
          <button type="button" onClick={() => onChoose(name)}>
            <code>{name}</code> <CallBadge call={call} />
          </button>
          {!isRunning(call) && (
            <button
              type="button"
              aria-label={`Forget the call of ${name}`}
              title="Forget"
              onClick={() => calls.delete(name)}
            >
              ×
            </button>
          )}
        </span>
      ))}
    </section>
  );
}
