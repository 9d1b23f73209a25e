import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useAddress } from './address.js';
import { Lost, TokenForm, UnappliedConfig, useConnection } from './connection.js';
import { findToken } from './token.js';
import { Activity } from './views/activity/activity.js';
import { Approvals } from './views/approvals/index.js';
import { Connect } from './views/connect.js';
import { Sources } from './views/sources/index.js';
import { Tools } from './views/tools/index.js';

const VIEWS = { Sources, Tools, Activity, Approvals, Connect };
const THEMES = ['system', 'light', 'dark'];

const viewNamed = (view: string): keyof typeof VIEWS =>
  (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).find((name) => view === name.toLowerCase()) ?? 'Sources';

function Console(): JSX.Element {
  const name = viewNamed(useAddress().view);
  const { state, at, problem, isRefused } = useConnection();
  const counts: Record<string, number | undefined> =
    state && !problem
      ? {
          Sources: state.sources.filter(({ faults }) => faults.length > 0).length,
          Approvals: state.approvals.length + state.pins.length,
        }
      : {};
  useEffect(() => {
    document.title = `${counts.Approvals ? `(${counts.Approvals}) ` : ''}${problem || isRefused ? 'Not connected' : name} · toolpier`;
  });
  const View = VIEWS[name];
  return (
    <>
      <header>
        <strong class="brand">
          toolpier <span class="version">{state?.version}</span>
        </strong>
        <nav aria-label="Views">
          {Object.keys(VIEWS).map((view) => (
            <a key={view} href={`#${view.toLowerCase()}`} aria-current={view === name ? 'page' : undefined}>
              {view}
              {counts[view] ? <span class="count">{counts[view]}</span> : null}
            </a>
          ))}
        </nav>
        <Theme />
      </header>
      <main>
        {problem && <Lost problem={problem} at={at} />}
        {isRefused && <TokenForm />}
        {state && (
          // After a restart, nothing that a view has loaded holds.
          <div key={state.run} class={problem ? 'stale' : undefined}>
            {state.unapplied && <UnappliedConfig {...state.unapplied} />}
            <h1>{name}</h1>
            <View state={state} />
          </div>
        )}
        {!state && !problem && !isRefused && <p class="facts">Loading…</p>}
      </main>
    </>
  );
}

function Theme(): JSX.Element {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? 'system');
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => setTheme(currentTarget.value)}>
      {THEMES.map((one) => (
        <option key={one} value={one}>
          {one} theme
        </option>
      ))}
    </select>
  );
}

void findToken().then(() => render(<Console />, document.body));
