// What is open when a token, a profile or a server changes.

import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect } from 'vitest';
import { call, enveloped, hello, http, MODERN, rpc } from '../server/wire.js';
import { overHttp, serveHttp } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { loggingCalls } from '../support/servers.js';
import { as, clientsWith, PRIVATE_SERVER, restCall } from './support.js';

const JSON_BODY = { 'content-type': 'application/json' };
const ANOTHER_TOKEN = 'another-long-token-for-a-client';

/** `reload(changes)` settles when toolpier has applied them. */
async function serving(box, more) {
  const config = { startupWaitMs: 30_000, mcpServers: { up: PRIVATE_SERVER }, clients: clientsWith(), ...more };
  const served = await serveHttp(box, box.config(config));
  const reloads = () => served.child.log.split('The config was reloaded.').length;
  async function reload(changes) {
    const before = reloads();
    box.config({ ...config, ...changes });
    await expect.poll(reloads).toBeGreaterThan(before);
  }
  return { ...served, reload };
}

/** Opens an event stream, and returns what it has `heard` so far and whether it `hasEnded`. */
async function stream(box, url, headers, message) {
  const outgoing = request(url, { method: message ? 'POST' : 'GET', headers: { ...JSON_BODY, ...headers } });
  box.afterwards(() => outgoing.destroy());
  const [response] = await once(outgoing.end(JSON.stringify(message)), 'response');
  expect(response.statusCode).toBe(200);
  const state = { heard: '', hasEnded: false };
  response.setEncoding('utf8').on('error', () => {});
  response.on('data', (chunk) => Object.assign(state, { heard: state.heard + chunk }));
  response.on('end', () => Object.assign(state, { hasEnded: true }));
  return state;
}

async function sessionOf(url, { headers }) {
  const opened = await http(`${url}/mcp`, { body: hello(), headers });
  return { ...headers, 'mcp-session-id': opened.headers['mcp-session-id'] };
}

function listen(box, url, { headers }, notifications = { toolsListChanged: true }) {
  const mirrored = { ...headers, 'mcp-protocol-version': MODERN, 'mcp-method': 'subscriptions/listen' };
  return stream(box, `${url}/mcp`, mirrored, enveloped(rpc(1, 'subscriptions/listen', { notifications })));
}

async function everyStream(box, url, caller) {
  return [
    await stream(box, `${url}/mcp`, await sessionOf(url, caller)),
    await stream(box, `${url}/sse`, caller.headers),
    await listen(box, url, caller),
  ];
}

const haveEnded = (streams) => streams.map(({ hasEnded }) => hasEnded);

/** Calls a tool that asks, as a 2026-07-28 client. Returns the function that answers it. */
async function suspendedCall(url, caller) {
  async function send(fields, { headers }) {
    const body = enveloped(call(1, 'up_confirm'));
    body.params._meta['io.modelcontextprotocol/clientCapabilities'] = { elicitation: {} };
    Object.assign(body.params, fields);
    const mirrored = { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': 'up_confirm' };
    return http(`${url}/mcp`, { body, headers: { ...mirrored, ...headers } });
  }
  const { requestState, inputRequests } = (await send({}, caller)).json.result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'accept', content: {} } };
  return async (answerer = caller) => (await send({ requestState, inputResponses }, answerer)).text;
}

for (const [change, ada] of [
  ['withdraws its token', undefined],
  ['changes its token', { token: ANOTHER_TOKEN }],
  ['gives it another profile', { ...clientsWith().ada, profile: 'other' }],
]) {
  test(`a caller's streams end when a reload ${change}, and another's go on`, async ({ box }) => {
    const { url, reload } = await serving(box, { mcpServers: {}, profiles: { other: {} } });
    const [ofAda, ofBo] = [await everyStream(box, url, as('ada')), await everyStream(box, url, as('bo'))];
    await reload({ clients: { ...clientsWith(), ada } });
    await expect.poll(() => haveEnded(ofAda)).toEqual([true, true, true]);
    await expect.poll(() => ofBo[0].heard).toContain('list_changed');
    expect(haveEnded(ofBo)).toEqual([false, false, false]);
  });
}

test('streams that were opened without a token end when a reload demands one', async ({ box }) => {
  const { url, reload } = await serving(box, { mcpServers: {}, clients: undefined });
  const streams = await everyStream(box, url, {});
  await reload({ clients: clientsWith() });
  await expect.poll(() => haveEnded(streams)).toEqual([true, true, true]);
});

test("a withdrawn caller's running call is told so, and one that it is still sending never runs", async ({ box }) => {
  const { entry, ran } = loggingCalls(box);
  const { url, reload } = await serving(box, { mcpServers: { up: entry } });
  const late = request(`${url}/tools/call`, { method: 'POST', headers: { ...JSON_BODY, ...as('ada').headers } });
  late.write('{"name": "up_work", ');
  const running = restCall(url, 'up_work', { tag: 'early', ms: 600_000 }, as('ada'));
  await expect.poll(ran).toHaveLength(1);
  await reload({ clients: { bo: clientsWith().bo } });
  expect(await (await running).text()).toContain('withdrawn');
  const [refusal] = await once(late.end('"arguments": {"tag": "late"}}'), 'response');
  expect([refusal.statusCode, await text(refusal)]).toEqual([401, expect.stringContaining('Nothing was run')]);
  expect(ran()).toEqual(['early']);
});

test('a subscription falls silent when its profile comes to deny the resource', async ({ box }) => {
  const { url, reload } = await serving(box);
  const uris = ['d://docs/secret-merger.txt', 'd://docs/open.txt'];
  const following = await listen(box, url, as('ada'), { resourceSubscriptions: uris.map((uri) => `up+${uri}`) });
  await reload({ profiles: { default: { resources: { deny: ['*secret*'] } } } });
  following.heard = '';
  await restCall(url, 'up_touch', { uris }, as('ada'));
  await expect.poll(() => following.heard).toContain('open.txt');
  expect(following.heard).not.toContain('secret');
});

test('a suspended call is refused when its profile comes to deny the tool', async ({ box }) => {
  const { url, reload } = await serving(box);
  const answer = await suspendedCall(url, as('ada'));
  await reload({ profiles: { default: { deny: ['up_confirm'] } } });
  expect(await answer()).toContain('up_confirm is not allowed');
});

test('a suspended call ends with the token that made it', async ({ box }) => {
  const { url, reload } = await serving(box);
  const answer = await suspendedCall(url, as('ada'));
  await reload({ clients: { ada: { token: ANOTHER_TOKEN } } });
  expect(await answer({ headers: { authorization: `Bearer ${ANOTHER_TOKEN}` } })).toContain('has expired');
});

test('during a drain a suspended call takes its answer, and a new call is refused', async ({ box }) => {
  const { url, child } = await serving(box, { drainMs: 600_000 });
  const answer = await suspendedCall(url, as('ada'));
  child.kill();
  await expect.poll(async () => (await restCall(url, 'up_work', {}, as('ada'))).status).toBe(503);
  expect((await http(`${url}/mcp`, { body: hello(), ...as('ada') })).status).toBe(503);
  expect(JSON.parse(await answer()).result.content[0].text).toBe('accept');
  expect(await child.exited).toBe(0);
});

test('a call that waits for its approval still runs when a reload replaces its server', async ({ box }) => {
  const { url, reload } = await serving(box, { profiles: { default: { ask: ['up_work'] } } });
  const ada = await overHttp(box, url, as('ada', { kind: 'modern', capabilities: { elicitation: {} } }));
  ada.setRequestHandler('elicitation/create', async () => {
    await reload({ mcpServers: { up: { ...PRIVATE_SERVER, env: { NEW: '1' } } } });
    return { action: 'accept', content: { approve: true } };
  });
  expect(await ada.ok('up_work')).toBe('done');
});

test('a call that waits for a server to start goes to the one that a reload put in its place', async ({ box }) => {
  const mute = { command: process.execPath, args: ['-e', 'process.stdin.resume()'] };
  const { url, reload } = await serving(box, { mcpServers: { up: mute } });
  const waiting = restCall(url, 'up_work', {}, as('ada'));
  await reload({ mcpServers: { up: PRIVATE_SERVER } });
  expect(await (await waiting).text()).toContain('done');
});

test("a reload changes the console's token at once", async ({ box }) => {
  const withToken = (token) => ({ mcpServers: {}, http: { console: { token } } });
  const { url, reload, child } = await serving(box, withToken('the-first-token-of-the-console'));
  await reload(withToken(ANOTHER_TOKEN));
  const statusWith = async (token) =>
    (await http(`${url}/console/tools`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusWith('the-first-token-of-the-console'), await statusWith(ANOTHER_TOKEN)]).toEqual([401, 200]);
  expect(child.log).not.toContain('next start');
  await reload({ mcpServers: {}, http: { console: true } });
  expect(child.log).toContain('A change to "http.console" takes effect at the next start.');
  await reload({ mcpServers: {}, http: { drainDelayMs: 1 } });
  expect(child.log).toContain('A change to "http" takes effect at the next start.');
});

async function servingWithOAuth(box) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const issuer = await box.mockServer((_request, response) => response.end(keys));
  const oauth = { issuer, jwksUri: issuer, audience: 'urn:test', profileClaim: 'roles' };
  async function bearer(seconds, roles = ['default']) {
    const claims = { iss: issuer, aud: oauth.audience, sub: 'ada', roles, exp: Date.now() / 1000 + seconds };
    const token = await new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
    return { headers: { authorization: `Bearer ${token}` } };
  }
  return { ...(await serving(box, { mcpServers: {}, clients: undefined, oauth })), oauth, bearer };
}

test('an expired token ends its streams, and the session goes on with the next token', async ({ box }) => {
  const { url, bearer } = await servingWithOAuth(box);
  const next = await bearer(600);
  const session = await sessionOf(url, next);
  // A token is accepted for five seconds past its expiry.
  const expiring = await bearer(0);
  const streams = [
    await stream(box, `${url}/mcp`, { ...session, ...expiring.headers }),
    await listen(box, url, expiring),
  ];
  const [expired, renewed] = await Promise.all([1, 2].map(() => stream(box, `${url}/sse`, expiring.headers)));
  await expect.poll(() => renewed.heard).toContain('/messages');
  await http(url + /\/messages\S+/.exec(renewed.heard)[0], { body: hello(), ...next });
  await expect.poll(() => haveEnded([...streams, expired, renewed])).toEqual([true, true, true, false]);
  expect((await http(`${url}/mcp`, { body: rpc(1, 'ping'), headers: session })).status).toBe(200);
});

test('a reload that changes "oauth" ends the streams of its tokens', async ({ box }) => {
  const { url, bearer, oauth, reload } = await servingWithOAuth(box);
  const streams = await everyStream(box, url, await bearer(600));
  await reload({ oauth: { ...oauth, scopes: ['tools'] } });
  await expect.poll(() => haveEnded(streams)).toEqual([true, true, true]);
});

test('a new profile ends the streams of just the tokens that now get it', async ({ box }) => {
  const { url, bearer, reload } = await servingWithOAuth(box);
  const unmoved = await listen(box, url, await bearer(600));
  const moved = await listen(box, url, await bearer(600, ['guest', 'default']));
  await reload({ profiles: { guest: { readOnly: true } } });
  await expect.poll(() => haveEnded([unmoved, moved])).toEqual([false, true]);
});
