import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EntryView, SourceView } from '../../../src/server/console/shapes/sources.js';
import { ask } from '../../api.js';
import { Action, Badge, counted, Text } from '../../parts.js';
import { LeftOut } from './left-out.js';
import { LogInButton, LoginProgress } from './login.js';
import { type Flip, Switch } from './switch.js';

const TONES = { ready: 'good', idle: 'plain', starting: 'wary', down: 'bad' };
const RESTART_OUTCOMES = {
  ready: 'It is ready.',
  idle: 'The next call starts it.',
  starting: 'It is still starting.',
  down: 'It failed again.',
};

export function Source({ source, flip }: { source: SourceView; flip: Flip }): JSX.Element {
  const { name, state, faults, notes, stderr, leftOut } = source;
  const [restarted, setRestarted] = useState<{ at: string; state: SourceView['state'] }>();
  // The outcome goes when it no longer holds.
  useEffect(() => setRestarted((last) => (last?.state === state ? last : undefined)), [state]);
  const restart = async (): Promise<void> => {
    setRestarted(undefined);
    const reply = await ask<Pick<SourceView, 'state'>>('restart', { server: name });
    setRestarted({ at: new Date().toLocaleTimeString(), ...reply });
  };
  return (
    <article aria-label={name}>
      <div class="line">
        <Badge tone={TONES[state]}>{state}</Badge>
        <h2>{name}</h2>
        <span class="facts">{factsOf(source)}</span>
        {source.canLogIn && <LogInButton server={name} />}
        {source.canRestart && (
          <Action run={restart} busy="Restarting…">
            Restart
          </Action>
        )}
        {source.canSwitch && <Switch entry={source} isOn flip={flip} />}
      </div>
      <div role="status" class="facts">
        {restarted && `Restarted at ${restarted.at}. ${RESTART_OUTCOMES[restarted.state]}`}
      </div>
      {faults.map((fault) => (
        <p key={fault} class="problem">
          {fault}
        </p>
      ))}
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {source.login && <LoginProgress server={name} attempt={source.login} />}
      {leftOut > 0 && <LeftOut server={name} count={leftOut} />}
      {stderr && (
        <details>
          <summary>Recent stderr</summary>
          <Text label={`stderr of ${name}`}>{stderr}</Text>
        </details>
      )}
    </article>
  );
}

export function SwitchedOffSource({ entry, flip }: { entry: EntryView; flip: Flip }): JSX.Element {
  return (
    <article aria-label={entry.name}>
      <div class="line">
        <Badge tone="plain">off</Badge>
        <h2>{entry.name}</h2>
        <span class="facts">switched off {entry.project ? `for ${entry.project}` : 'in the config'}</span>
        <Switch entry={entry} isOn={false} flip={flip} />
      </div>
    </article>
  );
}

function factsOf({ kind, project, isForEachCaller, tools, tokens, protocol, startMs }: SourceView): string {
  const size = [counted(tools, 'tool'), tools > 0 && `about ${counted(tokens, 'token')}`];
  const facts = [
    project ? `${kind} of ${project}` : kind,
    ...(isForEachCaller ? ['each caller uses their own credential'] : size),
    protocol,
    startMs !== undefined && `started in ${startMs} ms`,
  ];
  return facts.filter(Boolean).join(' · ');
}
