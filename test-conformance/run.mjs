// Runs the official conformance suite against the built toolpier: all runs, or those whose title starts with the arguments.
import { clientRun } from './as-client.mjs';
import { serverRun } from './as-server.mjs';
import { LEGACY, MODERN } from './suite.mjs';

const NO_KEYS = 'it expects the key that the server gave its input request, and a legacy server sends none';
const ONE_DECLARATION = "a legacy server learns a client's capabilities once, not with each request";
const BEYOND_A_LEGACY_UPSTREAM = {
  'input-required-result-basic-elicitation': NO_KEYS,
  'input-required-result-ignore-extra-params': NO_KEYS,
  'input-required-result-capability-check': ONE_DECLARATION,
  'server-stateless': ONE_DECLARATION,
};

const TASKS_NOT_PASSED = {
  'tasks-required-task-error': 'it expects an error for a client without tasks, and toolpier runs the task for it',
  'tasks-status-notifications': 'the suite skips it for every server',
};

const RUNS = {
  [`server ${LEGACY}`]: () => serverRun(LEGACY, LEGACY),
  [`server ${MODERN}`]: async () => ({ ...(await serverRun(MODERN, MODERN)), impossible: TASKS_NOT_PASSED }),
  [`crossed ${LEGACY} client, ${MODERN} upstream`]: () => serverRun(LEGACY, MODERN),
  [`crossed ${MODERN} client, ${LEGACY} upstream`]: async () => ({
    ...(await serverRun(MODERN, LEGACY)),
    impossible: BEYOND_A_LEGACY_UPSTREAM,
  }),
  [`client ${LEGACY}`]: () => clientRun(LEGACY),
  [`client ${MODERN}`]: () => clientRun(MODERN),
};

const start = process.argv.slice(2).join(' ');
const titles = Object.keys(RUNS).filter((title) => title.startsWith(start));
if (titles.length === 0) {
  console.error(`No run starts with "${start}". The runs are:\n${Object.keys(RUNS).join('\n')}`);
  process.exit(2);
}
for (const title of titles) report(title, await RUNS[title]());

function report(title, { outcomes, unscored = [], impossible = {}, log }) {
  const hasFailures = ({ failures }) => failures.length > 0;
  const failing = outcomes.filter(hasFailures);
  const failed = failing.filter(({ scenario }) => !impossible[scenario]);
  console.log(`${title}: ${outcomes.length - failing.length}/${outcomes.length}`);
  for (const { scenario } of failing)
    if (impossible[scenario]) console.log(`  Cannot pass ${scenario}: ${impossible[scenario]}`);
  for (const { scenario, failures } of failed) {
    console.log(`  FAILED ${scenario}\n${failures.join('\n').replace(/^/gm, '    ')}`);
  }
  const missed = unscored.filter(hasFailures).map(({ scenario }) => scenario);
  if (missed.length > 0) console.log(`  Not required, and not passed: ${missed.join(', ')}`);
  if (failed.length === 0) return;
  if (log) console.log(`  toolpier's log:\n${log.trimEnd().replace(/^/gm, '    ')}`);
  process.exitCode = 1;
}
