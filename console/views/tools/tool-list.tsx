import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useState } from 'preact/hooks';
import type { ToolList as Listed, ToolRow } from '../../../src/server/console/shapes/tools.js';
import { ask, useLoaded } from '../../api.js';
import { Badge, counted, Loaded } from '../../parts.js';

const ROWS_AT_ONCE = 100;

interface ToolListProps {
  catalog: number;
  query: string;
  chosen: string;
  onSearch(query: string): void;
  onChoose(name: string): void;
}

export function ToolList({ catalog, query, chosen, onSearch, onChoose }: ToolListProps): JSX.Element {
  const [more, setMore] = useState({ query, limit: ROWS_AT_ONCE });
  const limit = more.query === query ? more.limit : ROWS_AT_ONCE;
  const path = `tool-list?${new URLSearchParams({ query, limit: String(limit) })}`;
  const listed = useLoaded(() => ask<Listed>(path), `${catalog} ${path}`);
  // The list is one stop for the Tab key, and the arrow keys move within it.
  const stop = Math.max(0, listed.value?.rows.findIndex(({ name }) => name === chosen) ?? 0);
  return (
    <section class="card tool-list" aria-label="Tools" aria-busy={listed.isLoading}>
      <input
        type="search"
        aria-label="Search tools"
        placeholder="Search by name or purpose"
        value={query}
        onInput={({ currentTarget }) => onSearch(currentTarget.value)}
      />
      <Loaded from={listed}>
        {({ total, rows }) => (
          <>
            <p class="facts" aria-live="polite">
              {total === 0 ? whyNone(query) : counted(total, 'tool')}
              {total > rows.length && `, of which the first ${rows.length.toLocaleString('en')} are shown`}
            </p>
            <ul onKeyDown={moveFocus}>
              {rows.map((tool, at) => (
                <li key={tool.name}>
                  <button
                    type="button"
                    tabIndex={at === stop ? 0 : -1}
                    aria-current={tool.name === chosen}
                    onClick={() => onChoose(tool.name)}
                  >
                    <code>{tool.name}</code> <ApprovalBadge tool={tool} />
                    <small>{tool.description}</small>
                  </button>
                </li>
              ))}
            </ul>
            {total > rows.length && (
              <button type="button" onClick={() => setMore({ query, limit: limit * 2 })}>
                Show more
              </button>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

export function ApprovalBadge({ tool }: { tool: ToolRow }): JSX.Element | null {
  return tool.needsApproval ? (
    <Badge tone="wary">{tool.asksOnlyBy ? 'may need approval' : 'needs approval'}</Badge>
  ) : null;
}

const whyNone = (query: string): string =>
  query ? 'No tool matches. Try other words.' : 'No source has a tool that this profile may call. See Sources for why.';

function moveFocus(event: TargetedKeyboardEvent<HTMLUListElement>): void {
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  const at = buttons.indexOf(event.target as HTMLButtonElement);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  buttons[to]?.focus();
}
