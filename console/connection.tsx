// The page's tie to toolpier: the state that it polls, and what it shows when that fails.
import type { JSX, TargetedSubmitEvent } from 'preact';
import type { StateView } from '../src/server/console/shapes/state.js';
import { ask, TokenRefused, useLoaded } from './api.js';
import { Action, Problem, Text } from './parts.js';
import { hasToken, openWith } from './token.js';

const STATE_MS = 8000;

export interface Connection {
  /** The last that came, and when. */
  readonly state?: StateView;
  readonly at?: Date;
  readonly problem?: string | undefined;
  readonly isRefused?: boolean;
}

let firstVersion: string | undefined;

export function useConnection(): Connection {
  const { value, problem } = useLoaded(poll, '', true);
  return { ...value, problem };
}

async function poll(): Promise<Connection> {
  try {
    const state = await ask<StateView>('state', undefined, AbortSignal.timeout(STATE_MS));
    firstVersion ??= state.version;
    // After an upgrade, this script is out of date too.
    if (state.version !== firstVersion) location.reload();
    return { state, at: new Date() };
  } catch (error) {
    if (error instanceof TokenRefused) return { isRefused: true };
    throw error;
  }
}

export function Lost({ problem, at }: Connection): JSX.Element {
  return (
    <div class="lost">
      <Problem>
        <strong>{problem}</strong> The page keeps trying.
        {at && ` What you see is from ${at.toLocaleTimeString()}, and is out of date.`}
      </Problem>
    </div>
  );
}

export function TokenForm(): JSX.Element {
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    openWith(String(new FormData(event.currentTarget).get('token')).trim());
  };
  return (
    <form class="card gate" onSubmit={submit}>
      <h2>{hasToken() ? 'This token does not open the console' : 'The console needs its token'}</h2>
      <p>
        {hasToken() && 'Perhaps toolpier has restarted, or its token has changed. '}
        Paste the address that toolpier printed when it started, or the token in <code>http.console.token</code> if your
        config sets one. A client's token does not work here.
      </p>
      <div class="line">
        <input name="token" type="password" aria-label="Address or token" autocomplete="off" required />
        <button type="submit" class="primary">
          Open
        </button>
      </div>
    </form>
  );
}

export function UnappliedConfig({ cause, message }: NonNullable<StateView['unapplied']>): JSX.Element {
  const isHeld = cause === 'held';
  return (
    <section class={`card unapplied ${isHeld ? 'wary' : 'bad'}`} role="alert">
      <div class="line">
        <h2>{isHeld ? 'A change to the config waits for you' : 'The changed config did not load'}</h2>
        <span class="facts">
          The old config still runs.{' '}
          {isHeld ? 'Read the file, and load it if the change is yours.' : 'Correct the file and save it.'}
        </span>
        <Action run={() => ask('reload', {})}>{isHeld ? 'Load it' : 'Try again'}</Action>
      </div>
      <Text label="Why the config was not loaded">{message}</Text>
    </section>
  );
}
