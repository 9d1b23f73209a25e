// Which projects apply in a workspace, and the settings that follow.

import { userConfigFile } from '../system/paths/folders.js';
import { routeIfAny } from '../system/paths/protected-paths.js';
import { canReachNow } from '../system/paths/reach.js';
import { isWithin } from '../system/paths/real-path.js';
import type { Diagnostics } from '../system/services.js';
import { declareSecrets } from './secrets.js';
import type { Entries, ProjectSettings, Settings } from './settings.js';

/** The projects that hold one of these folders, under their real paths, the outermost first. */
export function projectsAround({ projects }: Settings, folders: readonly string[]): ProjectSettings[] {
  if (projects.length === 0) return [];
  const opened = folders.map(realPathOf);
  return projects
    .map((project) => ({ ...project, folder: realPathOf(project.folder) }))
    .filter(({ folder }) => opened.some((path) => isWithin(path, folder)))
    .sort((one, other) => one.folder.length - other.folder.length);
}

/** The settings for a workspace of these folders. Settings that are for a workspace already stay as they are. */
export function inWorkspace(settings: Settings, folders: readonly string[], diagnostics: Diagnostics): Settings {
  if (settings.projects.length === 0 || settings.applied) return settings;
  const applied = projectsAround(settings, folders);
  const names = namesIn(applied);
  const added = [...names].map((name) => entriesNamed(name, applied, settings, diagnostics));
  const kept = without(names, settings);
  const selected: Settings = {
    ...kept,
    applied,
    servers: [...kept.servers, ...added.flatMap(({ servers }) => servers)],
    commands: [...kept.commands, ...added.flatMap(({ commands }) => commands)],
    apis: [...kept.apis, ...added.flatMap(({ apis }) => apis)],
    unusable: [...kept.unusable, ...added.flatMap(({ unusable }) => unusable)],
  };
  declareSecrets(selected, diagnostics.redactor);
  return selected;
}

/** What is the same in every workspace, and so may start before the workspace is known. */
export function inAnyWorkspace(settings: Settings): Settings {
  return without(namesIn(settings.projects), settings);
}

export function realPathOf(path: string): string {
  return canReachNow(path) ? routeIfAny(path).real : path;
}

function namesIn(projects: readonly ProjectSettings[]): Set<string> {
  return new Set(projects.flatMap(({ entries }) => [...entries.keys()]));
}

function without(names: ReadonlySet<string>, settings: Settings): Settings {
  const stays = ({ name }: { name: string }): boolean => !names.has(name);
  const { servers, commands, apis, unusable } = settings;
  return {
    ...settings,
    servers: servers.filter(stays),
    commands: commands.filter(stays),
    apis: apis.filter(stays),
    unusable: unusable.filter(stays),
  };
}

/** The innermost project has the name. Between projects that lie side by side, a guess could reach the wrong database. */
function entriesNamed(name: string, applied: ProjectSettings[], { file }: Settings, { log }: Diagnostics): Entries {
  const naming = applied.filter(({ entries }) => entries.has(name));
  const innermost = naming.filter(
    (outer) => !naming.some(({ folder }) => folder !== outer.folder && isWithin(folder, outer.folder)),
  );
  const owner = innermost.find(({ entries }) => entries.get(name));
  const read = owner?.entries.get(name);
  if (!owner || !read) return { servers: [], commands: [], apis: [], unusable: [] };
  if (innermost.length > 1) {
    const folders = innermost.map(({ folder }) => folder).join(' and ');
    const problem = `The projects ${folders} each have an entry "${name}", and apply together. Open one of them at a time, or give the entries different names.`;
    return { servers: [], commands: [], apis: [], unusable: [{ name, problem }] };
  }
  const { servers, commands, apis, unusable } = read(log);
  const project = owner.folder;
  const configFile = file === userConfigFile() ? undefined : file;
  return {
    servers: servers.map((server) => ({ ...server, project, configFile })),
    commands: commands.map((command) => ({ ...command, project })),
    apis: apis.map((api) => ({ ...api, project, configFile })),
    unusable,
  };
}
