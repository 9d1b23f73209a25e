import * as z from 'zod';
import { readTags, tagData } from '../data/refs.js';
import { defineGitTool, revision, text } from '../define-git-tool.js';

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
  async run({ tag_name, revision, message, action }, repository) {
    if (action === 'delete') return repository.writeOrThrow(['tag', '--delete', '--end-of-options', tag_name]);
    const commit = await repository.requireCommit(revision);
    const annotation = message ? ['--file=-', '--cleanup=whitespace'] : [];
    await repository.writeOrThrow(['tag', ...annotation, '--end-of-options', tag_name, commit], { input: message });
    return `Created tag '${tag_name}' at ${await repository.shortId(commit)}`;
  },
});

export const tagList = defineGitTool({
  name: 'git_tag_list',
  description: 'List tags with their subjects, newest first.',
  effect: 'read',
  scope: 'history',
  input: { pattern: revision.optional().describe('Such as v1.*') },
  dataSchema: tagData.schema,
  async run({ pattern }, repository, { wantsData }) {
    const options = ['--list', '--sort=-creatordate', '--end-of-options', pattern ?? '*'];
    if (wantsData) return tagData.output(await readTags(repository, options));
    const output = await repository.capture(['tag', '--format=%(refname:lstrip=2) %(subject)', ...options]);
    return output.isEmpty ? 'No tags' : output.withHeading('');
  },
});
