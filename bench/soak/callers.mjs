// Callers who each have their own login to one remote server, with tokens that keep expiring.
import assert from 'node:assert/strict';
import { followLink, linkIn, personalServer } from '../../test/upstream/servers/personal.js';
import { HttpClient } from '../http-client.mjs';

export const PERSONAL = 'personal';
export const CALLERS = Array.from({ length: 20 }, (_, at) => `caller${at}`);
const TOKEN_LIFE_SECONDS = 3;

const tokenOf = (caller) => `the-long-token-of-${caller}`;

export const clientOf = (caller, url, isModern) =>
  Object.assign(new HttpClient(url, isModern, { authorization: `Bearer ${tokenOf(caller)}` }), { caller });

export async function startCallers(box) {
  const upstream = await personalServer(box, { lifeSeconds: TOKEN_LIFE_SECONDS });
  return {
    upstream,
    clients: Object.fromEntries(CALLERS.map((caller) => [caller, { token: tokenOf(caller) }])),
    entry: { url: upstream.url, perCaller: true, idleMs: 1000 },
  };
}

export async function logIn(caller, url, { logsOutFirst = false } = {}) {
  const client = clientOf(caller, url, true);
  if (logsOutFirst) {
    const reply = await client.call(`${PERSONAL}_logout`, {});
    assert.ok(reply.result && !reply.result.isError, JSON.stringify(reply));
  }
  const { result } = await client.call(`${PERSONAL}_login`, {});
  await followLink(linkIn(result.content[0].text), tokenOf(caller), caller);
  client.vanish();
}

/** The upstream's own record counts, since it also has the calls whose replies nobody read. */
export function assertEachWasThemselves({ calls, refreshes, reuses }) {
  const strays = calls.filter(({ caller, user }) => caller !== user);
  assert.deepEqual(strays, [], 'a call reached the upstream as someone else');
  const users = new Set(calls.map(({ user }) => user));
  assert.ok(users.size > 1, 'only one caller reached the upstream');
  assert.ok(refreshes >= users.size, 'few tokens expired');
  assert.equal(reuses, 0, 'a refresh token was used twice');
}
