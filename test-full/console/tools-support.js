import { readFileSync } from 'node:fs';
import { inProject } from '../../test/support/box.js';

export const tickets = (box, moreTools = 0) => ({
  command: process.execPath,
  args: [inProject('test-full/console/tools-server.mjs'), box.dir, String(moreTools)],
});

/** Loads the page anew, so that nothing is left of earlier drafts and calls. */
export async function openTool(page, name) {
  await page.evaluate((hash) => location.assign(hash), `#tools?tool=${name}`);
  await page.reload();
  await page.getByRole('button', { name: 'Call', exact: true }).waitFor();
}

export const field = (page, label) => page.locator('form').getByLabel(label, { exact: true });
export const region = (page, name) => page.getByRole('region', { name, exact: true });

export async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

/** Calls the tool, and returns the text of its result. */
export async function call(page) {
  const answered = page.waitForResponse(/watched-call/);
  await page.press('Call');
  await answered;
  return region(page, 'Result').textContent();
}

export async function saved(page, button, within) {
  const download = page.waitForEvent('download');
  await page.press(button, within);
  return readFileSync(await (await download).path(), 'utf8');
}
