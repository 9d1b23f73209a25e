// Every official client, on both transports.
import { pathToFileURL } from 'node:url';
import * as sdk1 from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, vi } from 'vitest';
import { CLIENT_KINDS, overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { PROBES, UPSTREAM } from './wire.js';

const TRANSPORTS = {
  stdio: overStdio,
  http: async (box, args, options) => overHttp(box, (await serveHttp(box, args, options)).url, options),
};
const QUESTION = { message: 'Who?', requestedSchema: { type: 'object', properties: { who: { type: 'string' } } } };
const PATIENTLY = { timeout: 20_000 };

const callWith = (kind, client, params, options) =>
  kind === 'sdk1' ? client.callTool(params, undefined, options) : client.callTool(params, options);

describe.each(CLIENT_KINDS)('%s', (kind) => {
  describe.each(Object.entries(TRANSPORTS))('on %s', (_, connect) => {
    test('lists, calls, fails and hears of new tools', async ({ box }) => {
      const client = await connect(box, ['serve', ...box.config({ echo: true, mcpServers: { up: UPSTREAM } })], {
        kind,
      });
      expect(client.getServerVersion().name).toBe('toolpier');
      await vi.waitFor(async () => expect(await client.names()).toContain('up_grow'), PATIENTLY);
      expect(await client.ok('echo', { message: 'héllo\n😀' })).toBe('héllo\n😀');
      expect(await client.fails('echo')).toMatch(/message/);
      await expect(client.callTool({ name: 'ecko' })).rejects.toMatchObject({ code: -32602 });
      await expect(client.callTool({ name: 'up_fail' })).rejects.toMatchObject({ code: -31000, data: { field: 'n' } });

      const changed = vi.fn();
      const notice = kind === 'sdk1' ? sdk1.ToolListChangedNotificationSchema : 'notifications/tools/list_changed';
      client.setNotificationHandler(notice, changed);
      if (kind === 'modern') await client.listen({ toolsListChanged: true });
      await client.ok('up_grow');
      await vi.waitFor(async () => {
        expect(changed).toHaveBeenCalled();
        expect(await client.names()).toContain('up_grown3');
      }, PATIENTLY);
    });

    test('gets progress, cancels, and is asked only what it can answer', async ({ box }) => {
      const client = await connect(box, [], {
        ...PROBES,
        kind,
        capabilities: { elicitation: { form: {} } },
        prepare: (unconnected) =>
          unconnected.setRequestHandler(kind === 'sdk1' ? sdk1.ElicitRequestSchema : 'elicitation/create', () => ({
            action: 'accept',
            content: { who: 'Ada' },
          })),
      });

      const onprogress = vi.fn();
      const steps = callWith(kind, client, { name: 'steps' }, { onprogress });
      await vi.waitFor(
        () => expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 2, message: 'half' }),
        PATIENTLY,
      );
      await client.ok('open', { name: 'steps' });
      expect(textOf(await steps)).toBe('done');

      const controller = new AbortController();
      const hanging = callWith(kind, client, { name: 'hang', arguments: { name: 'a' } }, { signal: controller.signal });
      await client.ok('wait', { name: 'started a' });
      controller.abort();
      await expect(hanging).rejects.toThrow();
      expect(await client.ok('wait', { name: 'aborted a' })).toBe('passed aborted a');

      const question = { method: 'elicitation/create', params: QUESTION };
      expect(JSON.parse(await client.ok('ask', question)).content).toEqual({ who: 'Ada' });
      const refusal = (asked) => client.fails('ask', asked).catch((error) => `${error.code} ${error.message}`);
      const code = kind === 'modern' ? '-32021 ' : '';
      expect(await refusal({ method: 'sampling/createMessage', params: {} })).toMatch(
        new RegExp(`${code}.*"sampling"`),
      );
      expect(await refusal({ ...question, params: { mode: 'url' } })).toMatch(/"elicitation.url"/);
      expect(await client.ok('folders')).toBe('null');
    });
  });
});

test('on stdio the client is asked for its roots once, and again when they change', async ({ box }) => {
  const rootsOf = (...paths) => ({ roots: paths.map((path) => ({ uri: pathToFileURL(path).href })) });
  const listRoots = vi.fn(() => rootsOf('/one two', '/é'));
  const client = await overStdio(box, [], {
    ...PROBES,
    capabilities: { roots: { listChanged: true } },
    prepare: (unconnected) => unconnected.setRequestHandler('roots/list', listRoots),
  });
  const expected = '["/one two","/é"]';
  expect(await Promise.all([client.ok('folders'), client.ok('folders')])).toEqual([expected, expected]);
  expect(listRoots).toHaveBeenCalledTimes(1);

  listRoots.mockImplementation(() => rootsOf());
  await client.sendRootsListChanged();
  expect(await client.ok('folders')).toBe('null');

  let answer;
  listRoots.mockImplementation(
    () =>
      new Promise((resolve) => {
        answer = resolve;
      }),
  );
  await client.sendRootsListChanged();
  expect(await client.ok('folders')).toBe('null');
  answer(rootsOf('/late'));
  await vi.waitFor(async () => expect(await client.ok('folders')).toBe('["/late"]'), PATIENTLY);
});
