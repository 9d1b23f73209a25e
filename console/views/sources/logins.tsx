import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoginView } from '../../../src/server/console/shapes/sources.js';
import { ask, useLoaded } from '../../api.js';
import { Action, counted, Loaded } from '../../parts.js';

const SHOWN = 20;

/** Who is logged in where. Unless logins are expected, it shows only if there are some. */
export function Logins({ isExpected }: { isExpected: boolean }): JSX.Element | null {
  const loading = useLoaded(() => ask<LoginView[]>('logins'), '', true);
  if (!isExpected && !loading.value?.length && !loading.problem) return null;
  return (
    <section aria-label="Logins">
      <h2 class="heading">Logins</h2>
      <Loaded from={loading}>
        {(logins) => (logins.length > 0 ? <List logins={logins} /> : <p class="facts">Nobody is logged in.</p>)}
      </Loaded>
    </section>
  );
}

function List({ logins }: { logins: LoginView[] }): JSX.Element {
  const [wanted, setWanted] = useState('');
  const found = logins.filter(({ server, caller = '' }) =>
    `${caller} ${server}`.toLowerCase().includes(wanted.toLowerCase()),
  );
  return (
    <>
      {(logins.length > SHOWN || wanted) && (
        <div class="line filters">
          <input
            type="search"
            aria-label="Search logins"
            placeholder="Caller or server"
            onInput={({ currentTarget }) => setWanted(currentTarget.value)}
          />
          <span class="facts">
            Showing {Math.min(found.length, SHOWN)} of {counted(logins.length, 'login')}
          </span>
        </div>
      )}
      <div class="card rows sources">
        {found.slice(0, SHOWN).map((login) => (
          <Login key={JSON.stringify(login)} {...login} />
        ))}
      </div>
    </>
  );
}

function Login({ server, project, caller, since }: LoginView): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const facts = [`at ${server}`, project && `in ${project}`, since && `since ${new Date(since).toLocaleString()}`];
  return (
    <article aria-label={`${caller ?? 'All callers'} at ${server}`}>
      <div class="line">
        <h2>{caller ?? 'All callers'}</h2>
        <span class="facts">
          {facts.filter(Boolean).join(' ')}
          {caller === undefined && ', with one shared login'}
        </span>
        {isAsking && <Action run={() => ask('revoke', { server, caller })}>Delete the tokens</Action>}
        {caller !== undefined && (
          <button type="button" onClick={() => setAsking(!isAsking)}>
            {isAsking ? 'Keep' : 'Revoke'}
          </button>
        )}
      </div>
    </article>
  );
}
