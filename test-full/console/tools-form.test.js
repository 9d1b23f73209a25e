import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { argumentPrinter } from '../../test/command/programs.js';
import { sharedSetup } from '../../test/support/shared-setup.js';
import { open } from './support.js';
import { call, field, fill, openTool, region, tickets } from './tools-support.js';

const argumentsIn = (request) => JSON.parse(request).params.arguments;

/** An API that answers with the body that it got. */
async function echoingApi(box) {
  const server = createServer(async (request, response) =>
    response.setHeader('content-type', 'text/plain').end(await text(request)),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  box.afterwards(() => server.close());
  const properties = { name: { type: 'string' }, size: { type: 'integer', nullable: true } };
  const schema = { type: 'array', items: { $ref: '#/components/schemas/Label' } };
  const post = {
    operationId: 'addLabels',
    requestBody: { required: true, content: { 'application/json': { schema } } },
    responses: {},
  };
  const spec = box.write('api.json', {
    openapi: '3.0.3',
    info: { title: 'Labels', version: '1' },
    paths: { '/labels': { post } },
    components: { schemas: { Label: { allOf: [{ type: 'object', properties }, { required: ['name'] }] } } },
  });
  return { spec, baseUrl: `http://127.0.0.1:${server.address().port}` };
}

const test = sharedSetup(async (box) => {
  const parameters = [
    { name: 'port', flag: '--port', type: 'integer', oneOrMany: true },
    ...Array.from({ length: 40 }, (_, at) => ({ name: `option${at}`, flag: `--option${at}`, unlisted: true })),
  ];
  const app = { command: argumentPrinter(box), tools: [{ name: 'start', parameters }] };
  const config = {
    roots: [box.dir],
    mcpServers: { up: tickets(box) },
    commands: { app },
    apis: { api: await echoingApi(box) },
  };
  return { page: await open(box, config) };
});

test('the schemas that Python servers write become fields', async ({ page }) => {
  await openTool(page, 'up_createTicket');
  await page.sees('default "low"');
  for (const button of [
    'Add to watchers',
    'Fill in task',
    'Fill in task.parent',
    'Add to task.children',
    'Fill in counts',
    'Add an entry to counts',
  ])
    await page.press(button);
  await field(page, 'Kind of pet').selectOption('Dog');
  await page.press('Fill in pet');
  await field(page, 'pet.tricks').selectOption('false');
  await field(page, 'priority').selectOption('high');
  await fill(page, {
    title: 'Broken',
    'owner.email': 'a@example.com',
    'watchers 1.email': 'b@example.com',
    'watchers 1.age': '0',
    'task.name': 'b',
    'task.parent.name': 'a',
    'task.children 1.name': 'c',
    'Name of counts.entry 1': 'open',
    'counts.entry 1': '3',
    extra: '{"any": [1]}',
  });
  const expected = {
    title: 'Broken',
    priority: 'high',
    owner: { email: 'a@example.com' },
    watchers: [{ email: 'b@example.com', age: 0 }],
    task: { name: 'b', parent: { name: 'a' }, children: [{ name: 'c' }] },
    pet: { kind: 'dog', tricks: false },
    counts: { open: 3 },
    extra: { any: [1] },
  };
  expect(argumentsIn(await call(page))).toEqual(expected);

  await page.press('JSON');
  expect(JSON.parse(await field(page, 'arguments').inputValue())).toEqual(expected);
  await page.press('Form');
  expect(await field(page, 'pet.tricks').inputValue()).toBe('false');
  expect(argumentsIn(await call(page))).toEqual(expected);
  await page.setViewportSize({ width: 375, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await page.setViewportSize({ width: 1200, height: 760 });
});

test("a union's tag is sent though it has a default, and a field names its format", async ({ page }) => {
  await openTool(page, 'up_pay');
  await page.sees('text (date)');
  await field(page, 'Kind of means').selectOption('Bank');
  await fill(page, { 'means.iban': 'DE02' });
  expect(argumentsIn(await call(page))).toEqual({ means: { by: 'bank', iban: 'DE02' } });
});

test('a schema that never ends opens a level at a time', async ({ page }) => {
  await openTool(page, 'up_circles');
  await page.press('Fill in endless.next.next.next');
  await page.press('Call');
  await page.sees('endless.next.next.next.next is required.');
});

test('a blank required field stops the call, and an empty value or null is sent on purpose', async ({ page }) => {
  await openTool(page, 'up_note');
  await page.press('Call');
  await page.sees('Nothing was sent. text is required.');
  await page.locator('textarea[aria-invalid=true]:focus').waitFor();
  expect(await region(page, 'Latest call').count()).toBe(0);
  for (const button of ['Send "" as text', 'Send null as tag', 'Send [] as list']) await page.press(button);
  expect(argumentsIn(await call(page))).toEqual({ text: '', tag: null, list: [] });
});

test('a long integer keeps its digits, and what is no number is refused', async ({ page }) => {
  await openTool(page, 'up_note');
  await fill(page, { text: 'a', id: '1,000' });
  await page.press('Call');
  await page.sees('id must be a number');
  await fill(page, { id: '12345678901234567891' });
  await page.view('Sources');
  await page.goBack();
  expect(await call(page)).toContain('"id":12345678901234567891');
});

test('JSON is sent as it was typed, also after a turn to the form', async ({ page }) => {
  await openTool(page, 'up_note');
  await page.press('JSON');
  await fill(page, { arguments: '{"text": ' });
  await page.press('Form');
  await page.sees('arguments is not valid JSON');
  await fill(page, { arguments: '[]' });
  await page.sees('must be a JSON object');
  const typed = '{"text":"","tag":7,"id":12345678901234567891,"list":["a",""],"__proto__":{"unknown":null}}';
  await fill(page, { arguments: typed });
  const first = await call(page);
  expect(first).toContain('"id":12345678901234567891');
  await page.press('Form');
  const sent = page.waitForRequest(/watched-call/);
  await page.press('Call');
  expect((await sent).postData()).toContain(typed);
});

test("an API's body has fields", async ({ page }) => {
  await openTool(page, 'api_addLabels');
  await page.press('Add to body');
  await fill(page, { 'body 1.name': 'bug' });
  await page.press('Send null as body 1.size');
  expect(await call(page)).toContain('[{"name":"bug","size":null}]');
});

test("a program's option takes one value or many, and its unlisted options are found", async ({ page }) => {
  await openTool(page, 'start');
  await fill(page, { 'port 1': '80' });
  expect(await call(page)).toContain('["--port","80"]');
  await page.press('Add to port');
  await fill(page, { 'port 2': '443', 'Find more arguments': 'ION39' });
  await fill(page, { option39: 'on', 'Find more arguments': '' });
  expect(await field(page, 'option39').inputValue()).toBe('on');
  expect(await call(page)).toContain('["--port","80","--port","443","--option39","on"]');
});
