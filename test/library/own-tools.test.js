import { afterEach, expect, vi } from 'vitest';
import { createToolpier, defineTool, ToolError } from '../../dist/index.js';
import { test } from '../support/scratch.js';

async function pierWith(box, runs, config = {}) {
  const tools = Object.entries(runs).map(([name, run]) => defineTool({ name, description: name, run }));
  const pier = await createToolpier({ config: { audit: false, ...config }, tools });
  box.afterwards(() => pier.close());
  return pier;
}

const textOf = ({ content }) => content[0].text;
const captureLog = () => vi.spyOn(process.stderr, 'write').mockReturnValue(true).mock.calls;

afterEach(() => vi.restoreAllMocks());

test('a tool that returns nothing has a result that says so', async ({ box }) => {
  const pier = await pierWith(box, { quiet() {} });
  expect(await pier.call('quiet')).toEqual({
    content: [{ type: 'text', text: 'The tool ran, and returned nothing.' }],
  });
});

test('a plain object becomes text and structured content', async ({ box }) => {
  const pier = await pierWith(box, { count: () => ({ n: 1 }) });
  expect(await pier.call('count')).toEqual({
    content: [{ type: 'text', text: '{"n":1}' }],
    structuredContent: { n: 1 },
  });
});

test('an unforeseen error is a failed result, and its stack is logged', async ({ box }) => {
  const logged = captureLog();
  const pier = await pierWith(box, { broken: () => undefined.length });
  expect(await pier.call('broken')).toMatchObject({ isError: true });
  expect(logged.join('')).toMatch(/TypeError: .*\n\s+at .*own-tools\.test\.js/);
});

test('a ToolError is a failed result, and is not logged', async ({ box }) => {
  const logged = captureLog();
  const pier = await pierWith(box, { refusing: () => Promise.reject(new ToolError('No such ticket.')) });
  expect([textOf(await pier.call('refusing')), logged]).toEqual(['No such ticket.', []]);
});

test('a call made by a tool has that call as its parent, and obeys the rules', async ({ box }) => {
  const runs = {
    outer: async (_, context) => textOf(await context.callTool('inner')),
    inner: (_, { parent, caller }) => String(parent.caller === caller),
    sneaky: (_, { callTool }) => callTool('secret'),
    secret: () => 'ran',
  };
  const pier = await pierWith(box, runs, { profiles: { default: { deny: ['secret'] } } });
  expect(textOf(await pier.call('outer'))).toBe('true');
  expect(textOf(await pier.call('sneaky'))).toContain('secret is not allowed');
});

test("one instance's secrets are not another's", async ({ box }) => {
  const runs = { quote: () => Promise.reject(new ToolError('It is hunter2-hunter2.')) };
  const knowing = await pierWith(box, runs, { clients: { ada: { token: 'hunter2-hunter2' } } });
  const other = await pierWith(box, runs);
  expect(textOf(await knowing.call('quote'))).toBe('It is [hidden].');
  expect(textOf(await other.call('quote'))).toBe('It is hunter2-hunter2.');
});

test('a rule on arguments binds a call from the library, and one that a tool makes', async ({ box }) => {
  const deny = [{ tool: 'echo', when: { message: { pattern: '^no' } } }];
  const runs = { outer: (_, { callTool }) => callTool('echo', { message: 'no' }) };
  const pier = await pierWith(box, runs, { echo: true, profiles: { default: { deny } } });
  expect(textOf(await pier.call('echo', { message: 'yes' }))).toContain('yes');
  expect(textOf(await pier.call('echo', { message: 'no' }))).toContain('fall under the deny rule');
  expect(textOf(await pier.call('outer'))).toContain('fall under the deny rule');
});
