import { expect } from 'vitest';
import { overStdio } from '../support/clients.js';
import { test } from '../support/scratch.js';
import { openapi } from './spec-support.js';

test('toolpier starts and ends while the host of a stored spec hangs, and takes the spec that comes late', async ({
  box,
}) => {
  const specWith = (operationId) => JSON.stringify(openapi({ '/a': { get: { operationId } } }));
  let answer = (response) => response.end(specWith('before'));
  const host = await box.mockServer(({ url }, response) => (url === '/spec' ? answer(response) : response.end('done')));
  const config = box.config({ apis: { shop: { spec: `${host}/spec` } } });
  expect((await box.run(['tools', ...config])).stdout).toContain('shop_before');

  answer = () => {};
  expect(await box.run(['call', 'shop_before', ...config])).toMatchObject({ status: 0, stdout: 'done\n' });

  const held = new Promise((resolve) => {
    answer = resolve;
  });
  const client = await overStdio(box, config);
  expect(await client.ok('shop_before')).toBe('done');
  (await held).end(specWith('after'));
  await expect.poll(client.names).toContain('shop_after');
  expect(await client.names()).not.toContain('shop_before');
});
