import { existsSync, readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { overHttp } from '../../test/support/clients.js';
import { listing } from '../../test/support/servers.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { button, cardWith, emptied, fromOutside, middleOf, request, waitingIds } from './approvals-support.js';
import { open } from './support.js';

const STATE = '../home/.local/state/toolpier';

describe('calls that wait', () => {
  const shared = sharedSetup(async (box) => {
    const config = {
      echo: true,
      roots: [box.dir],
      mcpServers: { up: listing('run') },
      profiles: { default: { ask: ['*'] } },
    };
    const page = await open(box, config);
    return { page, agent: await overHttp(box, page.url) };
  });
  const test = (name, body) =>
    shared(name, async (setup) => {
      await emptied(setup.page);
      await body({ ...setup, call: (tool, args) => request(setup, tool, args) });
    });
  const editStored = (box, change) => {
    const stored = JSON.parse(box.read(`${STATE}/approvals/all.json`));
    change(stored.value);
    box.write(`${STATE}/approvals/all.json`, JSON.stringify(stored));
  };

  for (const [label, outcome] of [
    ['Approve once', 'Approved.'],
    ['Refuse', 'Refused.'],
  ]) {
    test(`a double click on ${label}, and more clicks, decide one call`, async ({ page, call }) => {
      const first = await call('echo', { message: `first ${label}` });
      const second = await call('echo', { message: `second ${label}` });
      const place = await middleOf(button(second.card, label));
      const point = await middleOf(button(first.card, label));
      await page.mouse.dblclick(...point, { delay: 60 });
      await page.sees(outcome, first.card);
      await page.sees('1 waits for you');
      expect(await middleOf(button(second.card, label))).toEqual(place);
      await page.mouse.click(...point);
      expect(await waitingIds(page)).toEqual([second.id]);
    });
  }

  test('a held or repeated key decides one call, and the focus stays on its card', async ({ page, agent, call }) => {
    const first = await call('echo', { message: 'by key' });
    const second = await call('echo', { message: 'not by key' });
    await middleOf(button(second.card, 'Approve once'));
    await middleOf(button(first.card, 'Approve once'));
    await button(first.card, 'Approve once').focus();
    await page.keyboard.down('Enter');
    await page.sees('Approved.', first.card);
    expect(await first.card.locator(':focus').count()).toBe(1);
    for (const key of ['Enter', 'Space']) {
      await first.card.locator('.decision').focus();
      await page.keyboard.down(key);
      await button(second.card, 'Approve once').focus();
      await page.keyboard.down(key);
      await page.keyboard.up(key);
    }
    await first.card.locator('.decision').focus();
    for (const key of ['Enter', 'Enter', 'Space']) await page.keyboard.press(key);
    expect(await agent.ok('echo', { message: 'by key' })).toContain('by key');
    expect(await waitingIds(page)).toEqual([second.id]);
  });

  test('a card that comes under a resting pointer is not approved', async ({ page, call }) => {
    const first = await call('echo', { message: 'goes' });
    const second = await call('echo', { message: 'slides up' });
    await page.mouse.move(...(await middleOf(button(first.card, 'Approve once'))));
    await fromOutside(page, 'approval', { id: first.id, accept: false });
    await page.sees('settled elsewhere', first.card);
    await button(page, 'Clear finished').press('Enter');
    await first.card.waitFor({ state: 'detached' });
    for (const reason of [/Nothing was decided/, /came under the pointer/]) {
      await page.mouse.down();
      await page.mouse.up();
      await page.sees(reason, second.card);
      await second.card.locator('button.primary[aria-disabled=false]').waitFor();
    }
    expect(await waitingIds(page)).toEqual([second.id]);
    await page.press('Approve once');
    await page.sees('Approved.', second.card);
  });

  test('a press at the moment when a card above grows is not taken', async ({ page, call }) => {
    const first = await call('echo', { message: 'above' });
    const second = await call('echo', { message: 'below' });
    await middleOf(button(second.card, 'Approve once'));
    await button(second.card, 'Approve once').evaluate((approve) => {
      document.querySelector('article details').open = true;
      document.querySelector('article details').append('It has grown.');
      approve.click();
    });
    await page.sees('had just appeared or moved', second.card);
    expect(await waitingIds(page)).toEqual([first.id, second.id]);
  });

  test('a large write shows its path first, and all of its content can be read', async ({ box, page, agent, call }) => {
    const args = { path: 'notes.txt', content: `${'A line of the notes.\n'.repeat(15_000)}The very end.` };
    const { id, card } = await call('write_file', args);
    await middleOf(button(card, 'Approve once'));
    expect(await card.locator('dt').allTextContents()).toEqual(['path', 'content']);
    expect(await card.innerText()).toMatch(/wants to call write_file.*Acts on\s+\S+notes\.txt/s);
    expect((await card.boundingBox()).height).toBeLessThan(500);
    for (let step = 0; step < 2; step++) await card.getByRole('button', { name: /characters folded/ }).click();
    expect(await card.locator('dd span').last().textContent()).toBe(args.content);
    expect((await box.run(['approve', id])).stdout).toContain('The very end.');
    await page.press('Approve once');
    await page.sees('Approved.');
    await agent.ok('write_file', args);
    expect(readdirSync(box.path(`${STATE}/approval-details`))).toEqual([]);
  });

  test('a call too long to keep says so, and is approved only knowingly', async ({ box, page, call }) => {
    const { card } = await call('write_file', { path: 'huge.txt', content: 'x'.repeat(2_100_000) });
    await page.sees('too long to keep', card);
    expect(await card.locator('dd').first().textContent()).toBe('huge.txt');
    await button(card, 'Approve once').press('Enter');
    await page.sees('Tick the box first', card);
    await card.getByRole('checkbox').check();
    await page.press('Approve once');
    await page.sees('Approved.');
    expect(existsSync(box.path('huge.txt'))).toBe(false);
  });

  test('an edit shows as a diff, whatever tool makes it', async ({ box, call }) => {
    box.write('app.js', 'const port = 80;');
    const [before, after] = ['const port = 80;', 'const port = 443;'];
    const own = await call('edit_file', { path: 'app.js', edits: [{ oldText: before, newText: after }] });
    const other = await call('up_run', {
      body: 'long '.repeat(9000),
      old_string: before,
      new_string: after,
      repo: 'a/b',
    });
    for (const { card } of [own, other]) {
      await card.locator('del').waitFor();
      expect(await card.locator('del, ins').allTextContents()).toEqual(['80', '443']);
    }
    expect(await other.card.locator('dt').allTextContents()).toEqual(['repo', 'old_string → new_string', 'body']);
  });

  test('no character can disguise a value, and nothing overflows on a phone', async ({ page, call }) => {
    const args = {
      file: 'a\u202Etxt.exe',
      'k\u200B': '<b>x</b>\u00A0\u{E0041}',
      n: '1',
      path: '/אב/גד',
      w: 'w'.repeat(500),
    };
    const { card } = await call('up_run', args);
    await page.sees('4 invisible characters', card);
    const text = await card.innerText();
    for (const shown of ['a‹U+202E›txt.exe', '"k‹U+200B›"', '<b>x</b>‹U+00A0›‹U+E0041›', '"1"'])
      expect(text).toContain(shown);
    const [left, right] = await Promise.all((await card.locator('bdi').all()).map((word) => word.boundingBox()));
    expect(left.x).toBeLessThan(right.x);
    expect(await page.overflowOnPhone()).toBe(0);
    await page.setViewportSize({ width: 1200, height: 760 });
  });

  test('a call that expires says so, and keeps the focus', async ({ box, page, call }) => {
    const { id, card } = await call('echo', { message: 'late' });
    await button(card, 'Refuse').focus();
    // Moves the server's clock on by an hour, as the page sees it.
    await page.route('**/console/state', async (route) => {
      const state = await (await route.fetch()).json();
      const isGone = !state.approvals.some((approval) => approval.id === id);
      await route.fulfill({ json: { ...state, waitingReadAt: state.waitingReadAt + (isGone ? 3_600_000 : 0) } });
    });
    editStored(box, (approvals) => Object.assign(approvals.at(-1), { expiresAt: 1 }));
    await page.sees('Expired without a decision', card);
    await page.unrouteAll({ behavior: 'wait' });
    expect(await card.getByRole('button').count()).toBe(0);
    expect(await card.locator(':focus').count()).toBe(1);
  });

  test('calls that an earlier version stored still show, with their project', async ({ box, page, call }) => {
    await call('echo', { message: 'new' });
    const old = { caller: 'ada', tool: 'write_file', digest: 'd', isGranted: false, expiresAt: Date.now() + 600_000 };
    const cut = '{\n  "content": "start\n[9000 more characters are not shown]';
    editStored(box, (approvals) =>
      approvals.push(
        { ...old, id: 'oldwhole', project: '/code/shop', details: '{\n  "path": "a.txt"\n}\nOn: ["/code/shop/a.txt"]' },
        { ...old, id: 'oldcut', details: cut },
      ),
    );
    await page.sees('ada wants to call write_file in /code/shop');
    await page.sees('/code/shop/a.txt', cardWith(page, 'oldwhole'));
    await page.sees('"content": "start', cardWith(page, 'oldcut'));
    await page.sees('too long to keep', cardWith(page, 'oldcut'));
  });
});
