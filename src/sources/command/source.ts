import type { CommandSettings } from '../../config/settings.js';
import type { Source } from '../../core/source.js';
import { diagnose, type Program, whyCannotRun } from './launch.js';
import { ProgramLimiter } from './limiter.js';
import { type Runners, rawTool, typedTool } from './tools.js';

export { JobSource } from './jobs.js';
export { ProgramLimiter };

/** What all of a config's commands have in common. */
export type Surroundings = Omit<Program, keyof CommandSettings> & Runners;

/** Serves one program as the tools of its tools file, or else as one tool that passes any arguments. */
export function commandSource(settings: CommandSettings, surroundings: Surroundings): Source {
  const program = { ...settings, ...surroundings };
  const tools = settings.tools?.map((declared) => typedTool(declared, program)) ?? [rawTool(program)];
  return {
    name: settings.name,
    ...(settings.prefix !== undefined && { prefix: { text: settings.prefix, explicit: true } }),
    tools: () => tools,
    diagnose: () => diagnose(program),
    status() {
      const problem = whyCannotRun(program);
      return problem === undefined ? { state: 'ready' } : { state: 'down', problem };
    },
  };
}
