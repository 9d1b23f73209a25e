// Every official client, on both transports.
import { pathToFileURL } from 'node:url';
import * as sdk1 from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, vi } from 'vitest';
import { CLIENT_KINDS, overHttp, overStdio, serveHttp, textOf } from '../support/clients.js';
import { sharedSetup } from '../support/shared-setup.js';
import { PROBES, UPSTREAM } from './wire.js';

const TRANSPORTS = {
  stdio: overStdio,
  http: async (box, args, options) => overHttp(box, (await serveHttp(box, args, options)).url, options),
};
const ELICITATION = { message: 'Who?', requestedSchema: { type: 'object', properties: { who: { type: 'string' } } } };
const FORM_REQUEST = { method: 'elicitation/create', params: ELICITATION };
const PATIENTLY = { timeout: 20_000 };

const rootsOf = (...paths) => ({ roots: paths.map((path) => ({ uri: pathToFileURL(path).href })) });

const callWith = (kind, client, params, options) =>
  kind === 'sdk1' ? client.callTool(params, undefined, options) : client.callTool(params, options);

const refusalOf = (client, inputRequest) =>
  client.fails('ask', inputRequest).catch((error) => `${error.code} ${error.message}`);

describe.each(CLIENT_KINDS)('the %s client', (kind) => {
  describe.each(Object.entries(TRANSPORTS))('on %s', (_, connect) => {
    describe('with an upstream', () => {
      const test = sharedSetup(async (box) => {
        const client = await connect(box, ['serve', ...box.config({ echo: true, mcpServers: { up: UPSTREAM } })], {
          kind,
        });
        await vi.waitFor(async () => expect(await client.names()).toContain('up_grow'), PATIENTLY);
        return { client };
      });

      test('the server is named toolpier', async ({ client }) => {
        expect(client.getServerVersion().name).toBe('toolpier');
      });

      test('text returns unchanged', async ({ client }) => {
        expect(await client.ok('echo', { message: 'héllo\n😀' })).toBe('héllo\n😀');
      });

      test('a missing argument is a tool error that names it', async ({ client }) => {
        expect(await client.fails('echo')).toMatch(/message/);
      });

      test('an unknown tool is a protocol error', async ({ client }) => {
        await expect(client.callTool({ name: 'ecko' })).rejects.toMatchObject({ code: -32602 });
      });

      test("an upstream's protocol error keeps its code and data", async ({ client }) => {
        await expect(client.callTool({ name: 'up_fail' })).rejects.toMatchObject({
          code: -31000,
          data: { field: 'n' },
        });
      });

      test('the client hears that the tool list changed', async ({ client }) => {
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
    });

    describe('when it declares only form elicitation', () => {
      const test = sharedSetup(async (box) => {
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
        return { client };
      });

      test('progress arrives before the result', async ({ client }) => {
        const onprogress = vi.fn();
        const steps = callWith(kind, client, { name: 'steps' }, { onprogress });
        await vi.waitFor(
          () => expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 2, message: 'half' }),
          PATIENTLY,
        );
        await client.ok('open', { name: 'steps' });
        expect(textOf(await steps)).toBe('done');
      });

      test('a cancellation aborts the running tool', async ({ client }) => {
        const controller = new AbortController();
        const hanging = callWith(
          kind,
          client,
          { name: 'hang', arguments: { name: 'a' } },
          { signal: controller.signal },
        );
        await client.ok('wait', { name: 'started a' });
        controller.abort();
        await expect(hanging).rejects.toThrow();
        expect(await client.ok('wait', { name: 'aborted a' })).toBe('passed aborted a');
      });

      test('a form elicitation is answered', async ({ client }) => {
        expect(JSON.parse(await client.ok('ask', FORM_REQUEST)).content).toEqual({ who: 'Ada' });
      });

      test('a sampling request is refused, naming the missing capability', async ({ client }) => {
        const code = kind === 'modern' ? '-32021 ' : '';
        expect(await refusalOf(client, { method: 'sampling/createMessage', params: {} })).toMatch(
          new RegExp(`${code}.*"sampling"`),
        );
      });

      test('a URL elicitation is refused, naming the missing capability', async ({ client }) => {
        expect(await refusalOf(client, { ...FORM_REQUEST, params: { mode: 'url' } })).toMatch(/"elicitation.url"/);
      });

      test('it has no workspace folders', async ({ client }) => {
        expect(await client.ok('folders')).toBe('null');
      });
    });
  });
});

describe("a stdio client's roots", () => {
  const test = sharedSetup(async (box) => {
    const listRoots = vi.fn(() => rootsOf('/one two', '/é'));
    const client = await overStdio(box, [], {
      ...PROBES,
      capabilities: { roots: { listChanged: true } },
      prepare: (unconnected) => unconnected.setRequestHandler('roots/list', listRoots),
    });
    return { client, listRoots };
  });

  test('are requested once for concurrent calls', async ({ client, listRoots }) => {
    const expected = '["/one two","/é"]';
    expect(await Promise.all([client.ok('folders'), client.ok('folders')])).toEqual([expected, expected]);
    expect(listRoots).toHaveBeenCalledTimes(1);
  });

  test('are requested again when they change', async ({ client, listRoots }) => {
    await client.ok('folders');
    listRoots.mockImplementation(() => rootsOf());
    await client.sendRootsListChanged();
    expect(await client.ok('folders')).toBe('null');
  });

  test('serve later calls even when they arrive late', async ({ client, listRoots }) => {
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
});
