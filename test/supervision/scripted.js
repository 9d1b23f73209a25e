import { inProject } from '../support/box.js';

/** An entry for `scripted-lists.mjs`. `behave` sets what its next start does, and `log` has its starts and calls. */
export function scriptedServer(box, keys = {}, name = 'script') {
  const behave = (script) => box.write(`../${name}.json`, script);
  box.write(`../${name}.json.log`, '');
  const env = { SCRIPT: behave({}), ...keys.env };
  return {
    entry: { command: process.execPath, args: [inProject('test/fixtures/scripted-lists.mjs')], ...keys, env },
    behave,
    log: () => box.read(`../${name}.json.log`).split('\n').slice(0, -1),
  };
}
