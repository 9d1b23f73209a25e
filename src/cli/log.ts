// The command line runs one toolpier instance, so only here does a log belong to the process.
import { InstanceDiagnostics } from '../app/diagnostics.js';
import { type LoadOptions, loadSettings } from '../config/load.js';
import { inWorkspace } from '../config/projects.js';
import type { Settings } from '../config/settings.js';
import { absolutePath } from '../system/paths/folders.js';
import type { Diagnostics } from '../system/services.js';

export const diagnostics = new InstanceDiagnostics();
export const { log } = diagnostics;

interface Choice extends LoadOptions {
  /** The value of `--project`, which stands in for the working folder. */
  project?: string | undefined;
}

export function settingsFor(options: Choice): Settings {
  return diagnostics.read((reporting) => settingsHere(options, reporting));
}

/** For a command that talks with a person, who must be able to read and copy what it says under any `logFormat`. */
export function settingsForDialogue(options: Choice): Settings {
  return settingsHere(options, diagnostics);
}

function settingsHere(options: Choice, reporting: Diagnostics): Settings {
  const settings = loadSettings(options, reporting);
  if (settings.projects.length === 0) return settings;
  return inWorkspace(settings, [absolutePath(options.project ?? '.', process.cwd())], reporting);
}
