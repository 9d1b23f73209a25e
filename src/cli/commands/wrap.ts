import { basename } from 'node:path';
import type { Command } from 'commander';
import { readToolsFile } from '../../config/load.js';
import { type CommandSettings, STRICT_SANDBOX, WORKSPACE_FOLDER } from '../../config/settings.js';
import { restoredVariables } from '../../config/terminal-variables.js';
import type { ToolsFile } from '../../config/tools-file.js';
import { absolutePath } from '../../system/paths/folders.js';
import { type ServingOptions, withExamples, withRootOption, withServingOptions } from '../options.js';
import { serveStandIn } from '../serving.js';

export function addWrap(program: Command): void {
  const command = program
    .command('wrap')
    .description('serve one command-line program as tools')
    .argument('<PROGRAM>', 'a name on PATH, or a path')
    .argument('[TOOLS.json]', 'its typed tools; without this, the one tool run_cli passes any arguments')
    .option('--sandbox', 'run it under bubblewrap, with only the roots writable and no network');
  withExamples(withServingOptions(withRootOption(command)), 'wrap jq', 'wrap docker examples/docker.tools.json');
  command.action((name: string, toolsFile: string | undefined, options: ServingOptions & { sandbox?: boolean }) => {
    const file = toolsFile === undefined ? undefined : absolutePath(toolsFile, process.cwd());
    const given = options.root?.map((folder) => ({ path: absolutePath(folder, process.cwd()), readOnly: false }));
    const launch = ['wrap', programOf(name), ...(file ? [file] : []), ...(options.sandbox ? ['--sandbox'] : [])];
    return serveStandIn(options, launch, ({ roots, ownFiles }, diagnostics) => ({
      roots: given ?? (roots.length > 0 ? roots : [{ path: WORKSPACE_FOLDER, readOnly: false }]),
      git: false,
      files: false,
      commands: [wrapped(name, file === undefined ? undefined : readToolsFile(file, diagnostics), options.sandbox)],
      ownFiles: file === undefined ? ownFiles : [...ownFiles, file],
    }));
  });
}

const programOf = (command: string): string => (command.includes('/') ? absolutePath(command, process.cwd()) : command);

function wrapped(command: string, file: ToolsFile | undefined, isSandboxed = false): CommandSettings {
  return {
    name: basename(command),
    command: programOf(command),
    tools: file?.tools,
    rawTool: 'run_cli',
    prefix: undefined,
    cwd: undefined,
    env: {},
    inheritedEnv: file?.terminalEnv && restoredVariables(file.terminalEnv, command),
    inheritEnv: true,
    timeoutMs: undefined,
    cwdArgument: true,
    sandbox: isSandboxed ? STRICT_SANDBOX : undefined,
  };
}
