// What differs between the clients' configs.

import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';
import type { GivenEntry } from '../given-entry.js';
import type { ReferenceSyntax } from '../references.js';
import type { Startup } from '../start-entry.js';

/** An object of servers in a file. */
export interface Section {
  keys: string[];
  /** The folder that its servers are private to. */
  project: string | undefined;
}

/** Where one server is written. */
export interface ServerPlace {
  name: string;
  file: ConfigFile;
  project: string | undefined;
  /** Reads another file of the client. One that is missing is empty. */
  read(path: string): ConfigFile;
}

/** What a client gives every server that does not say otherwise. */
export interface ClientDefaults {
  inheritEnv?: true | string[] | undefined;
  timeoutMs?: number | undefined;
  startupTimeoutMs?: number | undefined;
}

/** The keys that only this client has, in toolpier's spelling. */
export interface Particulars {
  timeoutMs?: number | undefined;
  startupTimeoutMs?: number | undefined;
  inheritEnv?: string[];
  includeTools?: unknown;
  type?: 'http';
  /** These are in toolpier's syntax already. */
  headers?: JsonObject;
  oauth?: JsonObject;
}

/** What the client's settings outside a server's entry say about it. */
export interface Switches {
  /** Why it does not start, if it does not. */
  offBecause?: string | undefined;
  /** The projects in which it does not start. */
  offIn?: string[];
  /** Why it must stay in the client, if it must. */
  obstacle?: string | undefined;
  /** Nobody is known to have agreed to run it, so `import` does not try it. */
  isUnvetted?: boolean;
}

export interface Dialect {
  syntax(file: ConfigFile): ReferenceSyntax;
  /** Whether a variable that is not set is read as empty, and is no error. */
  readsUnsetAsEmpty?: boolean;
  /** Whether entries of one name in several files are merged key by key. */
  mergesEntries?: boolean;
  /** Whether an entry with both a command and a URL is a remote server, whatever its type says. */
  prefersUrl?: boolean;
  /** By default the client's `key`. toolpier's own entry goes in the first. */
  sections?(file: ConfigFile, project: string | undefined): Section[];
  /** The files of its plugins or extensions, which the client installs and updates by itself. */
  pluginFiles?(read: ServerPlace['read']): string[];
  /** The projects that a user's file knows of. */
  knownProjects?(file: ConfigFile): string[];
  particulars?(entry: GivenEntry, place: ServerPlace): Particulars;
  defaults?(place: ServerPlace): ClientDefaults;
  switches?(place: ServerPlace): Switches;
  /** toolpier's entry, where this file needs another form than the client's usual one. */
  ownEntry?(usual: JsonObject, file: ConfigFile, startup: Startup): JsonObject;
  /** Makes the further changes without which the client would not start toolpier. */
  admit?(file: ConfigFile): ConfigFile;
  /** What the user should know, since toolpier cannot find it out. */
  caution?: string;
}

/** About 28 hours, for a client that waits for as long as a call takes. */
export const NO_TIME_LIMIT_MS = 100_000_000;

/** What toolpier allows a start by default, unless calls may take longer. */
export const USUAL_STARTUP_MS = 60_000;

export function listAt(file: ConfigFile, ...keys: string[]): unknown[] {
  const value = file.at(keys);
  return Array.isArray(value) ? value : [];
}

export const positive = (value: unknown): number | undefined =>
  Number(value) > 0 ? Math.ceil(Number(value)) : undefined;

export const hasAddress = (entry: unknown): boolean =>
  isJsonObject(entry) && ['command', 'url', 'serverUrl', 'httpUrl'].some((key) => entry[key] !== undefined);
