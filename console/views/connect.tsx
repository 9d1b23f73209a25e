import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ClientView } from '../../src/server/console/shapes/connect.js';
import { ask, useLoaded } from '../api.js';
import { Action, Problem, Text } from '../parts.js';

export function Connect(): JSX.Element {
  const { value: clients = [], problem } = useLoaded(() => ask<ClientView[]>('connect'), '');
  const [id, setId] = useState<string>();
  const client = clients.find((one) => one.id === id) ?? clients[0];
  return (
    <>
      {problem && <Problem>{problem}</Problem>}
      <div class="line filters">
        {clients.map((one) => (
          <button type="button" key={one.id} aria-pressed={one === client} onClick={() => setId(one.id)}>
            {one.title}
          </button>
        ))}
      </div>
      {client && (
        <div key={client.id}>
          <Snippet
            title="In a terminal"
            about={`${client.title} then starts a toolpier of its own, for the project that it has open.`}
            text={client.command}
          />
          {client.http && (
            <Snippet title="Or share this running toolpier" about={`Add this to ${client.file}`} text={client.http} />
          )}
          <Snippet title="What the command adds" about={`To ${client.file}`} text={client.stdio} />
        </div>
      )}
    </>
  );
}

function Snippet({ title, about, text }: { title: string; about: string; text: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  return (
    <section class="card">
      <div class="line">
        <h2>{title}</h2>
        <span class="facts">{about}</span>
        <Action run={async () => navigator.clipboard.writeText(text).then(() => setCopied(true))}>
          {isCopied ? 'Copied' : 'Copy'}
        </Action>
      </div>
      <Text label={title}>{text}</Text>
    </section>
  );
}
