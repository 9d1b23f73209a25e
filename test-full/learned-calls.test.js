// Everyday calls of real programs, through the tools that `learn` writes. It needs man with git's manual pages, curl,
// tar and find, and gh and kubectl on PATH or in the folder TESTED_PROGRAMS. Every server is a mock on this machine.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { delimiter } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { overStdio, textOf } from '../test/support/clients.js';
import { test } from '../test/support/scratch.js';

const REJECTED = /unknown (shorthand )?(flag|option|predicate|cli config)|unrecognized|is unknown|invalid config/i;

/**
 * Learns `program`, and makes each call of `[tool, arguments, expected]`. What is expected must show in the output or in
 * the `requests` of that call. Last comes a control: the first call again, with an option that the program does not take.
 */
async function expectCalls(box, { program, only, env = {}, requests = [], wrong = '--no-such-option' }, calls) {
  box.env.PATH = [process.env.PATH, process.env.TESTED_PROGRAMS].filter(Boolean).join(delimiter);
  const learned = await box.run(['learn', program, ...(only ? ['--only', only] : [])]);
  expect(learned.status, learned.stderr).toBe(0);
  const file = JSON.parse(learned.stdout);
  const [firstName, firstArguments] = calls[0];
  const first = file.tools.find(({ name }) => name === firstName);
  const parameters = [{ name: 'wrong', type: 'boolean', flag: wrong }, ...first.parameters];
  const tools = box.write('../tools.json', {
    ...file,
    tools: [...file.tools, { ...first, name: 'control', parameters }],
  });
  const commands = { [program]: { command: program, tools, env, prefix: '' } };
  const client = await overStdio(box, box.config({ roots: [box.dir], git: false, commands }));
  async function call(name, args) {
    requests.length = 0;
    const result = await client.callTool({ name, arguments: args });
    return { isError: Boolean(result.isError), seen: [textOf(result), ...requests].join('\n') };
  }

  for (const [name, args, expected, { fails = false } = {}] of calls) {
    const { isError, seen } = await call(name, args);
    const label = `${name} ${JSON.stringify(args)} gave: ${seen}`;
    expect.soft(isError, label).toBe(fails);
    expect.soft(seen, label).not.toMatch(REJECTED);
    if (expected) expect.soft(seen, label).toMatch(expected);
  }
  expect((await call('control', { ...firstArguments, wrong: true })).seen).toMatch(REJECTED);
  return client;
}

/** A handler that notes each request, and answers with the JSON that `replyTo` gives. */
const noting = (requests, replyTo) => (request, response, body) => {
  requests.push(`${request.method} ${decodeURIComponent(request.url)} ${body} ${request.rawHeaders.join(' ')}`);
  const reply = replyTo(request.url.replace(/\?.*/, ''), body);
  response.writeHead(reply ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(reply ?? {}));
};

test('git', async ({ box }) => {
  box.write('../home/.gitconfig', `${box.read('../home/.gitconfig')}[help]\nformat = web\n`);
  box.git('init');
  box.write('a.txt', 'one\n');
  box.write('sub/-b.txt', 'two\n');
  await expectCalls(box, { program: 'git', only: 'status,add,commit,log,diff,checkout,show,branch,stash,config,rm' }, [
    ['git_status', { short: true, untracked_files: 'all' }, '?? sub/-b.txt'],
    ['git_add', { pathspec: ['a.txt'] }],
    ['git_commit', { message: ['First', 'Its body'] }, 'First'],
    ['git_add', { global_C: 'sub', pathspec: ['-b.txt'] }],
    ['git_diff', { cached: true, stat: true }, /sub\/-b.txt \| 1 \+/],
    ['git_diff', { staged: true, name_only: true, path: ['sub'] }, /^sub\/-b.txt\n$/],
    ['git_commit', { global_c: 'user.name=Other', message: 'Second' }, 'Second'],
    ['git_log', { max_count: 1, oneline: true }, /^\w+ Second\n$/],
    ['git_log', { committer: 'Tester', format: '%s: %b', since: '1 day ago' }, /^First: Its body\s*$/],
    ['git_log', { grep: ['First', 'Second'], pretty: 'format:%s', path: ['a.txt'] }, /^First$/],
    ['git_show', { color: 'always', object: ['HEAD'] }, 'two'],
    ['git_rm', { pathspec: ['a.txt'] }, 'a.txt'],
    ['git_checkout', { branch: 'HEAD', file: ['a.txt'] }],
    ['git_checkout', { b: 'topic' }, 'topic'],
    ['git_diff', { commit: ['HEAD~', 'HEAD'], name_status: true }, 'A\tsub/-b.txt'],
    ['git_branch', { delete: true, branch_name: 'main' }, 'Deleted branch main'],
    ['git_stash_push', { include_untracked: true, message: 'Later' }, 'No local changes'],
    ['git_config', { get: true, args: ['user.name'] }, 'Tester'],
    ['git_log', { revision_range: '--output=stolen' }, 'must not start with "-"', { fails: true }],
  ]);
  expect(box.read('a.txt')).toBe('one\n');
});

test('npm', async ({ box }) => {
  const requests = [];
  const manifest = { name: 'far', version: '2.0.0' };
  const packument = { name: 'far', 'dist-tags': { latest: '2.0.0' }, versions: { '2.0.0': manifest } };
  const registry = await box.mockServer(noting(requests, () => packument));
  box.write('../home/.npmrc', `registry=${registry}\nupdate-notifier=false\naudit=false\nfund=false\n`);
  box.write('show.js', '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))');
  box.write('package.json', { name: 'a', version: '1.0.0', scripts: { test: 'node show.js', lint: 'node show.js' } });
  box.write('dep/package.json', { name: 'dep', version: '1.0.0', bin: 'show.js', scripts: { where: 'echo in dep' } });
  box.write('dep/show.js', box.read('show.js'));
  const only = 'test,run,exec,install,ci,ls,view,version,pkg,pack,uninstall';
  await expectCalls(box, { program: 'npm', only, requests, wrong: '--access=nobody' }, [
    ['npm_test', { args: ['--bail', '--watch=false'] }, '["--bail","--watch=false"]'],
    ['npm_run', { silent: true, command: 'lint', args: ['--fix'] }, /^\["--fix"\]\n$/],
    ['npm_run', {}, 'lint'],
    ['npm_run', { prefix: 'dep', command: 'where' }, 'in dep'],
    ['npm_install', { save_dev: true, legacy_peer_deps: true, package_spec: ['./dep'] }, 'added 1 package'],
    ['npm_pkg_get', { key: ['devDependencies'] }, 'file:dep'],
    ['npm_exec', { offline: true, pkg: 'dep', args: ['--version'] }, '["--version"]'],
    ['npm_ls', { depth: 0, json: true }, '"dep": {'],
    ['npm_ci', { omit: ['dev', 'peer'], ignore_scripts: true }, 'up to date'],
    ['npm_view', { package_spec: 'far', field: ['version'] }, /^2\.0\.0\n.*GET \/far/s],
    ['npm_version', { no_git_tag_version: true, newversion: 'minor' }, 'v1.1.0'],
    ['npm_pack', { dry_run: true }, 'a-1.1.0.tgz'],
    ['npm_uninstall', { pkg: ['dep'] }],
    ['npm_run', { command: '--script-shell=sh' }, 'must not start with "-"', { fails: true }],
  ]);
});

test('gh', async ({ box }) => {
  const requests = [];
  const none = { totalCount: 0, issueCount: 0, nodes: [], pageInfo: {} };
  const pullRequest = { id: 'P', number: 7, title: 'Seven', state: 'OPEN' };
  const repository = { hasIssuesEnabled: true, name: 'b', pullRequest, pullRequests: none, issues: none };
  const replyTo = (path, body) => {
    if (body.includes('__type')) return { data: {} };
    if (body.includes('addComment')) return { data: { addComment: { commentEdge: { node: { url: 'posted' } } } } };
    return path === '/graphql' ? { data: { repository, search: none } } : { login: 'me', items: [], workflows: [] };
  };
  // With this setting gh sends every request to the socket, whatever host it is for.
  const socket = box.path('../gh.sock');
  const handle = noting(requests, replyTo);
  const server = createServer(async (request, response) => handle(request, response, await text(request)));
  server.listen(socket);
  await once(server, 'listening');
  box.afterwards(() => server.close());
  box.write('../home/.config/gh/config.yml', `version: "1"\nhttp_unix_socket: ${socket}\ntelemetry: disabled\n`);
  const env = { GH_TOKEN: 'made-up', GH_NO_UPDATE_NOTIFIER: '1', DO_NOT_TRACK: '1' };
  const only = 'api,pr list,pr view,pr diff,pr comment,issue list,repo view,run list,workflow list,search repos';
  const repo = 'a/b';
  await expectCalls(box, { program: 'gh', only, env, requests }, [
    ['gh_api', { endpoint: 'user', jq: '.login' }, /^me\n/],
    ['gh_api', { endpoint: 'x', method: 'PUT', field: ['a=1', 'b=2'] }, 'PUT /x {"a":1,"b":2}'],
    ['gh_api', { endpoint: 'x', header: ['A: 1', 'B: 2'], raw_field: 'c=3' }, /\{"c":"3"\}.* A 1 .*B 2/],
    ['gh_pr_list', { repo, state: 'merged', limit: 5, json: 'number' }, /"limit":5,"owner":"a".*MERGED/],
    ['gh_pr_list', { repo, label: ['bug', 'ui'], author: 'me', json: 'number' }, /label:bug label:ui/],
    ['gh_pr_view', { repo, number: '7', json: 'title' }, '"title":"Seven"'],
    ['gh_pr_diff', { repo, number: '7', color: 'never' }, 'GET /repos/a/b/pulls/7'],
    ['gh_pr_comment', { repo, number: '7', body: '- a list' }, '"body":"- a list"'],
    ['gh_issue_list', { repo, state: 'closed', json: 'number' }, 'CLOSED'],
    ['gh_repo_view', { repository: repo, json: 'name' }, '"name":"b"'],
    ['gh_run_list', { repo, branch: 'main', status: 'failure', json: 'status' }, /branch=main.*status=failure/],
    ['gh_workflow_list', { repo, all: true, json: 'id' }, 'GET /repos/a/b/actions/workflows'],
    ['gh_search_repos', { query: 'mcp', owner: ['a', 'b'], json: 'name' }, /q=mcp.*user:a.*user:b/],
  ]);
});

test('kubectl', async ({ box }) => {
  const requests = [];
  const [metadata, spec] = [{ name: 'one', namespace: 'web' }, { containers: [{ name: 'app' }] }];
  const pod = { kind: 'Pod', apiVersion: 'v1', metadata, spec, status: { phase: 'Running' } };
  const replies = {
    '/api': { versions: ['v1'] },
    '/apis': { groups: [] },
    '/api/v1': {
      groupVersion: 'v1',
      resources: [{ name: 'pods', singularName: 'pod', namespaced: true, kind: 'Pod' }],
    },
  };
  const replyTo = (path) => {
    if (path.endsWith('/pods')) return { kind: 'PodList', apiVersion: 'v1', items: [pod] };
    return /\/pods\/\w+(\/log)?$/.test(path) ? pod : replies[path];
  };
  const server = await box.mockServer(noting(requests, replyTo));
  box.write('../home/.kube/config', {
    clusters: [{ name: 'mock', cluster: { server } }],
    contexts: ['default', 'other'].map((name) => ({ name, context: { cluster: 'mock', namespace: name } })),
    'current-context': 'default',
  });
  box.write('pod.json', pod);
  const only = 'get,describe,logs,exec,delete,label,run,apply,create configmap,config use-context';
  const local = { dry_run: 'client', output: 'jsonpath={.data}{.spec}' };
  await expectCalls(box, { program: 'kubectl', only, requests }, [
    ['kubectl_get', { namespace: 'web', type: 'pods' }, 'GET /api/v1/namespaces/web/pods'],
    ['kubectl_get', { all_namespaces: true, selector: 'a=b', type: 'pods' }, 'GET /api/v1/pods?labelSelector=a=b'],
    ['kubectl_get', { context: 'other', output: 'yaml', type: 'pod', name: 'one' }, /kind: Pod.*\/other\/pods\/one/s],
    ['kubectl_describe', { show_events_false: true, type: 'pod', name_prefix: 'one' }, /Name: +one/],
    ['kubectl_logs', { tail: 20, container: 'app', pod: 'one' }, 'log?container=app&tailLines=20'],
    // The mock cannot open a terminal, but sees what was to be run.
    ['kubectl_exec', { pod: 'one', command: 'ls', args: ['-l'] }, 'command=ls&command=-l', { fails: true }],
    ['kubectl_delete', { wait_false: true, type: 'pod', name: 'one', args: ['two'] }, /DELETE \S+one.*DELETE \S+two/s],
    ['kubectl_label', { overwrite: true, type: 'pod', name: 'one', key_1: ['a=b'] }, '{"labels":{"a":"b"}}'],
    ['kubectl_run', { ...local, image: 'x', env: ['A=1', 'B=2'], name: 'two', args: ['-v'] }, /"-v".*"A".*"B"/],
    ['kubectl_apply', { dry_run: 'client', validate: 'false', filename: 'pod.json' }, 'pod/one configured'],
    ['kubectl_create_configmap', { ...local, from_literal: ['a=1', 'b=2'], name: 'c' }, '{"a":"1","b":"2"}'],
    ['kubectl_config_use_context', { context_name: 'other' }, 'Switched to context "other"'],
  ]);
});

test('curl', async ({ box }) => {
  const requests = [];
  const url_argument = await box.mockServer(noting(requests, (path) => (path === '/' ? { ok: 1 } : undefined)));
  box.write('up.txt', 'uploaded');
  const curl = (args, ...rest) => ['curl', { silent: true, url_argument, ...args }, ...rest];
  await expectCalls(box, { program: 'curl', requests }, [
    curl({ location: true, show_error: true }, '{"ok":1}'),
    curl({ header: ['A: 1', 'B: 2'] }, 'A 1 B 2'),
    curl({ request: 'PUT', data: ['a=1', 'b=2'] }, 'PUT / a=1&b=2'),
    curl({ json: '{"a":1}' }, /POST \/ \{"a":1\}.*application\/json/),
    curl({ get: true, data_urlencode: 'q=a&b' }, 'GET /?q=a&b'),
    curl({ head: true }, 'HTTP/1.1 200'),
    curl({ user: 'a:b' }, 'Basic YTpi'),
    curl({ form: ['a=1', 'file=@up.txt'] }, /name="a".*uploaded/s),
    curl({ output: 'got.json', write_out: '%{http_code}', max_time: 20, retry: 2 }, /^200/),
    curl({ cookie: 'a=1', user_agent: 'learned', compressed: true }, /learned.*Cookie a=1/),
    curl({ fail: true, url_argument: `${url_argument}/gone` }, 'exit code 22', { fails: true }),
  ]);
});

test('find, whose tests follow its paths', async ({ box }) => {
  for (const name of ['src/a.js', 'src/deep/b.js', 'src/C.txt']) box.write(name, 'text');
  const find = (args, expected) => ['find', { path_argument: ['src'], ...args }, expected];
  await expectCalls(box, { program: 'find' }, [
    find({ maxdepth: '1', name: '*.js' }, /^src\/a.js\n$/),
    find({ L: true, type: 'd', mindepth: '1' }, /^src\/deep\n$/),
    find({ iname: 'c.*', mtime: '-1', size: '-2k', printf: '%f' }, /^C.txt$/),
  ]);
});
