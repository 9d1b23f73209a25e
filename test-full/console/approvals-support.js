import { approvalIn } from '../../test/policy/support.js';
import { sendJson } from '../../test/upstream/support.js';

export const button = (card, name) => card.getByRole('button', { name, exact: true });
export const cardWith = (page, text) => page.getByRole('article').filter({ hasText: text });

/** Makes a call that has to wait, and gives its id and its card. */
export async function request({ page, agent }, tool, args) {
  const id = approvalIn(await agent.fails(tool, args));
  const card = cardWith(page, id);
  await card.waitFor();
  return { id, card };
}

/** The middle of a button, once it can be pressed. */
export async function middleOf(locator) {
  await locator.click({ trial: true });
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Asks as the page does, from outside it. */
export async function fromOutside(page, path, body) {
  const headers = {
    authorization: `Bearer ${new URL(page.consoleUrl).searchParams.get('token')}`,
    'content-type': 'application/json',
  };
  const sent = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`${page.url}/console/${path}`, { headers, ...sent });
  return response.ok ? response.json() : response.status;
}

export const waitingIds = async (page) => (await fromOutside(page, 'state')).approvals.map(({ id }) => id);

/** Refuses all that waits, and shows the view anew. */
export async function emptied(page) {
  for (const id of await waitingIds(page)) await fromOutside(page, 'approval', { id, accept: false });
  await page.view('Approvals');
  await page.reload();
  await page.sees('Nothing waits for you');
}

/** A server whose tools are `server.tools`. `relist(page)` makes the toolpier that calls it "notes" ask again. */
export async function changingServer(box, tools) {
  const server = { tools, relist: (page) => fromOutside(page, 'restart', { server: 'notes' }) };
  const origin = await box.mockServer((incoming, response, body) => {
    if (incoming.method !== 'POST') return sendJson(response, {}, 405);
    const { id, method } = JSON.parse(body);
    const serverInfo = { name: 'notes', version: '1' };
    const result = {
      initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo },
      'tools/list': { tools: server.tools },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    sendJson(response, { jsonrpc: '2.0', id, ...reply }, id === undefined ? 202 : 200);
  });
  return Object.assign(server, { entry: { url: `${origin}/mcp`, pin: true } });
}

export const described = (name, description) => ({ name, description, inputSchema: { type: 'object' } });
