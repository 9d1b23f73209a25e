import { INVALID_PARAMS, RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { EMPTY_INVENTORY, type Inventory, type Relay } from '../../core/relay.js';
import { textOf } from '../../core/result.js';

const REPO_PATH = { name: 'repo_path', description: 'A folder in the repository; by default the root' };

/** Each reads the repository through the tools, so that whatever binds those binds it too. */
type Read = (tool: string, args?: JsonObject) => Promise<string>;

const PROMPTS = [
  {
    name: 'git_commit_message',
    description: 'Write a commit message for the staged changes.',
    arguments: [REPO_PATH],
    async text(read: Read): Promise<string[]> {
      return [
        'Write a commit message for the staged changes below: a short subject line in the style of the recent commits, then what changed and why. If nothing is staged, say so.',
        await read('git_diff_staged'),
        await read('git_log', { max_count: 5, summary: true }),
      ];
    },
  },
  {
    name: 'git_summarize_changes',
    description: 'Summarize the uncommitted changes, or those since a revision.',
    arguments: [REPO_PATH, { name: 'target', description: 'A branch, tag or commit to compare with' }],
    async text(read: Read, target: unknown): Promise<string[]> {
      const changes = target
        ? [await read('git_diff', { target })]
        : [await read('git_status'), await read('git_diff_staged'), await read('git_diff_unstaged')];
      return ['Summarize the changes below for a reviewer: what they do, and what deserves a closer look.', ...changes];
    },
  },
];

const OFFERINGS: Inventory = {
  ...EMPTY_INVENTORY,
  capabilities: { prompts: {} },
  prompts: PROMPTS.map(({ text: _text, ...listing }) => listing),
};

export const gitPrompts: Relay = {
  inventory: () => OFFERINGS,
  async request(method, params, { callTool }) {
    const prompt = PROMPTS.find(({ name }) => name === params.name);
    if (method !== 'prompts/get' || !prompt) return { completion: { values: [] } };
    const { repo_path, target } = isJsonObject(params.arguments) ? params.arguments : ({} as JsonObject);
    const read: Read = (tool, args) =>
      callTool(tool, { repo_path: repo_path || null, ...args }).then(textOf, (error: unknown) => {
        throw error instanceof ToolError ? new RpcError(INVALID_PARAMS, error.message) : error;
      });
    const text = (await prompt.text(read, target)).join('\n\n');
    return { description: prompt.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
  },
};
