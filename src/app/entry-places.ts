// Finds where a config holds an entry: at the top, or in one of its projects.

import { dirname } from 'node:path';
import type { ConfigFile } from '../client-apps/files/config-file.js';
import { pathOf } from '../config/entries.js';
import { areForeignApis } from '../config/foreign-apis.js';
import { hasForeignProjects } from '../config/foreign-projects.js';
import { realPathOf } from '../config/projects.js';
import { entriesOf } from '../config/values.js';
import { EntryError, escaped } from '../config/variables.js';
import { UsageError } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import { listWithRest } from '../core/wording.js';

const NAMES_SHOWN = 20;

/** The top of the config, or a project. */
export interface Place {
  keys: string[];
  /** The project's folder, or its key if that names no folder here. */
  project: string | undefined;
}

export const TOP: Place = { keys: [], project: undefined };

export function placesIn(config: ConfigFile): Place[] {
  if (hasForeignProjects(config.value, config.path)) return [TOP];
  const keys = entriesOf(config.value.projects).map(([key]) => key);
  return [TOP, ...keys.map((key) => ({ keys: ['projects', key], project: folderOf(key, config) }))];
}

/** The project of this folder, however the config spells it, or else the one that an edit would make. */
export function projectPlace(config: ConfigFile, folder: string): Place {
  const project = realPathOf(folder);
  const made = { keys: ['projects', escaped(project, false)], project };
  if (hasForeignProjects({ projects: {}, ...config.value }, config.path))
    throw new UsageError(`${config.path} is a client's file, whose "projects" toolpier ignores. Leave out --project.`);
  return placesIn(config).find((place) => place.project === project) ?? made;
}

/** The keys of each entry of this name. A server and a command may share one. */
export function entriesAt(config: ConfigFile, place: Place, name: string): string[][] {
  return sectionsAt(config, place)
    .map((section) => [...section, name])
    .filter((entry) => config.at(entry) !== undefined);
}

function sectionsAt(config: ConfigFile, { keys }: Place): string[][] {
  const hasApis = !areForeignApis(config.at([...keys, 'apis']));
  return ['mcpServers', 'commands', ...(hasApis ? ['apis'] : [])].map((section) => [...keys, section]);
}

/** Whether a project's entry does nothing but turn off an outer one of its name. */
export function isOffSwitch(config: ConfigFile, entryKeys: readonly string[]): boolean {
  const entry = config.at(entryKeys);
  if (entryKeys[0] !== 'projects' || !isJsonObject(entry)) return false;
  const switches = Object.keys(entry);
  return switches.length > 0 && switches.every((key) => key === 'enabled' || key === 'disabled');
}

/** The one of `places` that defines the entry. Throws if none does, or several. */
export function placeOf(config: ConfigFile, name: string, places: readonly Place[]): Place {
  const naming = places.filter((place) => entriesAt(config, place, name).length > 0);
  const defining = naming.filter((place) => entriesAt(config, place, name).some((keys) => !isOffSwitch(config, keys)));
  const found = defining.length > 0 ? defining : naming;
  const [place] = found;
  if (!place) throw unknownEntry(config, name, places);
  if (found.length > 1)
    throw new UsageError(`There is more than one "${name}". Choose with one of: ${flagsFor(found)}.`);
  return place;
}

function unknownEntry(config: ConfigFile, name: string, searched: readonly Place[]): UsageError {
  const elsewhere = placesIn(config).filter((place) => entriesAt(config, place, name).length > 0);
  if (elsewhere.length > 0) return new UsageError(`There is no "${name}" there. Choose with: ${flagsFor(elsewhere)}.`);
  const sections = searched.flatMap((place) => sectionsAt(config, place).map((keys) => config.at(keys)));
  const names = [...new Set(sections.flatMap(entriesOf).map(([other]) => other))];
  const hint = didYouMean(name, names) || (names.length > 0 ? ` It has: ${listWithRest(names, NAMES_SHOWN)}.` : '');
  return new UsageError(`${config.path} has no server or command "${name}".${hint}`);
}

function flagsFor(places: readonly Place[]): string {
  return places.map(({ project }) => (project === undefined ? '--global' : `--project ${project}`)).join(', ');
}

function folderOf(key: string, config: ConfigFile): string {
  try {
    return realPathOf(pathOf(key, 'The folder', dirname(config.path)));
  } catch (error) {
    if (error instanceof EntryError) return key;
    throw error;
  }
}
