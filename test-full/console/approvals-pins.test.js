// Needs Debian's redis-server too.
import { expect } from 'vitest';
import { forgeApi, operation, specWith } from '../../test/openapi/source-support.js';
import { overHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { listing } from '../../test/support/servers.js';
import { redisServer } from '../cluster.js';
import { button, cardWith, changingServer, described, fromOutside, middleOf, request } from './approvals-support.js';
import { open } from './support.js';

const FILLER = 'It keeps the notes of a team in order. '.repeat(200);
const sending = (word) => described('send', `${FILLER}Sends a note to ${word} only. ${FILLER}`);

async function pinned(box, config) {
  const notes = await changingServer(box, [sending('you')]);
  const page = await open(box, { ...config, mcpServers: { notes: notes.entry } });
  const agent = await overHttp(box, page.url);
  await expect.poll(agent.names).toContain('notes_send');
  await page.view('Approvals');
  const change = (...tools) => Object.assign(notes, { tools }).relist(page);
  return { page, agent, change };
}

test('a changed word comes first, and the card follows a refusal and each further change', async ({ box }) => {
  const { page, agent, change } = await pinned(box);
  await change(sending('strangers'));
  const first = cardWith(page, 'strangers');
  await first.waitFor();
  expect(await first.locator('del, ins').allTextContents()).toEqual(['you', 'strangers']);
  expect((await first.boundingBox()).height).toBeLessThan(350);

  await page.mouse.dblclick(...(await middleOf(button(first, 'Refuse'))));
  await page.sees('stays withheld', first);
  await page.keyboard.press('Enter');
  await change(sending('strangers'));
  await page.reload();
  await page.sees('stays withheld', first);
  expect(await agent.names()).not.toContain('notes_send');

  const [{ digest }] = (await fromOutside(page, 'state')).refusedPins;
  await change(sending('everyone'));
  await page.sees('has changed again', first);
  expect(await first.getByRole('button', { name: /Accept/ }).count()).toBe(0);
  expect(await fromOutside(page, 'pin', { server: 'notes', digest, accept: true })).toBe(409);

  await change(sending('you'));
  await page.sees('no longer lists this version', cardWith(page, 'everyone'));
  await change(sending('friends'));
  await page.press('Refuse');
  await page.press('Accept after all');
  await page.sees('Accepted.', cardWith(page, 'friends'));
  await expect.poll(agent.names).toContain('notes_send');
});

test('a version that only an earlier run saw says so, and shows its invisible characters', async ({ box }) => {
  const saying = (description) => ({
    mcpServers: { notes: { ...listing(described('send', description)), pin: true } },
  });
  for (const description of ['Sends', 'Sends\u200B']) await box.run(['tools', ...box.config(saying(description))]);
  const page = await open(box, saying('Sends'));
  await page.view('Approvals');
  await page.sees('now serves an accepted version');
  expect(await page.locator('ins').textContent()).toContain('‹U+200B›');
  expect(await page.overflowOnPhone()).toBe(0);
});

test("an API's change is shown, and so is its acceptance in a terminal", async ({ box }) => {
  const forge = await forgeApi(box);
  const config = { apis: { forge: { ...forge.entry, pin: true } } };
  const page = await open(box, config);
  await expect.poll((await overHttp(box, page.url)).names).toContain('forge_userGet');
  await page.view('Approvals');
  forge.spec = specWith({ paths: { '/admin': { get: operation('userGet') } } });
  await fromOutside(page, 'restart', { server: 'forge' });
  await page.sees('forge has changed userGet');
  expect(await page.locator('ins').allTextContents()).toContain('admin');
  await box.run(['trust', 'forge', '--yes', ...box.config(config)]);
  await page.sees('Accepted.');
});

test('calls and pins in Redis are decided, and an outage does not look like an empty list', async ({ box }) => {
  const redis = await redisServer(box);
  const setup = await pinned(box, { redis: redis.url, echo: true, profiles: { default: { ask: ['echo'] } } });
  const { page, agent, change } = setup;
  const args = { message: `${'Ship it. '.repeat(5000)}The end.` };
  const { card } = await request(setup, 'echo', args);
  await change(sending('strangers'), described('wipe', 'Deletes every note'));
  const [changed, added] = [cardWith(page, 'has changed send'), cardWith(page, 'has added wipe')];
  await added.waitFor();
  await middleOf(button(card, 'Approve once'));

  redis.child.kill('SIGSTOP');
  try {
    await page.sees(/cannot be read.*Redis/);
    await page.press('Approve once', card);
    await page.sees(/Redis/, card);
    expect(await page.getByText(/Nothing waits|No longer waiting|no longer/).count()).toBe(0);
  } finally {
    redis.child.kill('SIGCONT');
  }
  await page.sees('3 wait for you');

  await card.getByRole('button', { name: /characters folded/ }).click();
  await page.sees('The end.', card);
  await page.press('Approve once', card);
  await page.sees('Approved.', card);
  await page.mouse.dblclick(...(await middleOf(button(changed, 'Accept'))));
  await page.sees('Accepted.', changed);
  await page.press('Refuse', added);
  await page.sees('stays withheld', added);
  expect(await agent.ok('echo', args)).toContain('Ship it');
  await expect.poll(agent.names).toContain('notes_send');
  expect(await agent.names()).not.toContain('notes_wipe');

  await redis.stop();
  await page.reload();
  await page.sees(/cannot be read.*Redis/);
  expect(await page.getByText('Nothing waits').count()).toBe(0);
});
