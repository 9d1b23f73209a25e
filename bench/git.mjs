import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { BIN } from '../test/support/box.js';
import { atMost, medians, start } from './measure.mjs';

const COMMANDS = { git_status: ['status'], git_diff_unstaged: ['diff'], git_log: ['log', '-10'] };

export async function* git(box) {
  box.git('init', '-q');
  for (let at = 0; at < 500; at++) {
    box.write(`src/${at % 20}/file${at}.ts`, `export const value = ${at};\n`);
    if (at % 25 < 24) continue;
    box.git('add', '.');
    box.git('commit', '-qm', `Commit ${at}`);
  }
  box.write('src/0/file0.ts', 'changed\n');
  const { call } = await start(box, [BIN, 'git', '-r', box.dir]);
  for (const [tool, args] of Object.entries(COMMANDS)) {
    const [ours, bare] = await medians(200, [
      () => call(tool),
      () => promisify(execFile)('git', args, { cwd: box.dir, env: box.env }),
    ]);
    const row = atMost(`${tool}, against git run from Node.js`, 1.5, [ours, bare]);
    yield { ...row, target: `${row.target}, or 3 ms more`, met: row.met || ours - bare <= 3 };
  }
  const namesOf = (count) => Array.from({ length: count }, (_, at) => `many${count}/${at % 50}/file${at}.ts`);
  const repositories = [10_000, 1000].map((count) => {
    const repo_path = `repository${count}`;
    box.git('init', '-q', repo_path);
    for (const name of namesOf(count)) box.write(`${repo_path}/${name}`, name);
    return { repo_path, files: namesOf(count) };
  });
  const addAfresh = (args) => () => {
    rmSync(box.path(`${args.repo_path}/.git/index`), { force: true });
    return call('git_add', args);
  };
  yield atMost('git_add of 10,000 files, against 1,000', 12, await medians(5, repositories.map(addAfresh)));
}
