// toolpier's git and file tools, by what a client's own rules call the same action.

import { matches, remainders } from './wildcards.js';

/** The shell commands that do what each tool does. */
const COMMANDS: Record<string, string[]> = {
  git_status: ['git status'],
  git_diff_unstaged: ['git diff'],
  git_diff_staged: ['git diff'],
  git_diff: ['git diff'],
  git_log: ['git log'],
  git_show: ['git show'],
  git_blame: ['git blame'],
  git_reflog: ['git reflog'],
  git_branch: ['git branch'],
  git_stash_list: ['git stash list'],
  git_tag_list: ['git tag'],
  git_worktree_list: ['git worktree list'],
  git_remote: ['git remote'],
  git_add: ['git add'],
  git_commit: ['git commit'],
  git_create_branch: ['git branch'],
  git_rename_branch: ['git branch'],
  git_delete_branch: ['git branch'],
  git_tag: ['git tag'],
  git_init: ['git init'],
  git_remote_add: ['git remote add'],
  git_remote_remove: ['git remote remove', 'git remote rm'],
  git_fetch: ['git fetch'],
  git_push: ['git push'],
  git_reset: ['git reset'],
  git_restore: ['git restore', 'git checkout'],
  git_apply: ['git apply'],
  git_checkout: ['git checkout', 'git switch'],
  git_merge: ['git merge'],
  git_rebase: ['git rebase'],
  git_cherry_pick: ['git cherry-pick'],
  git_revert: ['git revert'],
  git_stash: ['git stash'],
  git_worktree: ['git worktree'],
  git_clone: ['git clone'],
  git_pull: ['git pull'],
  git_submodule_update: ['git submodule update'],
  create_directory: ['mkdir'],
  move_file: ['mv'],
  copy_file: ['cp'],
  delete_file: ['rm'],
};

const words = (text: string): string[] => text.trim().split(/\s+/);

const GIT_READS = words(`git_status git_diff_unstaged git_diff_staged git_diff git_log git_show git_blame git_reflog
  git_branch git_stash_list git_tag_list git_worktree_list git_remote`);
const FILE_READS = words(`read_text_file read_media_file read_multiple_files list_directory list_directory_with_sizes
  directory_tree search_files grep_files get_file_info list_allowed_directories`);
const FILE_CHANGES = words('write_file append_file edit_file create_directory move_file copy_file delete_file');
const WORK_TREE_CHANGES = words(`git_reset git_restore git_apply git_checkout git_merge git_rebase git_cherry_pick
  git_revert git_stash git_worktree git_clone git_pull git_submodule_update`);

export const GIT_CHANGES = Object.keys(COMMANDS).filter((tool) => tool.startsWith('git_') && !GIT_READS.includes(tool));

/** The tools that change nothing. */
export const READING = [...FILE_READS, ...GIT_READS];
/** The tools that change a file of the work tree. */
export const EDITING = [...FILE_CHANGES, ...WORK_TREE_CHANGES];
export const CHANGING = [...FILE_CHANGES, ...GIT_CHANGES];
export const BUILT_INS = [...READING, ...CHANGING];
export const SEARCHING = ['grep_files'];
export const LISTING = ['list_directory', 'list_directory_with_sizes', 'directory_tree', 'search_files'];

/** The tools that could do what a pattern over shell commands matches, with some arguments or with none. */
export function toolsForCommand(pattern: string): string[] {
  // A pattern such as `*secret*` is about what a command is given, and says nothing of which command it is.
  const isAboutArguments = /^\*+[^*]/.test(pattern) && !/\bgit\b/.test(pattern);
  const spaced = pattern.trim().replace(/\s+/g, ' ');
  return toolsWhoseCommand(
    (command) => matches(spaced, command) || (!isAboutArguments && remainders(spaced, `${command} `).length > 0),
  );
}

/** The same for a regular expression, which is judged by the commands that it spells. */
export function toolsForCommandRegex(source: string): string[] {
  const spelled = source.replace(/\\[a-zA-Z]/g, ' ').split(/[^\w-]+/);
  const named = toolsWhoseCommand((command) => words(command).every((word) => spelled.includes(word)));
  const namesGit = named.some((tool) => tool.startsWith('git_'));
  const matched = toolsWhoseCommand((command) => regexMatches(source, `${command} `));
  return [...new Set([...named, ...matched, ...(spelled.includes('git') && !namesGit ? GIT_CHANGES : [])])];
}

/** An expression that JavaScript cannot read might match anything. */
export function regexMatches(source: string, text: string): boolean {
  try {
    return new RegExp(source).test(text);
  } catch {
    return true;
  }
}

function toolsWhoseCommand(isMatched: (command: string) => boolean): string[] {
  return Object.keys(COMMANDS).filter((tool) => COMMANDS[tool]?.some(isMatched));
}
