import type { Command } from 'commander';
import { WORKSPACE_FOLDER } from '../../config/settings.js';
import { absolutePath } from '../../system/paths/folders.js';
import { type ServingOptions, withExamples, withServingOptions } from '../options.js';
import { serveStandIn } from '../serving.js';

interface GitOptions extends ServingOptions {
  repository?: string;
  trustRepository?: boolean;
}

export function addGit(program: Command): void {
  const command = program
    .command('git')
    .description('serve only the git tools, in place of mcp-server-git')
    .option('-r, --repository <DIR>', "the folder to confine them to; by default the client's workspace")
    .option('--trust-repository', "let the repository's own config and hooks run programs");
  withExamples(withServingOptions(command), 'git -r ~/code/app', 'git -r . --read-only');
  command.action((options: GitOptions) => {
    const path = options.repository === undefined ? WORKSPACE_FOLDER : absolutePath(options.repository, process.cwd());
    const launch = [
      'git',
      ...(options.repository === undefined ? [] : ['--repository', path]),
      ...(options.trustRepository ? ['--trust-repository'] : []),
    ];
    return serveStandIn(options, launch, ({ git }) => ({
      roots: [{ path, readOnly: false }],
      git: { trusted: [...(git ? git.trusted : []), ...(options.trustRepository ? [path] : [])] },
      files: false,
    }));
  });
}
