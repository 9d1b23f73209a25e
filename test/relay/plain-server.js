// A 2026-07-28 server without an SDK, which can say what an SDK would not.

/** `handlers` are by method, get the params and the HTTP headers, and return a result or `{ error }`. */
export async function plainServer(box, capabilities, handlers) {
  const all = { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities }), ...handlers };
  const url = await box.mockServer(async ({ headers }, response, body) => {
    const { id, method, params } = JSON.parse(body);
    const answer = (await all[method]?.(params, headers)) ?? { error: { code: -32601, message: 'Method not found' } };
    const reply = answer.error ? answer : { result: { resultType: 'complete', ...answer } };
    response.writeHead(answer.error?.code === -32020 ? 400 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
  return { type: 'http', url: `${url}/mcp` };
}
