import { type Command, InvalidArgumentError } from 'commander';
import { type HttpSettings, WORKSPACE_FOLDER } from '../config/settings.js';
import { absolutePath } from '../system/paths/folders.js';

export type Address = Partial<Pick<HttpSettings, 'host' | 'port'>>;

export interface CommonOptions {
  config?: string;
  root?: string[];
  readOnly?: boolean;
  profile?: string;
  verbose?: boolean;
}

export interface ServingOptions extends CommonOptions {
  http?: Address | true;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The flags that narrow what is served, spelt so that they mean the same in any folder. */
export function narrowingFlags({ readOnly, profile, root = [] }: CommonOptions): string[] {
  return [
    ...(readOnly ? ['--read-only'] : []),
    ...(profile === undefined ? [] : ['--profile', profile]),
    ...root.flatMap((path) => ['--root', path === WORKSPACE_FOLDER ? path : absolutePath(path, process.cwd())]),
  ];
}

export function withConfigOption(command: Command): Command {
  return command.option('--config <FILE>', 'the config file').option('-v, --verbose', 'log more on stderr');
}

export function withCommonOptions(command: Command): Command {
  return withConfigOption(command)
    .option('--read-only', 'offer only the tools that change nothing')
    .option('--profile <NAME>', 'the profile of callers that show no credential');
}

export function withRootOption(command: Command): Command {
  return command.option(
    '--root <DIR>',
    "a folder for the git and file tools, in place of the config's; can be repeated",
    repeated,
  );
}

export function withServingOptions(command: Command): Command {
  return withCommonOptions(command).option(
    '--http [[HOST:]PORT]',
    'serve on HTTP, by default at 127.0.0.1:3333, and not on stdio',
    parseAddress,
  );
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  toolpier ${example}`).join('\n')}`);
}

function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]:|([^:]*):)?(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InvalidArgumentError('Give a port up to 65535, or HOST:PORT, such as 3333 or 127.0.0.1:3333.');
  }
  const host = bracketed ?? plain;
  return { port: Number(port), ...(host && { host }) };
}
