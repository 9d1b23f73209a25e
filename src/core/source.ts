import type { ClientSession } from './client.js';
import type { JsonObject } from './json.js';
import type { ListKind, ListName, Relay } from './relay.js';
import type { Tool } from './tool.js';

export interface SourceStatus {
  /** `idle`: not running, and started by the next call. */
  state: 'starting' | 'ready' | 'idle' | 'down';
  /** Why it is down, or refuses calls, and the fix. */
  problem?: string;
  /** Whether the problem is that nobody has logged in. */
  needsLogin?: boolean;
  /** Of a server that has answered: its transport and revision, and how long it took to list its tools. */
  protocol?: string | undefined;
  startMs?: number | undefined;
}

/** What the gateway does for a source. */
export interface SourceHost {
  /** With `caller`, only that caller's list has changed. */
  changed(kind: ListKind, caller?: string): void;
  /** Puts something that is no call in the audit log. */
  record(event: string, details: JsonObject): void;
  /** On stdio, the one client that there will ever be, once it has come. */
  soleClient(): ClientSession | undefined;
  /** For a source that cannot go on without that client. Undefined if it has come, or none is expected. */
  awaitSoleClient?(): Promise<void> | undefined;
  /** The source has lists to show, so no first list needs to wait for the rest of its start. */
  listable?(): void;
}

/** Of a source whose lists differ from caller to caller. Callers are given by name. */
export interface ByCaller {
  /** The source as this caller sees it now. What is returned never changes, and may be shown to others too. */
  shownTo(caller: string): Source;
  /** Settles when the caller's list is known, or the first attempt to get it has ended; never rejects. */
  open(caller: string, list: ListName): Promise<void>;
  /** `needsLogin` says that the caller has no credential. */
  status(caller: string): SourceStatus;
  /** While the caller cannot use the source: a tool that takes a call of this public name, and says why. */
  standIn(name: string, caller: string): Tool | undefined;
}

/** Brings tools to the gateway. One that runs nothing of its own needs only a name and `tools`. */
export interface Source {
  readonly name: string;
  /** What it is for, in its own words. */
  summary?(): string | undefined;
  /** Goes before each tool's name. A name that already starts with an `explicit` one does not get it twice. */
  readonly prefix?: { text: string; explicit: boolean };
  /** Its tools, such as `read_output`, only lead to the others. */
  readonly isGatewaysOwn?: true;
  /** Its results are an upstream's own, and are cut only where a profile says so. */
  readonly passesResultsWhole?: true;
  tools(): readonly Tool[];
  readonly relay?: Relay;
  /** With this, the source itself lists nothing. */
  readonly byCaller?: ByCaller;
  /** The source whose `byCaller` shows this one. */
  readonly origin?: Source;
  status?(): SourceStatus;
  /** What `toolpier check` should say of it, and that stops nothing. */
  notes?(): string[];
  /** Of an API: the operations of its spec that are not served. */
  leftOut?(): readonly { operation: string; reason: string }[];
  /** Tries what a call would need and a start does not, for `toolpier check`. Returns the problem and its fix. */
  diagnose?(): Promise<string | undefined>;
  /** Settles when the first attempt ends, well or not; never rejects. */
  start?(host: SourceHost): Promise<void>;
  /** The end of what its process wrote on stderr. */
  stderr?(): string;
  /** Drops its connections, so that new ones are made. Settles when the next attempt ends, well or not; never rejects. */
  restart?(): Promise<void>;
  close?(): Promise<void>;
}
