// Adds, removes and switches the servers, commands and APIs of the user's config.

import { statSync } from 'node:fs';
import type { ConfigFile } from '../client-apps/files/config-file.js';
import { areForeignApis } from '../config/foreign-apis.js';
import { siftKeys, withServerLists } from '../config/foreign-keys.js';
import { apiSchema, configSchema, isOff, serverSchema } from '../config/schema.js';
import { validate } from '../config/validate.js';
import { entriesOf } from '../config/values.js';
import { messageOf, UsageError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { isWithin } from '../system/paths/real-path.js';
import { editConfig } from './edit-config.js';
import { entriesAt, isOffSwitch, type Place, placeOf, placesIn, projectPlace, TOP } from './entry-places.js';

const NEW_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

export interface EntryChoice {
  name: string;
  /** An absolute path. Without this or `isGlobal`, the name must be in one place only. */
  project?: string | undefined;
  isGlobal?: boolean | undefined;
  /** A real path. A switch, which is easily undone, takes a name in several places to mean the project around it. */
  workingFolder?: string | undefined;
}

export interface NewServer extends Pick<EntryChoice, 'name' | 'project'> {
  /** As it is to be written under `mcpServers` or, if it has a `spec`, under `apis`. */
  entry: JsonObject;
}

export interface EntryChange {
  name: string;
  project: string | undefined;
  /** False if the config said so already. */
  isChanged: boolean;
  /** What else a person should know. */
  notes: string[];
}

type Edit = (config: ConfigFile) => { place: Place; edited: ConfigFile; notes?: string[] };

export async function addServer(file: string, { name, project, entry }: NewServer): Promise<EntryChange> {
  // The name is not quoted, since it may be a URL with a token, typed in the wrong place.
  if (!NEW_NAME.test(name))
    throw new UsageError("A server's name comes first, and has 1 to 64 letters, digits and characters of _ . -.");
  const section = 'spec' in entry ? 'apis' : 'mcpServers';
  validate(section === 'apis' ? apiSchema : serverSchema, { name, value: entry });
  if (project !== undefined) requireFolder(project);
  return change(file, name, (config) => {
    const place = project === undefined ? TOP : projectPlace(config, project);
    if (entriesAt(config, place, name).length > 0) {
      const owner = place.project === undefined ? file : `The project ${place.project}`;
      throw new UsageError(`${owner} has "${name}" already. Choose another name, or remove that one first.`);
    }
    if (section === 'apis' && areForeignApis(config.at([...place.keys, section])))
      throw new UsageError(`The key "apis" in ${file} holds something else than toolpier's APIs. Rename it first.`);
    const edited = config.with([...place.keys, section, name], entry);
    refuseIfListedOff(edited, place, name);
    const isReplacing = outerPlaces(config, place).some((outer) => entriesAt(config, outer, name).length > 0);
    return { place, edited, notes: isReplacing ? [`In this project it takes the place of the other "${name}".`] : [] };
  });
}

export function removeEntry(file: string, choice: EntryChoice): Promise<EntryChange> {
  const { name } = choice;
  return change(file, name, (config) => {
    const place = placeOf(config, name, chosenPlaces(config, choice));
    const edited = entriesAt(config, place, name).reduce((rest, keys) => rest.with(keys, undefined), config);
    const isUncovering = outerPlaces(config, place).some((outer) => entriesAt(config, outer, name).length > 0);
    return { place, edited, notes: isUncovering ? [`The other "${name}" now applies in this project.`] : [] };
  });
}

export function setEnabled(file: string, choice: EntryChoice, isEnabled: boolean): Promise<EntryChange> {
  const { name, project } = choice;
  return change(file, name, (config) => {
    const switchedOff = project !== undefined && !isEnabled && withOuterEntryOff(config, name, project);
    if (switchedOff) return switchedOff;
    const place = placeInWorkingProject(config, choice) ?? placeOf(config, name, chosenPlaces(config, choice));
    const edited = entriesAt(config, place, name).reduce(isEnabled ? turnedOn : turnedOff, config);
    if (isEnabled) refuseIfListedOff(edited, place, name);
    return { place, edited, notes: isEnabled ? whereStillOff(edited, name, place) : [] };
  });
}

async function change(file: string, name: string, edit: Edit): Promise<EntryChange> {
  const made: Omit<EntryChange, 'isChanged'> = { name, project: undefined, notes: [] };
  const isChanged = await editConfig(file, (config) => {
    const { place, edited, notes = [] } = edit(config);
    // A config that is wrong already can still be edited, since the edit may be what mends it.
    const problem = problemWith(edited);
    if (problem && !problemWith(config)) throw new UsageError(`Nothing was changed, as it would be wrong:\n${problem}`);
    Object.assign(made, { project: place.project, notes });
    return edited;
  });
  return { ...made, isChanged };
}

function problemWith({ path, value }: ConfigFile): string | undefined {
  try {
    const { document, problems } = siftKeys({ name: path, value });
    validate(configSchema, document, problems);
    return undefined;
  } catch (error) {
    if (error instanceof UsageError) return messageOf(error);
    throw error;
  }
}

function chosenPlaces(config: ConfigFile, { project, isGlobal }: EntryChoice): Place[] {
  if (project !== undefined) return [projectPlace(config, project)];
  return isGlobal ? [TOP] : placesIn(config);
}

/** The innermost project around `workingFolder` that defines the entry, unless a place was chosen. */
function placeInWorkingProject(config: ConfigFile, choice: EntryChoice): Place | undefined {
  const { name, project, isGlobal, workingFolder } = choice;
  if (project !== undefined || isGlobal || workingFolder === undefined) return undefined;
  return placesIn(config)
    .filter((place) => place.project !== undefined && isWithin(workingFolder, place.project))
    .filter((place) => entriesAt(config, place, name).some((keys) => !isOffSwitch(config, keys)))
    .sort((one, other) => (one.project?.length ?? 0) - (other.project?.length ?? 0))
    .at(-1);
}

/** The places whose entries apply in this project too. */
function outerPlaces(config: ConfigFile, { project }: Place): Place[] {
  if (project === undefined) return [];
  return placesIn(config).filter(
    (outer) => outer.project === undefined || (outer.project !== project && isWithin(project, outer.project)),
  );
}

/** Turns off, for one project, an entry that the project only inherits. */
function withOuterEntryOff(config: ConfigFile, name: string, project: string): ReturnType<Edit> | undefined {
  const place = projectPlace(config, project);
  if (entriesAt(config, place, name).length > 0) return undefined;
  const [outer] = outerPlaces(config, place).flatMap((other) => entriesAt(config, other, name));
  if (!outer) return undefined;
  requireFolder(project);
  return { place, edited: config.with([...place.keys, ...outer.slice(-2)], { enabled: false }) };
}

function isOffAt(config: ConfigFile, keys: readonly string[]): boolean {
  const entry = config.at(keys);
  return isJsonObject(entry) && isOff({ enabled: entry.enabled !== false, disabled: entry.disabled === true });
}

function turnedOff(config: ConfigFile, keys: string[]): ConfigFile {
  return isOffAt(config, keys) ? config : config.with([...keys, 'enabled'], false);
}

function turnedOn(config: ConfigFile, keys: string[]): ConfigFile {
  if (!isOffAt(config, keys)) return config;
  if (isOffSwitch(config, keys)) return config.with(keys, undefined);
  return config.with([...keys, 'enabled'], undefined).with([...keys, 'disabled'], undefined);
}

function whereStillOff(config: ConfigFile, name: string, enabled: Place): string[] {
  return placesIn(config)
    .filter((place) => entriesAt(config, place, name).some((keys) => isOffAt(config, keys)))
    .filter(({ project }) => project !== undefined || entriesAt(config, enabled, name).length === 0)
    .map(({ project }) => `"${name}" is still disabled ${project ? `in ${project}` : 'at the top of the config'}.`);
}

/** Gemini CLI's lists of servers are obeyed, and would keep this one off whatever its entry says. */
function refuseIfListedOff(config: ConfigFile, place: Place, name: string): void {
  if (place.project !== undefined || config.at(['mcpServers', name]) === undefined) return;
  if (entriesOf(withServerLists(config.value).mcpServers).some(([listed]) => listed === name)) return;
  throw new UsageError(
    `The list of allowed or excluded servers in ${config.path} keeps "${name}" off. Change it first.`,
  );
}

function requireFolder(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${path} is not a folder. Give the project's folder.`);
}
