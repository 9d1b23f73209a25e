// Needs Debian's chromium. With SCREENSHOTS set to a folder, each view is saved there.
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { serveHttp } from '../../test/support/clients.js';

let browser;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: '/usr/bin/chromium',
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
});
afterAll(() => browser.close());

export async function open(box, config, colorScheme = 'light') {
  return visit(box, await serveHttp(box, box.config(config)), colorScheme);
}

/** Opens the console of a toolpier that the test started itself, as `serveHttp` gives it. */
export async function visit(box, served, colorScheme = 'light') {
  const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, colorScheme });
  const page = await context.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && errors.push(message.text()));
  page.on(
    'request',
    (request) =>
      request.url().startsWith(served.url) || request.url().startsWith('data:') || errors.push(request.url()),
  );
  box.afterwards(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(served.consoleUrl);
  return Object.assign(page, served, {
    url: served.url,
    view: (name) => page.getByRole('link', { name }).click(),
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    /** By how many pixels the page is wider than a phone's screen. It stays at that width. */
    async overflowOnPhone() {
      await page.setViewportSize({ width: 375, height: 760 });
      return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    },
    shoot: (name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` }),
  });
}
