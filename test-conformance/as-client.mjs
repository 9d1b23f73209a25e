// The suite as an upstream of toolpier, which client-driver.mjs sets to work.
import { inProject, Scratch } from '../test/support/box.js';
import { failuresIn, required, runSuite, TESTED_NODE } from './suite.mjs';

// The suite would start all scenarios at once, which two cores cannot serve in time.
const AT_ONCE = 2;
// These measure a delay, so nothing runs beside them.
const TIMED = ['sse-retry'];

export async function clientRun(revision) {
  const scenarios = required(revision, 'client');
  const failures = new Map();
  const work = async (queue) => {
    for (const scenario of queue) failures.set(scenario, await runScenario(scenario, revision));
  };
  const untimed = scenarios.filter((scenario) => !TIMED.includes(scenario)).values();
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(untimed)));
  await work(scenarios.filter((scenario) => TIMED.includes(scenario)));
  return { outcomes: scenarios.map((scenario) => ({ scenario, failures: failures.get(scenario) })) };
}

async function runScenario(scenario, revision) {
  const box = new Scratch();
  try {
    // The suite passes its command to a shell, so the paths go in variables.
    const env = { TESTED_NODE, DRIVER: inProject('test-conformance/client-driver.mjs') };
    const command = 'exec "$TESTED_NODE" "$DRIVER"';
    const args = ['client', '--command', command, '--scenario', scenario, '--spec-version', revision];
    const { status, log, checks } = await runSuite(box, args, { env });
    const failures = failuresIn(checks.get(scenario));
    return status === 0 ? failures : [...failures, log.split('\nChecks:')[0]];
  } finally {
    await box.clear();
  }
}
