import { existsSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../../test/support/scratch.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { open } from './support.js';
import { call, fill, openTool, region, saved, tickets } from './tools-support.js';

const PATIENTLY = { timeout: 20_000 };
const names = (page) => page.locator('li code').allTextContents();

describe('calls and results', () => {
  const test = sharedSetup(async (box) => {
    const ask = ['up_circles', { tool: 'up_note', when: { text: 'risky' } }];
    const page = await open(box, {
      roots: [box.dir],
      mcpServers: { up: tickets(box) },
      profiles: { default: { ask } },
    });
    return { page };
  });

  test('a long call shows its progress, and outlasts a visit to another tool and view', async ({ box, page }) => {
    await openTool(page, 'up_slow');
    await page.press('Call');
    await page.sees('3 of 10 · Indexing');
    expect(await page.getByRole('progressbar').evaluate(({ position }) => position)).toBe(0.3);
    await page.sees(/^[1-9]\d* s$/, page.getByRole('timer'));
    await region(page, 'Tools').getByRole('button', { name: 'up_long' }).click();
    await page.view('Sources');
    await page.view('Tools');
    await page.sees('running', region(page, 'Your calls'));
    await page.view('Sources');
    box.write('done', '');
    await page.view('Tools');
    await page.press('up_slow ok');
    await page.sees('All indexed');
  });

  test('a cancellation reaches the server', async ({ box, page }) => {
    await openTool(page, 'up_slow');
    await page.press('Call');
    await page.sees('Indexing');
    await page.press('Cancel');
    await page.sees('You cancelled the call');
    await expect.poll(() => existsSync(box.path('cancelled')), PATIENTLY).toBe(true);
  });

  test('a long result is read to its end, and saved whole', async ({ page }) => {
    await openTool(page, 'up_long');
    expect(await call(page)).toMatch(/x😀$/);
    await page.press('Next');
    await page.sees('Part 2 of 5');
    await page.press('Last');
    await page.sees('THE END');
    const text = await saved(page, 'Save text');
    expect(text).toHaveLength(440_008);
    expect(JSON.parse(await saved(page, 'Save as JSON')).content[0].text).toBe(text);
  });

  test('images, sound, resources, links and structured content are shown as what they are', async ({ page }) => {
    await openTool(page, 'up_media');
    await page.press('Call');
    await expect.poll(() => page.locator('main img').evaluate((image) => image.naturalWidth), PATIENTLY).toBe(120);
    await expect.poll(() => page.locator('audio').evaluate((audio) => audio.duration), PATIENTLY).toBe(1);
    expect(await page.getByRole('region', { name: 'plan.md' }).textContent()).toBe('# Plan\n<b>"Ship"</b>');
    expect(await page.getByRole('region', { name: 'rows.csv' }).textContent()).toBe('café,1');
    expect(await saved(page, 'Save', page.locator('.resource', { hasText: 'report.pdf' }))).toBe('%PDF-1.7');
    expect(await region(page, 'Structured content').textContent()).toContain('"id": 9007199254740993');
    await page.press('Read');
    await page.sees('We agreed on Friday.');
    await page.setViewportSize({ width: 375, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await page.setViewportSize({ width: 1200, height: 760 });
  });

  test('a call that needs an approval leads to it, and then runs', async ({ page }) => {
    await openTool(page, 'up_note');
    await page.getByRole('button', { name: 'up_circles needs approval' }).waitFor();
    await page.sees('may need approval', region(page, 'up_note'));
    await page.sees('"when":{"text":"risky"}');
    await fill(page, { text: 'risky' });
    await page.press('Call');
    await page.sees('Nothing has run. up_note needs an approval');
    await page.getByRole('link', { name: 'Review request' }).click();
    const settled = page.waitForResponse(/console\/approval$/);
    await page.press('Approve once');
    await settled;
    await page.goBack();
    await page.press('Call again');
    await page.sees('"text":"risky"', region(page, 'Result'));
  });

  test('a tool is found, chosen and called by keyboard', async ({ box, page }) => {
    await page.view('Tools');
    await page.getByLabel('Search tools').fill('WRITE_FILE');
    await expect.poll(async () => (await names(page))[0], PATIENTLY).toBe('write_file');
    for (const key of ['Tab', 'ArrowDown', 'Home', 'Enter']) await page.keyboard.press(key);
    await page.locator('textarea:focus').waitFor();
    for (const text of ['note.txt', 'Hello']) {
      await page.keyboard.type(text);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
    await page.sees('Successfully wrote to note.txt');
    expect(box.read('note.txt')).toBe('Hello');
  });

  test('a link to a tool that is gone says so', async ({ page }) => {
    await page.evaluate(() => location.assign('#tools?tool=gone'));
    await page.sees('This profile has no tool "gone" now');
  });
});

test('5,000 tools are shown in part, searched in any case, and kept in the address', async ({ box }) => {
  const page = await open(box, { files: false, git: false, mcpServers: { up: tickets(box, 5000) } });
  await page.view('Tools');
  await page.sees(/^5,0\d\d tools, of which the first 100 are shown/);
  await page.press('Show more');
  await page.sees('the first 200');
  expect(await names(page)).toHaveLength(200);
  await page.getByLabel('Search tools').pressSequentially('TITEM4999');
  await page.getByRole('button', { name: 'up_getItem4999' }).click();
  await region(page, 'up_getItem4999').waitFor();
  expect(await page.evaluate(() => location.hash)).toBe('#tools?search=TITEM4999&tool=up_getItem4999');
  await page.reload();
  await page.sees('Runs getItem4999.', region(page, 'up_getItem4999'));
  expect(await page.getByLabel('Search tools').inputValue()).toBe('TITEM4999');
});

test('at most four calls run at once, and one that toolpier leaves unfinished says so', async ({ box }) => {
  const servers = ['a', 'b', 'c', 'd', 'e'];
  const page = await open(box, { mcpServers: Object.fromEntries(servers.map((name) => [name, tickets(box)])) });
  await page.view('Tools');
  for (const server of servers) {
    await page.getByRole('button', { name: `${server}_slow` }).click();
    await page.press('Call', region(page, `${server}_slow`));
    await page.sees(server === 'e' ? 'Nothing was sent, since 4 calls are running' : 'Indexing');
  }
  await page.press('a_slow running');
  page.child.kill('SIGKILL');
  await page.sees('The connection to toolpier broke before the call ended');
});
