import { appendFileSync, mkdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { callLine, callLines, hoursAgo, writeLog } from '../../test/policy/audit-history.js';
import { overHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { open } from './support.js';

const PATIENT = { timeout: 15_000 };
const toolsIn = (place) => () => place.locator('.log-tool code').allTextContents();
const figures = (page) => () => page.locator('.chart strong').allTextContents();
const rowOf = (page, name) => page.getByRole('button', { name }).first();

describe('with 20,000 calls in rotated files', () => {
  const failedAt = hoursAgo(30);
  const error = `<b>Build failed</b>\n${'    at step (deploy.js:1)\n'.repeat(40)}Cause: the disk is full`;
  const test = sharedSetup(async (box) => {
    const lines = callLines(20_000, 72);
    const failed = { tool: 'deploy', outcome: 'error', via: 'rest', project: '/home/me/shop', error };
    const line = callLine(failedAt, { ...failed, arguments: { build: 0 } });
    lines.splice(9000, 0, line.replace('"build":0', '"build":12345678901234567891'), '{"v":1,"ti');
    lines.push(
      JSON.stringify({ v: 1, time: hoursAgo(0), event: 'approval_granted', id: '81b1e8affc', by: 'terminal' }),
    );
    const file = writeLog(box, lines);
    const page = await open(box, { echo: true, audit: { file }, profiles: { default: { code: true } } });
    const go = async (query = '') => {
      await page.evaluate((hash) => location.assign(hash), `#activity?${query}`);
      await page.reload();
    };
    return { page, go, file };
  });

  test('the charts count every call, and the damaged line is named', async ({ page, go }) => {
    await go('text=item-');
    await expect.poll(figures(page), PATIENT).toEqual(['20,000', '207', '190 ms']);
    const columns = await page.locator('.chart').first().locator('title').allTextContents();
    expect(columns.reduce((sum, title) => sum + Number(title.split(': ')[1].replace(',', '')), 0)).toBe(20_000);
    await page.sees('1 damaged line');
  });

  test("yesterday's failed call is found and read by keyboard, and the address keeps the filter", async ({
    page,
    go,
  }) => {
    await go();
    await page.getByLabel('Outcome').selectOption('error');
    await expect.poll(toolsIn(page), PATIENT).toEqual(['deploy']);
    await page.reload();
    await expect.poll(toolsIn(page), PATIENT).toEqual(['deploy']);
    expect(await page.getByLabel('Outcome').inputValue()).toBe('error');
    const day = await page.evaluate((time) => new Date(time).toLocaleDateString('sv'), failedAt);
    expect(await rowOf(page, 'deploy').textContent()).toMatch(new RegExp(`^${day} .*in shop.*REST`));
    await rowOf(page, 'deploy').press('Enter');
    expect(await page.getByRole('region', { name: 'Error' }).textContent()).toBe(error);
    await page.sees('"build": 12345678901234567891');
    expect(await page.locator('main b').count()).toBe(0);
  });

  test('filters and dates narrow the list, and can be cleared', async ({ page, go }) => {
    await go();
    await page.getByLabel('Tool', { exact: true }).fill('dep*');
    await page.getByLabel('Interface').selectOption('rest');
    await expect.poll(toolsIn(page), PATIENT).toEqual(['deploy']);
    await page.getByLabel('Period').selectOption('24h');
    await page.sees('Nothing matches');
    await page.getByLabel('Period').selectOption('dates');
    await page.getByLabel('From', { exact: true }).fill(hoursAgo(60).slice(0, 16));
    await expect.poll(toolsIn(page), PATIENT).toEqual(['deploy']);
    await page.press('Clear filters');
    await page.sees('1–50 of');
    expect(await page.getByLabel('Tool', { exact: true }).inputValue()).toBe('');
    await page.getByLabel('Outcome').selectOption('event');
    await expect.poll(toolsIn(page), PATIENT).toEqual(['approval_granted']);
    expect(await rowOf(page, 'approval_granted').textContent()).toContain('operator terminal');
  });

  test('an older page keeps its rows while calls arrive, and after a reload', async ({ page, go, file }) => {
    await go('caller=ci');
    await page.sees('1–50 of 4,000');
    await page.press('Older');
    await page.sees('51–100 of 4,000');
    const rows = () => page.locator('.log-preview').allTextContents();
    const before = await rows();
    appendFileSync(file, `${callLine(hoursAgo(0), { caller: 'ci' })}\n`);
    await page.sees('52–101 of 4,001');
    await page.reload();
    await expect.poll(rows, PATIENT).toEqual(before);
    await page.press('Newer');
    await page.sees('2–51 of 4,001');
  });

  test("a script's calls stand under it, and the list waits while a row is open", async ({ box, page, go }) => {
    await go('last=1h');
    const agent = await overHttp(box, page.url);
    const code = 'await tools.echo({ message: "one" });\nreturn tools.echo({ message: "two" });';
    await agent.ok('run_code', { code });
    const inner = page.getByRole('list', { name: 'Calls of this script' });
    await expect.poll(toolsIn(inner), PATIENT).toEqual(['echo', 'echo']);
    await rowOf(page, 'run_code').click();
    const [calls] = await figures(page)();
    await agent.ok('echo', { message: 'later' });
    await expect.poll(async () => (await figures(page)())[0], PATIENT).not.toBe(calls);
    expect((await toolsIn(page)())[0]).toBe('run_code');
    await page.press('Show this script with all its calls');
    await expect.poll(toolsIn(page), PATIENT).toEqual(['run_code', 'echo', 'echo']);
  });

  test('nothing overflows at the width of a phone', async ({ page, go }) => {
    await page.setViewportSize({ width: 375, height: 800 });
    await go(`outcome=error&since=${hoursAgo(60)}`);
    await rowOf(page, 'deploy').click();
    const edges = await page
      .locator('.activity *')
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThanOrEqual(375);
    await page.setViewportSize({ width: 1200, height: 760 });
  });

  test('an address with a bad filter says so', async ({ page, go }) => {
    await go('since=soon');
    await page.sees('"since" must be a date');
    await page.press('Clear filters');
    await page.sees('1–50 of');
  });
});

test('an empty log says so, a new call shows, and a log that cannot be read does not look empty', async ({ box }) => {
  const file = box.path('../audit.jsonl');
  const page = await open(box, { echo: true, audit: { file } });
  await page.view('Activity');
  await page.sees('No calls yet');
  await (await overHttp(box, page.url)).ok('echo', { message: 'Hello' });
  await expect.poll(toolsIn(page), PATIENT).toEqual(['echo']);
  mkdirSync(`${file}.1`);
  await page.sees('could not be searched');
  expect(await page.locator('.empty, .log').count()).toBe(0);
});
