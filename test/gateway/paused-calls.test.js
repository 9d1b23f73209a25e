import { expect } from 'vitest';
import { answering, fullEntry } from '../relay/support.js';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';

const outcomesIn = (box) =>
  box
    .read('../audit.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).outcome);

async function limitedClient(box, upstream, options) {
  const config = {
    mcpServers: { up: await fullEntry(box, upstream, 'stdio') },
    profiles: { default: { rateLimit: { calls: 3, seconds: 600 } } },
    audit: { file: box.path('../audit.jsonl') },
  };
  return overStdio(box, box.config(config), options);
}

test.for(['modern', 'legacy'])(
  'a call that pauses for input is counted and audited once (%s upstream)',
  async (upstream, { box }) => {
    const client = await limitedClient(box, upstream, answering('modern', 'ada'));
    for (const label of ['a', 'b', 'c']) expect(await client.ok('up_elicit', { label })).toContain(`ada on ${label}`);
    expect(await client.fails('up_elicit', { label: 'd' })).toContain('Too many calls');
    await client.close();
    await expect.poll(() => outcomesIn(box)).toEqual(['ok', 'ok', 'ok', 'denied']);
  },
);

test('input responses that answer no paused call are no way round the rate limit', async ({ box }) => {
  const client = await limitedClient(box, 'modern', answering('modern', 'ada'));
  const forged = { name: 'up_elicit', arguments: { label: 'a' }, inputResponses: { answer: { action: 'decline' } } };
  const failures = [];
  for (let count = 0; count < 4; count++) failures.push(Boolean((await client.callTool(forged)).isError));
  expect(failures).toEqual([false, false, false, true]);
});

test('a paused call that the client never resumes is audited as cancelled', async ({ box }) => {
  const prepare = (client) => client.setRequestHandler('elicitation/create', () => Promise.reject(new Error('Gone')));
  const client = await limitedClient(box, 'modern', { ...answering('modern', 'ada'), prepare });
  await expect(client.callTool({ name: 'up_elicit', arguments: { label: 'a' } })).rejects.toThrow();
  await client.close();
  await expect.poll(() => outcomesIn(box)).toEqual(['cancelled']);
});
