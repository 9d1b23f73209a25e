// The command line runs one toolpier instance, so only here does a log belong to the process.
import { InstanceDiagnostics } from '../app/diagnostics.js';
import { type LoadOptions, loadSettings } from '../config/load.js';
import type { Settings } from '../config/settings.js';

export const diagnostics = new InstanceDiagnostics();
export const { log } = diagnostics;

export function settingsFor(options: LoadOptions): Settings {
  return diagnostics.read((reporting) => loadSettings(options, reporting));
}

/** For a command that talks with a person, who must be able to read and copy what it says under any `logFormat`. */
export function settingsForDialogue(options: LoadOptions): Settings {
  return loadSettings(options, diagnostics);
}
