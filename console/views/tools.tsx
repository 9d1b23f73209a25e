import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { StateView } from '../../src/server/console/shapes/state.js';
import type { ToolView } from '../../src/server/console/shapes/tools.js';
import { ask, useLoaded } from '../api.js';
import { Bars } from '../charts.js';
import { Badge, counted, Empty, Problem } from '../parts.js';
import { ToolForm } from '../tool-form.js';

const TOOLS_SHOWN = 200;
const TONES: Record<string, string> = { read: 'good', write: 'wary', destructive: 'bad' };

export function Tools({ state }: { state: StateView }): JSX.Element {
  const [query, setQuery] = useState('');
  const [chosen, setChosen] = useState<ToolView>();
  const { value: tools, problem } = useLoaded(
    () => ask<ToolView[]>(`tools?query=${encodeURIComponent(query)}`),
    `${state.catalog} ${query}`,
  );
  const costs = state.sources.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  if (costs.length === 0)
    return <Empty title="No tools">No source has any that this profile may call. See Sources for why.</Empty>;
  return (
    <>
      <section class="card">
        <h2>Context cost, in tokens</h2>
        <Bars rows={costs.map(({ name, tokens }) => ({ label: name, value: tokens }))} />
      </section>
      <div class="split">
        <section class="card list" aria-label="Tools">
          <input
            type="search"
            aria-label="Search tools"
            placeholder="Search tools"
            value={query}
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          />
          {problem && <Problem>{problem}</Problem>}
          <p class="facts" aria-live="polite">
            {tools && (tools.length === 0 ? 'No tool matches. Try other words.' : counted(tools.length, 'tool'))}
            {tools && tools.length > TOOLS_SHOWN && `, of which the first ${TOOLS_SHOWN} are shown`}
          </p>
          <ul>
            {tools?.slice(0, TOOLS_SHOWN).map((tool) => (
              <li key={tool.name}>
                <button type="button" aria-current={tool.name === chosen?.name} onClick={() => setChosen(tool)}>
                  <code>{tool.name}</code>
                  <span>{tool.description}</span>
                </button>
              </li>
            ))}
          </ul>
        </section>
        {chosen ? (
          <section class="card" key={chosen.name} aria-label={chosen.name}>
            <div class="line">
              <h2>
                <code>{chosen.name}</code>
              </h2>
              <Badge tone={TONES[chosen.effect] ?? 'plain'}>{chosen.effect}</Badge>
              {chosen.needsApproval && <Badge tone="wary">needs approval</Badge>}
              <span class="facts">
                {chosen.source} · about {counted(chosen.tokens, 'token')}
              </span>
            </div>
            <p class="description">{chosen.description}</p>
            <ToolForm tool={chosen} />
          </section>
        ) : (
          <Empty title="Try a tool">Choose one to get a form for its arguments.</Empty>
        )}
      </div>
    </>
  );
}
