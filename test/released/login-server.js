const ACCESS_TOKEN = 'recorded-access-token';

const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'up', version: '1' } },
  'tools/list': { tools: [{ name: 'run', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'logged in' }] },
};

/** An MCP server behind OAuth whose token is the same in every run, so that a recorded login stays good. */
export async function loginServer(box) {
  const base = await box.mockServer((request, response, body) => {
    const { pathname, searchParams } = new URL(request.url, base);
    const send = (value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (pathname.includes('oauth-protected-resource'))
      return send({ resource: `${base}/mcp`, authorization_servers: [base] });
    if (pathname.includes('oauth-authorization-server'))
      return send({
        issuer: base,
        authorization_endpoint: `${base}/authorize`,
        token_endpoint: `${base}/token`,
        registration_endpoint: `${base}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    if (pathname === '/register') return send({ ...JSON.parse(body), client_id: 'recorded' });
    if (pathname === '/token') return send({ access_token: ACCESS_TOKEN, token_type: 'Bearer' });
    if (pathname === '/authorize') {
      const location = `${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`;
      return response.writeHead(302, { location }).end();
    }
    if (request.headers.authorization !== `Bearer ${ACCESS_TOKEN}`)
      return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse(body);
    if (id === undefined) return response.writeHead(202).end();
    const reply = RESULTS[method]
      ? { result: RESULTS[method] }
      : { error: { code: -32601, message: 'Method not found' } };
    send({ jsonrpc: '2.0', id, ...reply });
  });
  return { base, url: `${base}/mcp` };
}
