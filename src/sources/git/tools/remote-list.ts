import { isAbsolute } from 'node:path';
import { ToolError } from '../../../core/errors.js';
import { effectiveUrl } from '../cloning.js';
import { readRemotes, remoteData } from '../data/places.js';
import { defineGitTool, revision } from '../define-git-tool.js';
import { withoutPasswords } from '../process/run-git.js';
import { isPath, openLocalRemote, protocolOf, type RemoteEnd, remoteNames } from '../remote-end.js';
import { joinLines, listNames } from '../wording.js';

export const remote = defineGitTool({
  name: 'git_remote',
  description: 'List the remotes and their URLs.',
  effect: 'read',
  scope: 'history',
  input: {},
  dataSchema: remoteData.schema,
  async run(_, repository, { wantsData }) {
    if (wantsData) return remoteData.output(await readRemotes(repository));
    return withoutPasswords(await repository.git(['remote', '--verbose'])) || 'No remotes configured';
  },
});

export const remoteAdd = defineGitTool({
  name: 'git_remote_add',
  description: 'Add a remote: an https or ssh URL, or a path inside the roots.',
  effect: 'write',
  yieldsName: true,
  scope: 'history',
  needsWholeRepository: true,
  input: { name: revision, url: revision },
  async run({ name, url }, repository, context) {
    const { roots, folder, top } = repository;
    if ((await remoteNames(repository)).includes(name))
      throw new ToolError(`The remote '${name}' exists already. Choose another name, or remove it first.`);
    if (/\p{Cc}/u.test(url))
      throw new ToolError('The url has a line break or control character. Remove it.', 'invalid');
    // Git reads a relative path from the top folder of whichever worktree uses it.
    const address =
      isPath(url) && !isAbsolute(url) ? await roots.confine(url.replace(/\/\.git\/?$/, ''), 'read', folder) : url;
    const effective = await effectiveUrl(address, context.signal);
    const open: RemoteEnd['open'] = (path, access) => repository.openOther(path, access, 'history');
    if (protocolOf(effective) === 'file')
      await openLocalRemote(effective, { direction: 'fetch', base: top, open }, context);
    const result = await repository.write(['remote', 'add', '--', name, address]);
    if (!result.ok) {
      // Git writes the address and the branches to fetch in two steps.
      await repository.attempt(['config', '--remove-section', `remote.${name}`]);
      throw repository.failure(result);
    }
    return `Added the remote '${name}' at ${withoutPasswords(address)}. Get its branches with git_fetch`;
  },
});

export const remoteRemove = defineGitTool({
  name: 'git_remote_remove',
  description: 'Remove a remote and its remote-tracking branches.',
  effect: 'destructive',
  yieldsName: true,
  scope: 'history',
  needsWholeRepository: true,
  input: { name: revision },
  async run({ name }, repository) {
    const names = await remoteNames(repository);
    if (!names.includes(name))
      throw new ToolError(
        `'${withoutPasswords(name)}' is not a remote. The remotes are: ${listNames(names) || 'none'}.`,
        'invalid',
      );
    const url = await repository.git(['remote', 'get-url', '--', name]);
    const others = [`--exclude=refs/remotes/${name}/*`, '--all'];
    const onlyThere = await repository.tryGit([
      'rev-list',
      '--max-count=10',
      '--abbrev-commit',
      `--remotes=${name}`,
      '--not',
      ...others,
    ]);
    const result = await repository.write(['remote', 'remove', '--', name]);
    if (!result.ok)
      throw repository.failure(
        result,
        'Its remote-tracking branches and upstream settings may be gone in part. Call again.',
      );
    return joinLines(
      `Removed the remote '${name}', which was at ${withoutPasswords(url)}`,
      onlyThere && `Only its branches held some commits, such as ${onlyThere.replaceAll('\n', ', ')}.`,
    );
  },
});
