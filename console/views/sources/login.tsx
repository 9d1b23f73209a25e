import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoginAttemptView } from '../../../src/server/console/shapes/sources.js';
import { ask } from '../../api.js';
import { Action, Problem } from '../../parts.js';

export function LogInButton({ server }: { server: string }): JSX.Element {
  const logIn = async (): Promise<void> => {
    const { page } = await ask<{ page?: string }>('login', { server });
    if (page) open(page, '_blank', 'noopener');
  };
  return (
    <Action primary run={logIn}>
      Log in
    </Action>
  );
}

export function LoginProgress({ server, attempt }: { server: string; attempt: LoginAttemptView }): JSX.Element | null {
  const [address, setAddress] = useState('');
  if (attempt.problem) return <Problem>The login failed: {attempt.problem} Press Log in to try again.</Problem>;
  if (!attempt.page) return null;
  return (
    <div class="note">
      toolpier waits for you to log in. If no page opened,{' '}
      <a href={attempt.page} target="_blank" rel="noreferrer">
        continue the login
      </a>
      . If toolpier runs on another machine, the login ends at a page that does not load: paste its address here.
      <div class="line">
        <input
          aria-label="The address at which the login ended"
          autocomplete="off"
          value={address}
          onInput={({ currentTarget }) => setAddress(currentTarget.value)}
        />
        <Action run={() => ask('login-answer', { server, address })}>Finish</Action>
        <Action run={() => ask('login-cancel', { server })}>Cancel</Action>
      </div>
    </div>
  );
}
