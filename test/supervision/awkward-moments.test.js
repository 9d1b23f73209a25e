import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { PATIENTLY, stdioServer } from '../upstream/support.js';

const lingering = stdioServer('lingering');

/** Holds up the server's requests of one method. */
function hold(box, name) {
  const file = box.write(`hold-${name}`, '');
  return {
    reached: () => expect.poll(() => existsSync(box.path(`held-${name}`)), PATIENTLY).toBe(true),
    release: () => rmSync(file),
  };
}

test('a reply that came while toolpier was paused past the time-out is delivered', async ({ box }) => {
  const calls = hold(box, 'tools-call');
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...lingering, timeoutMs: 1000 } } }));
  const reply = client.ok('up_work');
  await calls.reached();
  process.kill(client.transport.pid, 'SIGSTOP');
  calls.release();
  await sleep(1500);
  process.kill(client.transport.pid, 'SIGCONT');
  expect(await reply).toBe('done');
});

test('a server that was paused with toolpier still has the rest of its time', async ({ box }) => {
  const calls = hold(box, 'tools-call');
  const client = await overStdio(box, box.config({ mcpServers: { up: { ...lingering, timeoutMs: 2900 } } }));
  const reply = client.ok('up_work');
  await calls.reached();
  process.kill(client.transport.pid, 'SIGSTOP');
  await sleep(3000);
  process.kill(client.transport.pid, 'SIGCONT');
  await client.ping();
  calls.release();
  expect(await reply).toBe('done');
});

describe('while its server starts', () => {
  /** Sends a request while the server is held up at `step`. */
  async function during(box, step, entry, request) {
    const held = hold(box, step);
    const client = await overStdio(
      box,
      box.config({ startupWaitMs: 1, mcpServers: { up: { ...lingering, ...entry } } }),
    );
    const reply = request(client);
    await held.reached();
    await client.ping();
    return { client, reply, release: held.release };
  }

  test.for([{}, { lazy: true }, { isolate: true }])(
    'a call to a pinned server waits, with %j',
    async (entry, { box }) => {
      const { reply, release } = await during(box, 'initialize', { pin: true, ...entry }, (client) =>
        client.ok('up_work'),
      );
      release();
      expect(await reply).toBe('done');
    },
  );

  test('a prompt waits for a list that comes long after the tools', async ({ box }) => {
    const { reply, release } = await during(box, 'prompts-list', {}, (client) =>
      client.getPrompt({ name: 'up_greet' }),
    );
    await sleep(1000);
    release();
    expect((await reply).description).toBe('greeted');
  });

  test('a resource of a server with no prefix waits', async ({ box }) => {
    const read = (client) => client.readResource({ uri: 'note://fixed' });
    const { reply, release } = await during(box, 'initialize', { prefix: '' }, read);
    release();
    expect((await reply).contents[0].text).toBe('read');
  });

  test('requests that wait through a reload go to the new server', async ({ box }) => {
    const { client, reply, release } = await during(box, 'initialize', {}, (client) =>
      Promise.all([
        client.ok('up_work'),
        client.getPrompt({ name: 'up_greet' }),
        client.readResource({ uri: 'up+note://fixed' }),
      ]),
    );
    box.config({ mcpServers: { up: { ...lingering, env: { EDITED: '1' } } } });
    await expect.poll(() => client.log, PATIENTLY).toContain('was reloaded');
    release();
    expect(await reply).toMatchObject(['done', { description: 'greeted' }, { contents: [{ text: 'read' }] }]);
  });
});

test('a call that is approved after a reload replaced its server still runs', async ({ box }) => {
  const config = (env) =>
    box.config({ mcpServers: { up: { ...lingering, env } }, profiles: { default: { ask: ['up_work'] } } });
  const client = await overStdio(box, config({}), { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler('elicitation/create', async () => {
    config({ EDITED: '1' });
    await expect.poll(() => client.log, PATIENTLY).toContain('was reloaded');
    await client.names();
    return { action: 'accept', content: { approve: true } };
  });
  expect(await client.ok('up_work')).toBe('done');
});
