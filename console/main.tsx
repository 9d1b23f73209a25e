import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { StateView } from '../src/server/console/shapes/state.js';
import { useAddress } from './address.js';
import { ask, useLoaded } from './api.js';
import { Empty, Problem } from './parts.js';
import { Activity } from './views/activity.js';
import { Approvals } from './views/approvals/index.js';
import { Connect } from './views/connect.js';
import { Sources } from './views/sources.js';
import { Tools } from './views/tools.js';

const VIEWS = { Sources, Tools, Activity, Approvals, Connect };
const THEMES = ['system', 'light', 'dark'];

const viewNamed = (view: string): keyof typeof VIEWS =>
  (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).find((name) => view === name.toLowerCase()) ?? 'Sources';

function Console(): JSX.Element {
  const name = viewNamed(useAddress().view);
  const { value: state, problem } = useLoaded(() => ask<StateView>('state'), '', true);
  const counts: Record<string, number | undefined> = state
    ? {
        Sources: state.sources.filter(({ faults }) => faults.length > 0).length,
        Approvals: state.approvals.length + state.pins.length,
      }
    : {};
  useEffect(() => {
    document.title = `${counts.Approvals ? `(${counts.Approvals}) ` : ''}${name} · toolpier`;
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
        <h1>{name}</h1>
        {problem && state && <Problem>{problem} What you see may be out of date.</Problem>}
        {state ? <View state={state} /> : problem && <Empty title="No connection">{problem}</Empty>}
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

render(<Console />, document.body);
