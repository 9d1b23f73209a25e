import type { Command } from 'commander';
import { type RootSettings, WORKSPACE_FOLDER } from '../../config/settings.js';
import { absolutePath } from '../../system/paths/folders.js';
import { repeated, type ServingOptions, withExamples, withServingOptions } from '../options.js';
import { serveStandIn } from '../serving.js';

interface FsOptions extends ServingOptions {
  readOnlyDir?: string[];
}

export function addFs(program: Command): void {
  const command = program
    .command('fs')
    .description('serve only the file tools, in place of @modelcontextprotocol/server-filesystem')
    .argument('[DIR...]', "the folders to confine them to; by default the client's workspace")
    .option('--read-only-dir <DIR>', 'a folder that can be read but not changed; can be repeated', repeated);
  withExamples(withServingOptions(command), 'fs ~/notes --read-only-dir ~/docs', 'fs ./data --http 3335');
  command.action((folders: string[], options: FsOptions) => {
    const roots = [...rootsOf(folders, false), ...rootsOf(options.readOnlyDir ?? [], true)];
    const launch = ['fs', ...roots.flatMap(({ path, readOnly }) => (readOnly ? ['--read-only-dir', path] : path))];
    return serveStandIn(options, launch, ({ files }) => ({
      roots: roots.length > 0 ? roots : [{ path: WORKSPACE_FOLDER, readOnly: false }],
      git: false,
      files: files || { unprotect: [] },
    }));
  });
}

function rootsOf(folders: string[], readOnly: boolean): RootSettings[] {
  return folders.map((folder) => ({ path: absolutePath(folder, process.cwd()), readOnly }));
}
