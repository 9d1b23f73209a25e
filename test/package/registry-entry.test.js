import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, Scratch } from '../support/box.js';

/** Checks copies of the two files, after `change(server, manifest)`. */
async function check(change, ...flags) {
  const box = new Scratch();
  onTestFinished(() => box.clear());
  const [server, manifest] = ['server.json', 'package.json'].map((file) =>
    JSON.parse(readFileSync(inProject(file), 'utf8')),
  );
  change(server, manifest);
  box.write('server.json', server);
  box.write('package.json', manifest);
  const child = box.node([inProject('scripts/check-registry.mjs'), ...flags]);
  child.stdout.resume();
  return { status: await child.exited, stderr: child.log };
}

const inServer = (fields) => (server) => Object.assign(server, fields);
const inManifest = (fields) => (_, manifest) => Object.assign(manifest, fields);
const inBoth =
  (fields) =>
  (...files) =>
    files.map((file) => Object.assign(file, fields));
const named = (name) => (server, manifest) => {
  server.name = name;
  manifest.mcpName = name;
};

test('the entry for the registry passes as it is', async () => {
  expect(await check(() => {})).toEqual({ status: 0, stderr: '' });
});

test.each([
  ['a new version in package.json alone', inManifest({ version: '99.0.0' }), 'packages.0.version: must equal'],
  ['another package name', inManifest({ name: '@scope/other' }), 'packages.0.identifier: must equal'],
  ['a missing mcpName', inManifest({ mcpName: undefined }), 'name: must equal "mcpName"'],
  ['a name with no namespace', named('toolpier'), 'one slash'],
  ['a description of 101 characters', inBoth({ description: 'x'.repeat(101) }), /description: .*100/],
  ['a range of versions', inBoth({ version: '^1.0.0' }), 'one exact version'],
  ['a website without TLS', inServer({ websiteUrl: 'http://example.test' }), 'https://'],
  ['a misspelt field', inServer({ website_url: 'https://example.test' }), 'website_url'],
])('refuses %s', async (_, change, problem) => {
  const { status, stderr } = await check(change);
  expect(stderr).toMatch(problem);
  expect(status).toBe(1);
});

test('publishing waits for the placeholder to be replaced', async () => {
  const refusal = await check(named('io.github.YOUR-ACCOUNT/toolpier'), '--publishing');
  expect(refusal).toEqual({ status: 1, stderr: expect.stringContaining('still holds YOUR-ACCOUNT') });
  expect(await check(named('com.example/toolpier'), '--publishing')).toEqual({ status: 0, stderr: '' });
});
