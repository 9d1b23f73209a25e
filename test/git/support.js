import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test as baseTest } from 'vitest';
import { overStdio } from '../support/clients.js';
import { Scratch } from '../support/scratch.js';

const { TESTED_GIT, TESTED_REF_FORMAT } = process.env;
// Every Scratch takes its PATH from this process, and hands it to toolpier and to the tests' own git.
if (TESTED_GIT) {
  if (!existsSync(join(TESTED_GIT, 'git'))) throw new Error(`TESTED_GIT is ${TESTED_GIT}, which holds no git.`);
  process.env.PATH = TESTED_GIT + delimiter + process.env.PATH;
}

const [major, minor] = execFileSync('git', ['--version'], { encoding: 'utf8' }).match(/\d+/g).map(Number);
export const isGitAtLeast = (wantedMajor, wantedMinor) =>
  major > wantedMajor || (major === wantedMajor && minor >= wantedMinor);

/** The tests of a file share one running toolpier, `git`. Its root, `box`, is emptied after each test. */
export const test = baseTest.extend({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const box = new Scratch();
      if (TESTED_REF_FORMAT) box.env.GIT_DEFAULT_REF_FORMAT = TESTED_REF_FORMAT;
      await use({ box, git: await serveGit(box) });
      await box.clear();
    },
    { scope: 'file' },
  ],
  git: ({ shared }, use) => use(shared.git),
  box: async ({ shared }, use) => {
    const { box } = shared;
    const env = { ...box.env };
    const userConfig = box.read('../home/.gitconfig');
    await use(box);
    // The running toolpier writes its audit log under .local, even after a call has returned.
    const kept = [box.dir, box.home, join(box.home, '.local'), join(box.home, '.gitconfig')];
    for (const folder of [box.base, box.dir, box.home]) {
      const paths = readdirSync(folder).map((name) => join(folder, name));
      for (const path of paths) if (!kept.includes(path)) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    }
    box.env = env;
    box.write('../home/.gitconfig', userConfig);
  },
});

/** Makes a repository in `folder` with one commit, of a.txt and sub/b.txt. */
export function makeRepository(box, folder = '.', ...initOptions) {
  box.write(`${folder}/a.txt`, 'one\n');
  box.write(`${folder}/sub/b.txt`, 'two\n');
  box.git('init', '-q', ...initOptions, folder);
  commitAll(box, 'first', folder);
}

export function commitAll(box, message, folder = '.') {
  box.git('-C', folder, 'add', '.');
  box.git('-C', folder, 'commit', '-q', '--allow-empty', '-m', message);
}

export function addSubmodule(box, source, path, folder = '.') {
  box.git('-C', folder, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', box.path(source), path);
  commitAll(box, 'submodule', folder);
}

export const serveGit = (box, flags = [], options = {}) => overStdio(box, ['git', '-r', box.dir, ...flags], options);

/** Writes a program that notes that it ran, then runs `body`. Git needs `sh` for its own hooks too. */
export function program(box, name, body = '') {
  const marker = box.path(`../ran-${name.replace(/\W/g, '-')}`);
  const path = box.write(name, `#!/bin/sh\n: >'${marker}'\n${body}\n`);
  chmodSync(path, 0o755);
  return { path, ran: () => existsSync(marker) };
}
