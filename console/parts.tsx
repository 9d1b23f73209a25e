import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../src/core/errors.js';
import type { Loading } from './api.js';

const SLOW_MS = 10_000;

type Children = { children: ComponentChildren };

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function Empty({ title, children }: { title: string } & Children): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ children }: Children): JSX.Element {
  return (
    <p class="problem" role="alert">
      {children}
    </p>
  );
}

export function Notes({ texts }: { texts: readonly string[] }): JSX.Element[] {
  return texts.map((text) => (
    <p key={text} class="note">
      {text}
    </p>
  ));
}

/** Shows what `useLoaded` gave, so that a wait or a failure never looks like an empty list. */
export function Loaded<Value>({
  from: { value, problem },
  children,
}: {
  from: Loading<Value>;
  children(value: Value): ComponentChildren;
}): ComponentChildren {
  if (problem) return <Problem>{problem} The page keeps trying.</Problem>;
  return value === undefined ? <p class="facts">Loading…</p> : children(value);
}

export function Badge({ tone, children }: { tone: string } & Children): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Focusable, so that it can be scrolled by keyboard. */
export function Text({ label, children }: { label: string } & Children): JSX.Element {
  return (
    <section aria-label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre tabIndex={0}>{children}</pre>
    </section>
  );
}

/** A button that shows when its action is under way, and why it failed. */
export function Action({
  run,
  primary,
  busy,
  children,
}: { run(): Promise<unknown>; primary?: boolean; busy?: string } & Children): JSX.Element {
  const [state, setState] = useState<{ isBusy?: boolean; isSlow?: boolean; problem?: string }>({});
  useEffect(() => {
    if (!state.isBusy) return;
    const timer = setTimeout(() => setState((now) => ({ ...now, isSlow: now.isBusy })), SLOW_MS);
    return () => clearTimeout(timer);
  }, [state.isBusy]);
  const click = (): void => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    run().then(
      () => setState({}),
      (error: unknown) => setState({ problem: messageOf(error) }),
    );
  };
  return (
    <>
      <button type="button" class={primary ? 'primary' : ''} aria-busy={state.isBusy} onClick={click}>
        {(state.isBusy && busy) || children}
      </button>
      {state.isSlow && (
        <p class="note" role="status">
          toolpier has not answered yet, and may still carry this out. If this lasts, look at its log.
        </p>
      )}
      {state.problem && <Problem>{state.problem}</Problem>}
    </>
  );
}
