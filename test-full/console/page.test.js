import { describe, expect } from 'vitest';
import { overHttp, serveHttp } from '../../test/support/clients.js';
import { test } from '../../test/support/scratch.js';
import { listing } from '../../test/support/servers.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { open } from './support.js';

const serverWith = (name) => listing({ name, inputSchema: { type: 'object' } });

async function stop(page) {
  page.child.kill('SIGINT');
  await page.child.exited;
  await page.sees(/does not answer.*is out of date/);
}

const startAgain = (box, page, config) => serveHttp(box, box.config(config), { port: new URL(page.url).port });

describe('with a configured token', () => {
  const TOKEN = 'a+b/c=d%41e&f#g%zz+long-enough==';
  const PLUS = 'Zm9v+YmFy/YmF6+cXV4==';

  test.for([TOKEN, 'fifty%25-and-ä-and space'])('%s works as it is, escaped, or typed', async (token, { box }) => {
    const page = await open(box, { echo: true, http: { console: { token } } });
    const isOpen = () => page.getByRole('article', { name: 'echo' }).waitFor();
    await page.getByLabel('Address or token').fill(token);
    await page.press('Open');
    await isOpen();
    for (const written of [encodeURIComponent(token), ...(token.includes('ä') ? [] : [token])]) {
      await page.goto(page.url);
      await page.sees('The console needs its token');
      await page.goto(`${page.url}/?token=${written}`);
      await isOpen();
      await page.view('Connect');
      await page.reload();
      await page.sees('Run this in a terminal');
    }
  });

  test('an open page recovers from a restart by itself, and loads everything anew', async ({ box }) => {
    const http = { console: { token: PLUS } };
    const page = await open(box, { http, mcpServers: { up: serverWith('before') } });
    await page.goto(`${page.url}/?token=${PLUS}#tools`);
    await page.sees('up_before');
    await stop(page);
    await startAgain(box, page, { http, mcpServers: { up: serverWith('after') } });
    await page.sees('up_after');
    expect(await page.getByText(/up_before|out of date/).count()).toBe(0);
  });
});

test('after a restart with a new token, the page drops its data and takes the new address', async ({ box }) => {
  const page = await open(box, { mcpServers: { earlier: serverWith('find') } });
  await page.sees('earlier');
  await stop(page);
  const { consoleUrl } = await startAgain(box, page, { mcpServers: { later: serverWith('find') } });
  await page.sees('Paste the address that toolpier printed');
  expect(await page.getByText('earlier').count()).toBe(0);
  await page.getByLabel('Address or token').fill(consoleUrl);
  await page.press('Open');
  await page.sees('later');
});

describe('with long names', () => {
  const LONG = 'a_name_that_has_no_place_to_break'.repeat(2).slice(0, 50);
  const test = sharedSetup(async (box) => {
    box.write(`${LONG}/note.txt`, '');
    const page = await open(box, {
      roots: [box.dir],
      mcpServers: { [LONG]: serverWith('find'), missing: { command: `/${LONG}/${LONG}` } },
      projects: { [box.path(LONG)]: {} },
      profiles: { default: { ask: ['write_file'] } },
    });
    const agent = await overHttp(box, page.url);
    await agent.fails('write_file', { path: `${LONG}/${LONG}.txt`, content: LONG.repeat(20) });
    await agent.fails('read_text_file', { path: `${LONG}/${LONG}.txt` });
    return { page };
  });

  test("no view overflows at a phone's width", async ({ page }) => {
    const texts = {
      Sources: 'Projects',
      Tools: 'write_file',
      Activity: 'read_text_file',
      Approvals: 'write_file',
      Connect: 'by hand',
    };
    const overflows = {};
    for (const [view, text] of Object.entries(texts)) {
      await page.locator('header').getByRole('link', { name: view }).click();
      await page.getByRole('heading', { name: view, level: 1 }).waitFor();
      await page.getByText(text).filter({ visible: true }).first().waitFor();
      await page.locator('details').evaluateAll((all) => all.map((details) => details.setAttribute('open', '')));
      overflows[view] = await page.overflowOnPhone();
    }
    expect(overflows).toEqual({ Sources: 0, Tools: 0, Activity: 0, Approvals: 0, Connect: 0 });
  });

  test('a failed request says so, and is tried again', async ({ page }) => {
    await page.view('Sources');
    await page.route('**/console/connect', (route) =>
      route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' }),
    );
    await page.view('Connect');
    await page.sees('The request failed with status 502');
    await page.unrouteAll();
    await page.sees('Run this in a terminal');
  });

  test('a toolpier that hangs is not shown as current, nor its action as done', async ({ page }) => {
    await page.view('Sources');
    await page.sees('Projects');
    page.child.kill('SIGSTOP');
    try {
      await page.press('Restart', page.getByRole('article', { name: 'missing' }));
      await page.sees(/took too long to answer.*is out of date/);
      await page.sees('toolpier has not answered yet');
    } finally {
      page.child.kill('SIGCONT');
    }
    await page.getByText('is out of date').waitFor({ state: 'detached' });
  });
});
