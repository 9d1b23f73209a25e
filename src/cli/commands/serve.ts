import type { Command } from 'commander';
import { settingsReader } from '../../config/load.js';
import { type ServingOptions, withExamples, withRootOption, withServingOptions } from '../options.js';
import { serve } from '../serving.js';

export function addServe(program: Command): void {
  const command = program
    .command('serve', { isDefault: true })
    .description('serve everything configured (the default command)');
  withExamples(
    withServingOptions(withRootOption(command)),
    '--root ~/code/app',
    'serve --config toolpier.json --http 3333',
  );
  command.action((options: ServingOptions) =>
    serve(
      settingsReader({ file: options.config, lookForRestConfig: Boolean(options.http), roots: options.root ?? [] }),
      options,
      [],
    ),
  );
}
