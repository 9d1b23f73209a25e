import { describe, expect } from 'vitest';
import { as, clientsWith, TOKENS } from '../policy/support.js';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { sharedSetup } from '../support/shared-setup.js';
import { http } from './wire.js';

for (const clients of [undefined, clientsWith()]) {
  describe(`the console, ${clients ? 'with' : 'without'} configured clients`, () => {
    const test = sharedSetup(async (box) => {
      const { url, consoleUrl } = await serveHttp(box, box.config({ echo: true, clients }));
      const token = new URL(consoleUrl).searchParams.get('token');
      const headers = { authorization: `Bearer ${token}` };
      return { url, consoleUrl, token, headers };
    });

    test('refuses a request without its own token, or with that token in an API query', async ({ url, token }) => {
      for (const path of ['/', `/?token=${TOKENS.ada}`, '/?token=', '/console/state', `/console/state?token=${token}`])
        for (const options of [{}, as('ada')])
          expect([path, (await http(url + path, options)).status]).toEqual([path, 401]);
    });

    test('does not let a caller approve a call', async ({ url }) => {
      expect((await http(`${url}/console/approval`, { body: { id: 'x', accept: true }, ...as('ada') })).status).toBe(
        401,
      );
    });

    test('opens at the printed URL, under a strict content security policy', async ({ consoleUrl }) => {
      const page = await http(consoleUrl);
      expect([page.status, page.headers['content-security-policy']]).toEqual([
        200,
        expect.stringMatching(/^default-src 'none'; script-src 'sha256-[^ ]+';/),
      ]);
    });

    test('returns its state to its own token', async ({ url, headers }) => {
      expect((await http(`${url}/console/state`, { headers })).json.sources).toMatchObject([{ name: 'echo' }]);
    });

    test("has a token that does not count as a caller's", async ({ url, headers }) => {
      expect((await http(`${url}/tools/list`, { headers })).status).toBe(clients ? 401 : 200);
    });
  });
}

test('the console can be turned off', async ({ box }) => {
  expect((await http((await serveHttp(box, box.config({ http: { console: false } }))).url)).status).toBe(404);
});

test('a configured console token works and is not printed', async ({ box }) => {
  const { url, child } = await serveHttp(box, box.config({ http: { console: { token: TOKENS.bo } } }));
  expect([(await http(`${url}/?token=${TOKENS.bo}`)).status, child.log.includes(TOKENS.bo)]).toEqual([200, false]);
});

test('the console offers run_code to a profile that allows scripts', async ({ box }) => {
  const { url, consoleUrl } = await serveHttp(box, box.config({ echo: true, profiles: { default: { code: true } } }));
  const headers = { authorization: `Bearer ${new URL(consoleUrl).searchParams.get('token')}` };
  expect((await http(`${url}/console/tool?name=run_code`, { headers })).json.inputSchema.properties).toHaveProperty(
    'code',
  );
  const body = { name: 'run_code', arguments: { code: 'return 6 * 7' } };
  expect((await http(`${url}/console/call`, { headers, body })).json.content).toEqual([{ type: 'text', text: '42' }]);
});
