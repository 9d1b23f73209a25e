import { expect } from 'vitest';
import { as, clientsWith, TOKENS } from '../policy/support.js';
import { serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { http } from './wire.js';

test("the console opens only with its own credential, which is no caller's", async ({ box }) => {
  for (const clients of [undefined, clientsWith()]) {
    const { url, consoleUrl } = await serveHttp(box, box.config({ echo: true, clients }));
    const token = new URL(consoleUrl).searchParams.get('token');
    for (const path of ['/', `/?token=${TOKENS.ada}`, '/?token=', '/console/state', `/console/state?token=${token}`])
      for (const options of [{}, as('ada')])
        expect([path, (await http(url + path, options)).status]).toEqual([path, 401]);
    expect((await http(`${url}/console/approval`, { body: { id: 'x', accept: true }, ...as('ada') })).status).toBe(401);

    const page = await http(consoleUrl);
    expect([page.status, page.headers['content-security-policy']]).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'; script-src 'sha256-[^ ]+';/),
    ]);
    const headers = { authorization: `Bearer ${token}` };
    expect((await http(`${url}/console/state`, { headers })).json.sources).toMatchObject([{ name: 'echo' }]);
    expect((await http(`${url}/tools/list`, { headers })).status).toBe(clients ? 401 : 200);
  }
});

test('it can be turned off, and a configured credential is not printed', async ({ box }) => {
  expect((await http((await serveHttp(box, box.config({ http: { console: false } }))).url)).status).toBe(404);
  const { url, child } = await serveHttp(box, box.config({ http: { console: { token: TOKENS.bo } } }));
  expect([(await http(`${url}/?token=${TOKENS.bo}`)).status, child.log.includes(TOKENS.bo)]).toEqual([200, false]);
});
