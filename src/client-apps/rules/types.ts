// What the commands ask about a client's rules, and what they are told.

import type { JsonObject } from '../../core/json.js';
import type { ConfigFile } from '../files/config-file.js';

/** A server of the client that toolpier serves, or is about to. */
export interface MovingServer {
  nameInClient: string;
  nameInToolpier: string;
  /** The folder of the project that it belongs to, if any. */
  project?: string | undefined;
  /** Its entry, as the client's file has it. */
  entry: JsonObject;
  /** Its tools, by the server's own names, if they are known. More rules can be carried over with them. */
  tools?: readonly string[] | undefined;
  /** toolpier has it with other settings. The client's denies and asks bind that entry, and its allows do not. */
  isLookAlike?: boolean;
}

export interface RulesRequest {
  /** The client's id, such as `claude-code`. */
  client: string;
  /** The user's own file of that client: the one that holds toolpier's entry. */
  clientFile: string;
  /** At `connect` without `--replace` too, since toolpier offers their tools either way. */
  servers: readonly MovingServer[];
  /** Whether toolpier's config has the git and file tools, or is about to. */
  wantsBuiltIns: boolean;
  /** toolpier's config. It may or may not hold `servers` yet. */
  config: ConfigFile;
}

/** A change to one of a client's files, which may not exist yet. `withEdit` makes it. */
export interface FileEdit {
  path: string;
  keys: string[];
  /** The whole new value at `keys`. */
  value: unknown;
}

export interface CarriedRules {
  /** toolpier's config with the profiles that the rules need. Both `import` and `connect` save it. */
  config: ConfigFile;
  /** The client must start toolpier with `--profile` and this name. */
  profile: string | undefined;
  /** Keys to add to toolpier's own entry in the client. */
  ownEntry: JsonObject;
  /**
   * They only add rules, so every `connect` makes them, before it writes toolpier's entry. So does an `import` from
   * a client that is connected already. Some may be for `clientFile`.
   */
  edits: FileEdit[];
  /** The servers that must stay in the client, each with a clause that says why. `import` does not add them. */
  staying: Map<MovingServer, string>;
  /** Why this client gets no git and file tools. `profile` already denies them. */
  builtInsOff: string | undefined;
  /** Whole sentences for the account. They do not repeat `staying` or `builtInsOff`. */
  account: string[];
}
