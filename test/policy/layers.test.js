import { mkdirSync, realpathSync } from 'node:fs';
import { expect } from 'vitest';
import { RootsResolver } from '../../src/app/roots.js';
import { emptySettings } from '../../src/config/settings.js';
import { decideCall } from '../../src/gateway/policy/decide-call.js';
import { rootsOfLayers } from '../../src/gateway/policy/layer-roots.js';
import { Profile } from '../../src/gateway/policy/profile.js';
import { RateLimits } from '../../src/gateway/policy/rate-limits.js';
import { test } from '../support/scratch.js';
import { testServices } from '../support/services.js';

const stack = (own, project) => new Profile('own', own, false).stackedWith([new Profile('project', project, false)]);
const tool = (name) => ({ name, names: [name], tool: { effect: 'write' }, source: { name: 'up' } });

test('the strictest verdict wins, and names its profile', () => {
  const profile = stack({ ask: ['a'], deny: ['b'] }, { deny: ['a'], ask: ['b', 'c'] });
  expect(['a', 'b', 'c', 'd'].map((name) => profile.decide(tool(name)))).toEqual([
    { verdict: 'deny', rule: expect.stringContaining('"project"') },
    { verdict: 'deny', rule: expect.stringContaining('"own"') },
    { verdict: 'ask', rule: expect.stringContaining('"project"') },
    { verdict: 'allow' },
  ]);
});

test("one layer's conditional deny beats another's ask", () => {
  const profile = stack({ ask: [{ tool: 'a', when: { x: 1 } }] }, { deny: [{ tool: 'a', when: { x: 1 } }] });
  expect(decideCall(profile, tool('a'), { args: { x: 1 } }).verdict).toBe('deny');
});

test('settings combine strictly', () => {
  const { settings } = stack(
    { outputChars: 100, hidePaths: ['a'] },
    { outputChars: 900, hidePaths: ['b'], readOnly: true },
  );
  expect(settings).toMatchObject({ outputChars: 100, hidePaths: ['a', 'b'], readOnly: true });
});

test('prompts are closed for a server of which the layers together allow no tool', () => {
  const profile = stack({ allow: ['a'] }, { allow: ['b'] });
  expect(profile.decideRelayed('prompts', ['plan'], [tool('a'), tool('b')]).verdict).toBe('deny');
});

test("each layer's rate limit counts", async () => {
  const profile = stack({ rateLimit: { calls: 9, seconds: 60 } }, { rateLimit: { calls: 1, seconds: 60 } });
  const [limits, services] = [new RateLimits(), await testServices()];
  await limits.take(profile, { name: 'ada' }, services);
  await expect(limits.take(profile, { name: 'ada' }, services)).rejects.toThrow('the profile "project"');
});

test('roots are what all layers have in common, and read-only where one says so', async ({ box }) => {
  for (const folder of ['a/inner', 'b']) mkdirSync(box.path(folder), { recursive: true });
  const root = (name, readOnly = false) => ({ path: realpathSync(box.path(name)), readOnly });
  const resolver = new RootsResolver(
    { ...emptySettings(), roots: [root('.')] },
    { readOnly: false, writable: new Set() },
  );
  const config = { rootsFor: (context, { settings }) => resolver.rootsFor(context, settings) };
  const profile = stack({ roots: [root('a', true)] }, { roots: [root('a/inner'), root('b')] });
  const { folders } = await rootsOfLayers(profile, { caller: { workspace: { folder: box.dir } } }, config);
  expect(folders).toMatchObject([root('a/inner', true)]);
});
