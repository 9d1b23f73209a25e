import type { JSX } from 'preact';
import type { StateView } from '../../src/server/console/shapes/state.js';
import { ask } from '../api.js';
import { Action, Badge, counted, Empty, Text } from '../parts.js';

const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed' };

export function Approvals({ state: { approvals, pins } }: { state: StateView }): JSX.Element {
  if (approvals.length + pins.length === 0)
    return (
      <Empty title="Nothing waits for you">
        Calls under a profile's <code>ask</code>, and changed tools of a pinned server, show here.
      </Empty>
    );
  return (
    <>
      {approvals.map(({ id, caller, tool, project, details, expiresAt }) => (
        <article class="card" key={id} aria-label={`Call of ${tool}`}>
          <div class="line">
            <Badge tone="wary">call</Badge>
            <h2>
              {caller} wants to call <code>{tool}</code>
              {project && ` in ${project}`}
            </h2>
            <span class="facts">
              {id} · expires in {counted(Math.ceil((expiresAt - Date.now()) / 60_000), 'minute')}
            </span>
          </div>
          <Text label="Arguments">{details}</Text>
          <Decision path="approval" subject={{ id }} yes="Approve once" />
        </article>
      ))}
      {pins.map(({ server, tool, digest, difference }) => (
        <article class="card" key={server + digest} aria-label={`Change of ${tool}`}>
          <div class="line">
            <Badge tone="bad">withheld</Badge>
            <h2>
              {server} has changed <code>{tool}</code>
            </h2>
          </div>
          <Text label="Difference">
            {difference
              .trimEnd()
              .split('\n')
              .map((line, at) => (
                <span key={at} class={`row ${LINE_CLASSES[line.charAt(0)] ?? ''}`}>
                  {line}
                </span>
              ))}
          </Text>
          <Decision path="pin" subject={{ server, digest }} yes="Accept" />
        </article>
      ))}
    </>
  );
}

function Decision({ path, subject, yes }: { path: string; subject: object; yes: string }): JSX.Element {
  return (
    <div class="line">
      <Action primary run={() => ask(path, { ...subject, accept: true })}>
        {yes}
      </Action>
      <Action run={() => ask(path, { ...subject, accept: false })}>Refuse</Action>
    </div>
  );
}
