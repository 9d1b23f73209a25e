// The official suite: how to start it, what it requires and what it found.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { inProject } from '../test/support/box.js';

export const LEGACY = '2025-11-25';
export const MODERN = '2026-07-28';
/** The Node.js that runs toolpier. The suite runs on the one that runs this script. */
export const TESTED_NODE = process.env.TESTED_NODE ?? process.execPath;

const SUITE = inProject('test-full/node_modules/@modelcontextprotocol/conformance');
const SCENARIO_TIMEOUT_MS = 60_000;

if (Number.parseInt(process.versions.node, 10) < 22 || !existsSync(SUITE)) {
  console.error('The conformance suite needs Node.js 22 or later, and `npm ci --prefix test-full`.');
  process.exit(2);
}
const yaml = createRequire(inProject('test-full/package.json'))('yaml');

/** The scenarios that a revision requires of a `server` or a `client`. */
export function required(revision, side) {
  return yaml.parse(readFileSync(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8'))[side];
}

/** Runs the suite to its end. `checks` maps each scenario's folder name, such as `server-ping`, to its checks. */
export async function runSuite(box, args, options) {
  const output = box.path('results');
  const common = ['--timeout', String(SCENARIO_TIMEOUT_MS), '--output-dir', output];
  const child = box.node(
    ['--import', inProject('test-conformance/loopback.mjs'), join(SUITE, 'dist/index.js'), ...args, ...common],
    options,
  );
  child.stdout.resume();
  const status = await child.exited;
  return { status, log: child.log, checks: existsSync(output) ? readChecks(output) : new Map() };
}

function readChecks(output) {
  const files = readdirSync(output, { recursive: true }).filter((file) => basename(file) === 'checks.json');
  const withoutTime = (file) => dirname(file).replace(/-\d{4}-\d\d-\d\dT[\d-]+Z$/, '');
  return new Map(files.map((file) => [withoutTime(file), JSON.parse(readFileSync(join(output, file), 'utf8'))]));
}

/** What keeps a scenario from passing. A warning is a missed SHOULD, and counts too. */
export function failuresIn(checks = []) {
  const failures = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map((check) => `${check.status} ${check.id}: ${check.errorMessage ?? check.description}`);
  return failures.length > 0 || checks.some(({ status }) => status === 'SUCCESS') ? failures : ['No check ran.'];
}
