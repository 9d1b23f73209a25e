import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SourceView } from '../../src/server/console/shapes/sources.js';
import type { StateView } from '../../src/server/console/shapes/state.js';
import { ask } from '../api.js';
import { Action, Badge, counted, Empty, Problem, Text } from '../parts.js';

const TONES = { ready: 'good', idle: 'plain', starting: 'wary', down: 'bad' };

export function Sources({ state }: { state: StateView }): JSX.Element {
  if (state.sources.length === 0)
    return (
      <Empty title="Nothing is configured">
        Run <code>toolpier import</code> to bring in the servers that your clients have.
      </Empty>
    );
  const tools = state.sources.reduce((sum, source) => sum + source.tools, 0);
  return (
    <>
      <p class="lead">
        {counted(state.sources.length, 'source')} with {counted(tools, 'tool')}. Their list costs a model about{' '}
        {counted(state.listedTokens, 'token')}.
      </p>
      {state.faults.map((error) => (
        <Problem key={error}>{error}</Problem>
      ))}
      {state.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      <div class="card rows">
        {state.sources.map((source) => (
          <Source key={source.name} source={source} />
        ))}
      </div>
    </>
  );
}

function Source({ source }: { source: SourceView }): JSX.Element {
  const { name, state, protocol, startMs, tools, tokens, faults, notes, stderr } = source;
  const [page, setPage] = useState<string>();
  const logIn = async (): Promise<void> => {
    const reply = await ask<{ page?: string }>('login', { server: name });
    if (reply.page) open(reply.page, '_blank', 'noopener');
    setPage(reply.page);
  };
  const facts = [
    counted(tools, 'tool'),
    `about ${counted(tokens, 'token')}`,
    protocol,
    startMs !== undefined && `started in ${startMs} ms`,
  ];
  return (
    <article aria-label={name}>
      <div class="line">
        <Badge tone={TONES[state]}>{state}</Badge>
        <h2>{name}</h2>
        <span class="facts">{facts.filter(Boolean).join(' · ')}</span>
        {source.canLogIn && (
          <Action primary run={logIn}>
            Log in
          </Action>
        )}
        {source.canRestart && <Action run={() => ask('restart', { server: name })}>Restart</Action>}
      </div>
      {faults.map((error) => (
        <p key={error} class="problem">
          {error}
        </p>
      ))}
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {page && source.canLogIn && (
        <p class="note">
          If no page opened:{' '}
          <a href={page} target="_blank" rel="noreferrer">
            continue the login
          </a>
        </p>
      )}
      {stderr && (
        <details>
          <summary>Recent stderr</summary>
          <Text label={`stderr of ${name}`}>{stderr}</Text>
        </details>
      )}
    </article>
  );
}
