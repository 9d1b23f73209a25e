import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ClientView } from '../../src/server/console/shapes/connect.js';
import type { StateView } from '../../src/server/console/shapes/state.js';
import { setParameters, useAddress } from '../address.js';
import { ask, useLoaded } from '../api.js';
import { Action, Loaded, Notes, Text } from '../parts.js';

export function Connect({ state }: { state: StateView }): JSX.Element {
  const loading = useLoaded(() => ask<ClientView[]>('connect'), `${state.catalog} ${state.unapplied?.message}`);
  const id = useAddress().parameters.get('client');
  return (
    <Loaded from={loading}>
      {(clients) => {
        const client = clients.find((one) => one.id === id) ?? clients[0];
        return (
          <>
            <div class="line filters">
              {clients.map((one) => (
                <button
                  type="button"
                  key={one.id}
                  aria-pressed={one === client}
                  onClick={() => setParameters({ client: one.id })}
                >
                  {one.title}
                </button>
              ))}
            </div>
            {client && <Ways key={client.id} {...client} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Ways({ title, file, command, stdio, http, kept, warnings }: ClientView): JSX.Element {
  return (
    <>
      {kept && (
        <p class="facts kept">
          This toolpier was started with <code>{kept}</code>, and so is the one that {title} starts.
        </p>
      )}
      <Notes texts={warnings} />
      {command && (
        <Snippet
          title="Run this in a terminal"
          about={`${title} then starts a toolpier of its own. The command also carries over the client's rules, and says if it cannot.`}
          text={command}
        />
      )}
      <Snippet
        title={command ? 'Or add the entry by hand' : 'Add this entry'}
        about={`It goes into ${file}`}
        text={stdio}
      />
      {http && <Snippet title="Or share this running toolpier" about={`It goes into ${file}`} text={http} />}
    </>
  );
}

function Snippet({ title, about, text }: { title: string; about: string; text: string }): JSX.Element {
  const [copied, setCopied] = useState<string>();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      throw new Error('The browser does not let this page copy. Select the text and copy it yourself.');
    }
    setCopied(text);
  }
  return (
    <section class="card snippet">
      <div class="line">
        <h2>{title}</h2>
        <Action run={copy}>{copied === text ? 'Copied' : 'Copy'}</Action>
      </div>
      <div class="facts">{about}</div>
      <Text label={title}>{text}</Text>
    </section>
  );
}
