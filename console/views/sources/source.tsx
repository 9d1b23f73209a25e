import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryView, SourceView } from '../../../src/server/console/shapes/sources.js';
import { ask } from '../../api.js';
import { Action, Badge, counted, Notes, Text } from '../../parts.js';
import { LeftOut } from './left-out.js';
import { LogInButton, LoginProgress } from './login.js';
import { type Flip, Switch } from './switch.js';

const TONES = { ready: 'good', idle: 'plain', starting: 'wary', down: 'bad', off: 'plain' };
const RESTART_OUTCOMES = {
  ready: 'It came back.',
  idle: 'It was left for the next call to start.',
  starting: 'It took too long to wait for, so watch its state.',
  down: 'It failed to come back.',
};

/** One component shows a source both on and off, so that its switch keeps the focus. */
export function Source({ entry, flip }: { entry: SourceView | EntryView; flip: Flip }): JSX.Element {
  const { name, project } = entry;
  const source = 'kind' in entry ? entry : undefined;
  const [restarted, setRestarted] = useState('');
  const restart = async (): Promise<void> => {
    setRestarted('');
    const { state } = await ask<Pick<SourceView, 'state'>>('restart', { server: name });
    setRestarted(`Restarted at ${new Date().toLocaleTimeString()}. ${RESTART_OUTCOMES[state]}`);
  };
  return (
    <article aria-label={name}>
      <div class="line">
        <Badge tone={TONES[source?.state ?? 'off']}>{source?.state ?? 'off'}</Badge>
        <h2>{name}</h2>
        <span class="facts">
          {source ? factsOf(source) : `switched off ${project ? `for ${project}` : 'in the config'}`}
        </span>
        {source?.canLogIn && <LogInButton server={name} />}
        {source?.canRestart && (
          <Action run={restart} busy="Restarting…">
            Restart
          </Action>
        )}
        {(source?.canSwitch ?? true) && <Switch entry={entry} isOn={source !== undefined} flip={flip} />}
      </div>
      <div role="status" class="facts">
        {source && restarted}
      </div>
      {source && <Findings {...source} />}
    </article>
  );
}

function Findings({ name, faults, notes, login, leftOut, stderr }: SourceView): JSX.Element {
  return (
    <>
      {faults.map((fault) => (
        <p key={fault} class="problem">
          {fault}
        </p>
      ))}
      <Notes texts={notes} />
      {login && <LoginProgress server={name} attempt={login} />}
      {leftOut > 0 && <LeftOut server={name} count={leftOut} />}
      {stderr && (
        <details>
          <summary>Recent stderr</summary>
          <Text label={`stderr of ${name}`}>{stderr}</Text>
        </details>
      )}
    </>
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
