// The machine of someone who reads the manual: a home with a repository in ~/app, and stand-ins for all that is remote.
import { chmodSync, mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { BIN, inProject } from '../support/box.js';

const node = (script) => `exec '${process.execPath}' "${script}" "$@"`;

function installPrograms(box) {
  const programs = {
    toolpier: node(BIN),
    // `npx -y PACKAGE` runs the copy that the tests have.
    npx: `package=$2; shift 2; ${node(`${inProject('node_modules')}/$package/dist/index.js`)}`,
    curl: node(inProject('test/docs/curl.mjs')),
    // git's last argument to ssh is the command for the other host.
    ssh: `for last; do :; done; cd '${box.base}' && exec sh -c "$last"`,
  };
  for (const [name, script] of Object.entries(programs)) {
    chmodSync(box.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  }
  box.env.PATH = [join(box.base, 'bin'), dirname(process.execPath), box.env.PATH].join(delimiter);
}

/** Three commits, of which the last is not pushed yet. */
function makeRepository(box) {
  const commit = (name, text) => {
    box.write(name, text);
    box.git('add', name);
    box.git('commit', '-m', `Add ${name}`);
  };
  box.git('init', '--bare', join(box.base, 'app.git'));
  box.git('init');
  box.git('remote', 'add', 'origin', 'git@forge.example:app.git');
  commit('README.md', '# App\n');
  commit('.gitignore', 'node_modules\n');
  box.git('push', '-u', 'origin', 'main');
  commit('src/index.js', 'export {};\n');
}

export function setUpReader(box) {
  installPrograms(box);
  box.dir = join(box.home, 'app');
  mkdirSync(box.dir);
  makeRepository(box);
}
