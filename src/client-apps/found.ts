// Finds the servers in a client's file, each with all that governs it there.

import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../config/values.js';
import { messageOf } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { holdsHome } from '../system/paths/folders.js';
import { type ClientApp, projectOf, userFileOf, userFilesOf } from './client-apps.js';
import { type ClientDefaults, hasAddress, type Section, type ServerPlace, type Switches } from './dialects/dialect.js';
import { dialectOf } from './dialects/dialects.js';
import { ConfigFile } from './files/config-file.js';
import { isToolpier, type Translation, translate } from './translate.js';

/** A server in a client's config. */
export interface FoundServer extends Translation {
  name: string;
  client: ClientApp;
  path: string;
  /** Its key path in the file. */
  keys: string[];
  /** Its entry, as the client has it. */
  given: JsonObject;
  /** The folder that it is private to. */
  project: string | undefined;
  isToolpier: boolean;
  defaults: ClientDefaults;
  offBecause: string | undefined;
  /** The projects in which it is switched off. */
  offIn: string[];
  /** The projects that have a server of their own under its name. */
  replacedIn: string[];
  isUnvetted: boolean;
}

/** A server as one file has it, before anything is made of it. */
interface Written extends Section {
  name: string;
  value: unknown;
  file: ConfigFile;
}

/** Reads one client's files, each of them once. */
export class ClientReader {
  readonly #files = new Map<string, ConfigFile>();
  #everyWritten: Written[] | undefined;

  constructor(readonly client: ClientApp) {}

  readonly read = (path: string): ConfigFile => {
    const file = this.#files.get(path) ?? ConfigFile.read(path);
    this.#files.set(path, file);
    return file;
  };

  /** The first one is where toolpier's own entry goes. */
  sectionsOf(file: ConfigFile): Section[] {
    const project = this.client.files().includes(file.path) ? undefined : projectOf(file.path);
    return dialectOf(this.client).sections?.(file, project) ?? [{ keys: [this.client.key], project }];
  }

  serversIn(path: string): FoundServer[] {
    return this.#writtenIn(this.read(path)).map((written) => this.#found(written));
  }

  /** Plugins' files that exist. Their servers are only reported, unless the user names the file. */
  pluginFiles(): string[] {
    return [...new Set(dialectOf(this.client).pluginFiles?.(this.read))].filter(existsSync);
  }

  #writtenIn(file: ConfigFile): Written[] {
    return this.sectionsOf(file).flatMap(({ keys, project }) =>
      entriesOf(file.at(keys)).map(([name, value]) => ({ name, value, file, project, keys: [...keys, name] })),
    );
  }

  #found(written: Written): FoundServer {
    const { name, value, file, keys, project } = written;
    const place = { name, file, project, read: this.read };
    const translation = translate(value, dialectOf(this.client), place);
    const { defaults, switches } = this.#governing(place);
    const { offBecause, offIn = [], obstacle, isUnvetted = false } = switches;
    const namesakes = this.#namesakesOf(written);
    const replacing = project === undefined ? namesakes.flatMap((other) => this.#replaced(other)) : [];
    const obstacles = [...translation.obstacles, obstacle, this.#scopeObstacle(written, offIn, namesakes)];
    return {
      ...translation,
      entry: translation.entry && offBecause ? { ...translation.entry, enabled: false } : translation.entry,
      obstacles: obstacles.filter((reason) => reason !== undefined),
      name,
      client: this.client,
      path: file.path,
      keys,
      given: isJsonObject(value) ? value : {},
      project,
      isToolpier: isToolpier(name, translation.entry ?? {}),
      defaults,
      offBecause,
      offIn: offIn.filter((folder) => !isTooWide(folder)),
      replacedIn: replacing,
      isUnvetted,
    };
  }

  /** A settings file that cannot be read may hold a switch, so the server does not move. */
  #governing(place: ServerPlace): { defaults: ClientDefaults; switches: Switches } {
    const dialect = dialectOf(this.client);
    try {
      return { defaults: dialect.defaults?.(place) ?? {}, switches: dialect.switches?.(place) ?? {} };
    } catch (error) {
      return { defaults: {}, switches: { obstacle: `its settings cannot be read (${messageOf(error)})` } };
    }
  }

  #scopeObstacle({ project }: Written, offIn: string[], namesakes: Written[]): string | undefined {
    if (project !== undefined && isTooWide(project))
      return `it is private to ${project}, and a project of toolpier's there would cover all of your folders`;
    const wide = offIn.find(isTooWide);
    if (wide) return `it is switched off in ${wide} only, and in toolpier that would cover all of your folders`;
    if (!dialectOf(this.client).mergesEntries) return undefined;
    const isMerged = (other: Written): boolean =>
      project === undefined ? !this.#isMereSwitch(other) : [undefined, project].includes(other.project);
    const layer = namesakes.find(isMerged);
    return layer && `${this.client.title} merges it with the entry in ${layer.file.path}`;
  }

  /** Codex refuses such an entry once the one that it amends is gone. */
  #isMereSwitch({ value, project }: Written): boolean {
    const isSwitch = isJsonObject(value) && Object.keys(value).join() === 'enabled' && value.enabled === false;
    return isSwitch && project !== undefined && this.client.id !== 'codex';
  }

  /** The project of this namesake, if it takes the place of the global server there. */
  #replaced(other: Written): string[] {
    const { name, file, project, value } = other;
    if (project === undefined || isTooWide(project)) return [];
    const { offBecause } = this.#governing({ name, file, project, read: this.read }).switches;
    return offBecause && hasAddress(value) ? [] : [project];
  }

  #namesakesOf({ name, file, keys }: Written): Written[] {
    this.#everyWritten ??= this.#knownFiles().flatMap((known) => this.#writtenIn(known));
    const isItself = (other: Written): boolean => other.file.path === file.path && other.keys.join() === keys.join();
    const isKnownFile = this.#everyWritten.some(isItself) || projectOf(file.path) !== undefined;
    return isKnownFile ? this.#everyWritten.filter((other) => other.name === name && !isItself(other)) : [];
  }

  /** The user's files, and those of the projects that the client knows and of the working folder. */
  #knownFiles(): ConfigFile[] {
    const [main] = this.#readable([userFileOf(this.client)]);
    const known = (main && dialectOf(this.client).knownProjects?.(main)) ?? [];
    const projects = [...known, process.cwd()].filter((folder) => !isTooWide(folder));
    const ofProjects = projects.flatMap((folder) => (this.client.projectFiles ?? []).map((name) => join(folder, name)));
    return this.#readable([...new Set([...userFilesOf(this.client), ...ofProjects.filter(existsSync)])]);
  }

  /** The client cannot read a broken file either, so no server of it runs. */
  #readable(paths: string[]): ConfigFile[] {
    return paths.flatMap((path) => {
      try {
        return [this.read(path)];
      } catch {
        return [];
      }
    });
  }
}

const isTooWide = (folder: string): boolean => holdsHome(existsSync(folder) ? realpathSync(folder) : folder);
