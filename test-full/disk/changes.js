// The writing tools that faults.test.js tries. Each row makes the call of process `who`, `a` or `b`, in the folder `at`.
// `far` is a folder on another disk.

const lines = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');
const tree = (word) => Array.from({ length: 12 }, (_, at) => [`tree/${at % 3}/${at}`, lines(word, 1500)]);

export const START = Object.fromEntries([['big', `a?\n${lines('old', 20_000)}b?\n`], ...tree('old')]);
export const OTHER_BRANCH = Object.fromEntries(tree('other and longer'));

const write = (path, who) => ({ path, content: lines(who, 30_000) });
const edit = (path, who) => ({ path, edits: [{ oldText: `${who}?`, newText: lines(who, 2000) }] });
const writeInTree = (at) => ['write_file', write(`${at}/tree/1/added`, 'b')];

export const FILE_CHANGES = [
  { name: 'write_file over a file', call: (who, at) => ['write_file', write(`${at}/big`, who)] },
  { name: 'write_file in new folders', call: (who, at) => ['write_file', write(`${at}/new/deep/${who}`, who)] },
  { name: 'filesystem:write_file', call: (who, at) => ['filesystem:write_file', write(`${at}/big`, who)] },
  { name: 'edit_file', call: (who, at) => ['edit_file', edit(`${at}/big`, who)] },
  {
    name: 'edit_file through hard links',
    prepare: 'ln big twin',
    // This write is made in place. What a kill leaves is a backup, which test/files/disk.test.js covers.
    faults: ['cancel', 'fill'],
    call: (who, at) => ['edit_file', edit(`${at}/${who === 'a' ? 'big' : 'twin'}`, who)],
  },
  {
    name: 'append_file',
    // A kill can leave the start of a long text.
    faults: ['cancel', 'fill'],
    call: (who, at) => ['append_file', write(`${at}/big`, who)],
  },
  { name: 'append_file to a new file', call: (who, at) => ['append_file', write(`${at}/new/${who}`, who)] },
  { name: 'create_directory', call: (who, at) => ['create_directory', { path: `${at}/new/deep/${who}` }] },
  {
    name: 'filesystem:create_directory',
    call: (who, at) => ['filesystem:create_directory', { path: `${at}/x/${who}` }],
  },
  {
    name: 'copy_file',
    call: (who, at) =>
      who === 'a' ? ['copy_file', { source: `${at}/tree`, destination: `${at}/new/copy` }] : writeInTree(at),
  },
  {
    name: 'move_file on one disk',
    call: (who, at) =>
      who === 'a' ? ['move_file', { source: `${at}/tree`, destination: `${at}/moved` }] : writeInTree(at),
  },
  {
    name: 'move_file to another disk',
    mayBeTwice: true,
    call: (who, at, far) =>
      who === 'a' ? ['move_file', { source: `${at}/tree`, destination: `${far}/moved` }] : writeInTree(at),
  },
  {
    name: 'delete_file',
    call: (who, at) => (who === 'a' ? ['delete_file', { path: `${at}/tree`, recursive: true }] : writeInTree(at)),
  },
  {
    name: 'filesystem:delete_file',
    call: (_, at) => ['filesystem:delete_file', { path: `${at}/tree`, recursive: true }],
  },
];

const DIRTY = 'git restore --source other tree';

/** The second process makes a branch meanwhile, which needs the same repository. */
const git = (tool, args, prepare) => ({
  name: `${tool} ${args.action ?? ''}`.trim(),
  isGit: true,
  prepare,
  call: (who, repo_path) =>
    who === 'a'
      ? [tool, { repo_path, ...args }]
      : ['git_create_branch', { repo_path, branch_name: 'b', base_branch: 'other' }],
});

const additionOf = (name) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,5000 @@\n${lines('+new', 5000)}`;

export const GIT_CHANGES = [
  git('git_add', { files: ['tree'] }, DIRTY),
  git('git_commit', { message: 'Change' }, `${DIRTY}; git add tree`),
  git('git_apply', { patch: ['one', 'two', 'three'].map(additionOf).join('') }),
  git('git_checkout', { branch_name: 'other' }),
  git('git_restore', { files: ['tree'] }, DIRTY),
  git('git_stash', { action: 'push' }, DIRTY),
  git('git_stash', { action: 'pop' }, `${DIRTY}; git stash -q`),
  git('git_merge', { source_branch: 'other' }),
  git('git_cherry_pick', { revision: 'other' }),
  git('git_revert', { revision: 'HEAD' }, 'git merge -q other'),
  git('git_rebase', { upstream: 'other' }, 'echo own > own; git add own; git commit -qm Own'),
];
