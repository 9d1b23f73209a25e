import { expect } from 'vitest';
import { overHttp, serveHttp } from '../../test/support/clients.js';
import { freePort } from '../../test/support/processes.js';
import { test } from '../../test/support/scratch.js';
import { linkIn } from '../../test/upstream/servers/personal.js';
import { protectedServer } from '../../test/upstream/servers/protected.js';
import { identityProvider, Person, upstreamBehind } from '../people.js';
import { open, visit } from './support.js';

/** Presses Log in, and returns the tab that opens. */
async function beginLogin(page) {
  const [tab] = await Promise.all([page.context().waitForEvent('page'), page.press('Log in')]);
  return tab;
}

test('a login at oidc-provider is abandoned, then refused, then made', async ({ box }) => {
  const upstream = await upstreamBehind(box, await identityProvider(box));
  // With a fixed port, a login that was left open would keep the next from listening.
  const oauth = { redirectUri: `http://127.0.0.1:${await freePort()}/callback` };
  const page = await open(box, { mcpServers: { tickets: { url: upstream.url, oauth } } });
  await page.sees('HTTP 401');
  await (await beginLogin(page)).close();
  await page.sees('toolpier waits for you to log in');

  await (await beginLogin(page)).getByRole('link', { name: 'Cancel' }).click();
  await page.sees(/The login failed: .*(access_denied|aborted)/);

  const tab = await beginLogin(page);
  await tab.locator('[name=login]').fill('ana');
  await tab.locator('[name=password]').fill('any');
  await tab.getByRole('button', { name: 'Sign-in' }).click();
  await tab.getByRole('button', { name: 'Continue' }).click();
  await page.sees('ready');
  await page.getByRole('article', { name: 'All callers at tickets' }).waitFor();
  expect(await page.getByText(/HTTP 401|login failed/).count()).toBe(0);
  expect(await (await overHttp(box, page.url)).ok('tickets_whoami')).toBe('ana');
});

test('the 401 of a refused call goes after a login, with no further call', async ({ box }) => {
  const upstream = await protectedServer(box, { open: (method) => method !== 'tools/call' });
  const page = await open(box, { mcpServers: { docs: { url: upstream.url } } });
  await page.sees('ready');
  await (await overHttp(box, page.url)).fails('docs_run');
  await page.sees('HTTP 401');
  await page.press('Log in');
  await page.getByText('HTTP 401').waitFor({ state: 'detached' });
  expect(upstream.runs).toBe(0);
});

test('a login is cancelled, or finished with the address that another machine ended at', async ({ box }) => {
  const page = await open(box, { mcpServers: { docs: { url: (await protectedServer(box)).url } } });
  await page.evaluate(() => Object.assign(window, { open: () => null }));
  const link = page.getByRole('link', { name: 'continue the login' });
  await page.press('Log in');
  await page.press('Cancel');
  await link.waitFor({ state: 'detached' });
  await page.press('Log in');
  await page.press('Finish');
  await page.sees('That is not the address of this login');
  const { headers } = await fetch(await link.getAttribute('href'), { redirect: 'manual' });
  await page.getByLabel('The address at which the login ended').fill(headers.get('location'));
  await page.press('Finish');
  await page.sees('ready');
});

test("beside OAuth callers, a caller's token opens nothing, and the operator sees and revokes their logins", async ({
  box,
}) => {
  const provider = await identityProvider(box);
  const upstream = await upstreamBehind(box, provider);
  const port = await freePort();
  const audience = `http://127.0.0.1:${port}/mcp`;
  const config = {
    oauth: { issuer: provider.issuer, audience, scopes: ['use'] },
    mcpServers: { tickets: { url: upstream.url, perCaller: true } },
  };
  const page = await visit(box, await serveHttp(box, box.config(config), { port }));
  await page.sees('Nobody is logged in.');
  const agents = {};
  let headers;
  for (const person of [new Person('ana'), new Person('ben')]) {
    headers = await person.agentHeaders(provider.issuer, audience);
    agents[person.name] = await overHttp(box, page.url, { headers });
    await person.visit(linkIn(await agents[person.name].ok('tickets_login')));
  }

  const ana = page.getByRole('article', { name: 'oauth:ana at tickets' });
  await page.sees('oauth:ben');
  await page.press('Revoke', ana);
  await page.press('Delete the tokens', ana);
  await ana.waitFor({ state: 'detached' });
  await expect.poll(agents.ana.names, { timeout: 10_000 }).not.toContain('tickets_whoami');
  expect(await agents.ben.ok('tickets_whoami')).toBe('ben');

  await page.view('Connect');
  expect(await page.getByRole('region', { name: 'share this running' }).textContent()).not.toContain('Bearer');

  expect((await fetch(`${page.url}/console/logins`, { headers })).status).toBe(401);
  await page.goto(`${page.url}/?token=${headers.authorization.slice('Bearer '.length)}`);
  await page.sees('This token does not open the console');
  expect(await page.getByText('tickets').count()).toBe(0);
});
