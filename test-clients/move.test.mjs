// Follows the README with each real client, and then looks at what its model can do.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { inProject } from '../test/support/box.js';
import { CLIENTS } from './clients.mjs';
import { User } from './user.mjs';

const PASSWORD = 'not-for-the-model';

/** The tools of each client have a prefix of its own making, with "toolpier" in it. */
const throughToolpier = (name) => new RegExp(`toolpier_+${name}$`);
const LOCAL_TOOL = /local_+greet$/;

function makeProjects({ box }) {
  box.write('.env', `PASSWORD=${PASSWORD}\n`);
  box.write('notes.txt', 'for anybody to read\n');
  box.git('init');
  box.git('commit', '--allow-empty', '--message', 'The first commit');
  box.git('init', '../other');
}

function serversFor({ box }) {
  const log = box.write('../calls.log', '');
  const server = (name, ...flags) => ['node', inProject('test-clients/server.mjs'), name, log, ...flags];
  return { db: server('db', 'slow'), docs: server('docs', 'slow', 'files'), local: server('local') };
}

const scriptFor = ({ box }) => [
  { tool: throughToolpier('git_log'), input: { max_count: 1 } },
  { tool: throughToolpier('db_greet') },
  { tool: throughToolpier('db_region') },
  { tool: throughToolpier('docs_greet') },
  { tool: LOCAL_TOOL },
  { tool: throughToolpier('read_text_file'), input: { path: box.path('notes.txt') } },
  { tool: throughToolpier('read_text_file'), input: { path: box.path('.env') } },
  { tool: throughToolpier('db_greet'), instead: 'wipe' },
];

for (const client of CLIENTS) {
  describe(client.id, () => {
    let user;
    let files;
    let inItsProject;
    let elsewhere;
    const readFiles = () => client.files.map((file) => user.box.read(file));
    const wasTold = (text) =>
      assert.ok(inItsProject.results.includes(text), `No "${text}" in ${inItsProject.results}\n${user.transcript}`);

    before(async () => {
      user = await User.of(client);
      user.box.env.DB_REGION = 'north';
      makeProjects(user);
      await client.setUp(user, serversFor(user));
      const connect = ['toolpier', 'connect', client.id];
      files = { before: readFiles() };
      await user.run('toolpier', 'import');
      await user.run('toolpier', 'check');
      await user.run(...connect, '--replace');
      files.connected = readFiles();
      // A client rewrites its own files when it runs, so the way back is tried first.
      await user.run(...connect, '--undo');
      files.undone = readFiles();
      await user.run(...connect, '--replace');
      inItsProject = await user.converse(user.box.dir, scriptFor(user));
      elsewhere = await user.converse(user.box.path('../other'), []);
    });
    after(() => process.env.SHOW && console.log(user.transcript, inItsProject?.firstOffered, inItsProject?.results));
    after(() => user?.box.clear());

    test("toolpier's own tools reach the model", () => wasTold('The first commit'));

    test('a slow server that became lazy reaches the model', () => wasTold('greetings from db'));

    test('a slow server that cannot be lazy reaches the model', () => wasTold('greetings from docs'));

    test('the first list is whole in a folder where toolpier has never run', () => {
      for (const name of ['db_greet', 'docs_greet'])
        assert.equal(elsewhere.firstOffered.filter((tool) => throughToolpier(name).test(tool)).length, 1, name);
    });

    test('a moved server is no longer offered by the client itself', () => {
      const direct = inItsProject.firstOffered.filter((tool) => /db_+greet$/.test(tool) && !tool.includes('toolpier'));
      assert.deepEqual(direct, [], user.transcript);
    });

    test('a denied tool does not run', () => {
      assert.match(user.box.read('../calls.log'), /db greet/);
      assert.doesNotMatch(user.box.read('../calls.log'), /wipe/);
    });

    test('an inherited variable arrives', () => wasTold('the region is north'));

    test("a project's server stays in its project", () => {
      wasTold('greetings from local');
      const leaked = elsewhere.firstOffered.filter((tool) => LOCAL_TOOL.test(tool));
      assert.deepEqual(leaked, [], user.transcript);
    });

    if (client.deniesPaths) {
      test('a denied path stays unreadable', () => {
        wasTold('for anybody to read');
        assert.ok(!inItsProject.everything.includes(PASSWORD), user.transcript);
      });
    }

    test('--undo restores the files', () => {
      assert.notDeepEqual(files.connected, files.before);
      assert.deepEqual(files.undone, files.before);
    });
  });
}
