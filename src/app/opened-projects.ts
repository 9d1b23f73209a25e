// What follows from the folders that are open: the settings, and the profiles that bind there.

import { inAnyWorkspace, inWorkspace, projectsAround } from '../config/projects.js';
import type { Settings } from '../config/settings.js';
import type { ActiveProjects } from '../gateway/config.js';
import { Profile } from '../gateway/policy/profile.js';
import type { Diagnostics } from '../system/services.js';

/** The folders that choose the projects. */
export interface Opened {
  folders: readonly string[];
  /** The client has roots and has not told them, so it could be in any project. */
  isGuess?: boolean;
}

export function settingsIn(opened: Opened | undefined, configured: Settings, diagnostics: Diagnostics): Settings {
  return opened ? inWorkspace(configured, opened.folders, diagnostics) : inAnyWorkspace(configured);
}

/** Each profile, with those of the projects on top. While the workspace is in doubt, every project's binds. */
export function profilesIn(opened: Opened | undefined, settings: Settings, isReadOnly: boolean): Map<string, Profile> {
  const profiles = new Map([...settings.profiles].map(([name, rules]) => [name, new Profile(name, rules, isReadOnly)]));
  const binding = !opened || opened.isGuess ? settings.projects : (settings.applied ?? []);
  const further = binding.flatMap(({ profile }) => (profile === undefined ? [] : (profiles.get(profile) ?? [])));
  return new Map([...profiles].map(([name, profile]) => [name, profile.stackedWith(further)]));
}

export function activeProjects({ applied = [], servers, commands, apis }: Settings): ActiveProjects | undefined {
  if (applied.length === 0) return undefined;
  const folders = applied.map(({ folder }) => folder);
  const owners = new Map<string | undefined, string | undefined>(
    [...commands, ...servers, ...apis].map(({ name, project }) => [name, project]),
  );
  return { folders, of: (source) => owners.get(source) ?? folders.at(-1) };
}

/** The same text for two workspaces means that they are served alike. */
export function selectionKey({ folders, isGuess = false }: Opened, configured: Settings): string {
  return JSON.stringify([isGuess, projectsAround(configured, folders).map(({ folder }) => folder)]);
}
