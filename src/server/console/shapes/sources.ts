export interface SourceView {
  name: string;
  state: 'starting' | 'ready' | 'idle' | 'down';
  protocol?: string | undefined;
  startMs?: number | undefined;
  tools: number;
  tokens: number;
  faults: string[];
  notes: string[];
  stderr: string;
  canRestart: boolean;
  canLogIn: boolean;
  kind: 'built in' | 'server' | 'API' | 'program' | 'not usable';
  /** The folder of the project that it belongs to. */
  project: string | undefined;
  canSwitch: boolean;
  isForEachCaller: boolean;
  /** How many of an API's operations are not served. */
  leftOut: number;
  login: LoginAttemptView | undefined;
}

/** The last login that was begun in the console: it waits at `page`, or it has failed. */
export interface LoginAttemptView {
  page?: string | undefined;
  problem?: string | undefined;
}

/** An entry of the config. Without a project, it stands at the top. */
export interface EntryView {
  name: string;
  project: string | undefined;
}

export interface ProjectView {
  folder: string;
  applies: boolean;
  profile: string | undefined;
  entries: { name: string; isOn: boolean }[];
  /** The entries from outside that it does not name, and so gets as they are. */
  inherited: string[];
}

export interface SourcesState {
  sources: SourceView[];
  /** What would serve here if it were switched on. */
  switchedOff: EntryView[];
  projects: ProjectView[];
  /** Why the config on disk is not the one that serves. */
  unapplied: { cause: 'error' | 'held'; message: string } | undefined;
}

export interface LoginView {
  server: string;
  project?: string | undefined;
  /** Without these two, all callers share the login. */
  caller?: string;
  since?: string;
}

export interface LeftOutView {
  operation: string;
  reason: string;
}
