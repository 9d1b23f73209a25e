import * as z from 'zod';
import { defineGitTool, revision, text } from '../define-git-tool.js';
import { ifInterrupted } from '../interruption.js';

export const tag = defineGitTool({
  name: 'git_tag',
  description: 'Create a tag, annotated if it has a message, or delete one.',
  effect: 'destructive',
  scope: 'history',
  input: {
    tag_name: revision,
    revision: revision.default('HEAD'),
    message: text.optional(),
    action: z.enum(['create', 'delete']).default('create'),
  },
  async run({ tag_name, revision, message, action }, repository, { signal }) {
    const change = (args: string[]) =>
      ifInterrupted(signal, 'It may have been done: git_tag_list shows that.', () =>
        repository.git(['tag', ...args], { input: message }),
      );
    if (action === 'delete') return change(['--delete', '--end-of-options', tag_name]);
    const commit = await repository.requireCommit(revision);
    const id = await repository.shortId(commit);
    await change([...(message ? ['--file=-', '--cleanup=whitespace'] : []), '--end-of-options', tag_name, commit]);
    return `Created tag '${tag_name}' at ${id}`;
  },
});

export const tagList = defineGitTool({
  name: 'git_tag_list',
  description: 'List tags with their subjects, newest first.',
  effect: 'read',
  scope: 'history',
  input: { pattern: revision.optional().describe('Such as v1.*') },
  async run({ pattern }, repository) {
    const options = ['--list', '--sort=-creatordate', '--format=%(refname:lstrip=2) %(subject)'];
    const output = await repository.capture(['tag', ...options, '--end-of-options', pattern ?? '*']);
    return output.isEmpty ? 'No tags' : output.withHeading('');
  },
});
