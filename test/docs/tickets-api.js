// The ticket tracker of the guide to APIs.
const TOKEN = 'tk_4f1c9a7e52b8';

const TICKETS = [
  { id: 41, title: 'Login is slow', state: 'open', labels: ['web'], comments: 12 },
  { id: 42, title: 'Typo on the home page', state: 'closed', labels: [], comments: 1 },
];

const newTicket = { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] };

const specAt = (url) => ({
  openapi: '3.0.3',
  info: { title: 'Tickets', version: '1' },
  servers: [{ url: `${url}/api` }],
  security: [{ token: [] }],
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  paths: {
    '/tickets': {
      get: {
        operationId: 'listTickets',
        summary: 'List tickets',
        parameters: [{ name: 'state', in: 'query', schema: { type: 'string', enum: ['open', 'closed'] } }],
      },
      post: {
        operationId: 'createTicket',
        summary: 'Create a ticket',
        requestBody: { required: true, content: { 'application/json': { schema: newTicket } } },
      },
    },
    '/tickets/{id}': {
      delete: {
        operationId: 'deleteTicket',
        summary: 'Delete a ticket',
        parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }],
      },
    },
  },
});

export async function serveTickets(box) {
  const url = await box.mockServer((request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, url);
    if (pathname === '/openapi.json') return reply(200, specAt(url));
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return reply(401, { message: 'A token is required' });
    const state = searchParams.get('state');
    const found = TICKETS.filter((ticket) => state === null || ticket.state === state);
    return reply(200, found);
  });
  return url;
}
