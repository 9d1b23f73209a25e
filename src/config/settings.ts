// What every config format is read into: variables filled in, paths absolute, defaults applied.
import { join } from 'node:path';
import type { Logger } from '../core/logger.js';
import type { Overrides } from '../core/override.js';
import type { SendHttp } from '../system/http-client.js';
import { stateFolder } from '../system/paths/folders.js';
import type { SandboxGrants } from '../system/sandbox/bubblewrap.js';
import type { ProgramVariables } from './inherited-variables.js';
import type { ProfileEntry } from './policy-schema.js';
import type { CommandTool } from './tools-file.js';

/** As a root's path, this means the client's roots on stdio, else the working folder. */
export const WORKSPACE_FOLDER = '${workspaceFolder}';

export const SERVER_DEFAULTS = {
  timeoutMs: 60_000,
  trustHints: false,
  pin: false,
  lazy: false,
  isolate: false,
  idleMs: 600_000,
  maxInstances: 16,
};

/** How many callers a server with a credential for each runs for at once, unless its `maxInstances` says otherwise. */
export const MAX_CALLERS = { ofProgram: 64, ofRemote: 5000 };

export interface Settings {
  /** The file that these came from. */
  file: string | undefined;
  roots: RootSettings[];
  git: GitSettings | false;
  files: FileSettings | false;
  echo: boolean;
  search: SearchSettings | undefined;
  commands: CommandSettings[];
  /** How many of the commands' programs run at once, and how many jobs beside them. */
  /** For each caller. */
  maxPrograms: number;
  maxProgramsInAll?: number | undefined;
  servers: ServerSettings[];
  apis: ApiSettings[];
  /** Entries that cannot be used, such as one with an unset variable. The others still serve. */
  unusable: { name: string; problem: string }[];
  /** The names of the entries outside projects, by whether the config turns them off. */
  entryNames?: { on: string[]; off: string[] } | undefined;
  /** Every project of the config. `inWorkspace` adds the entries of those that apply. */
  projects: ProjectSettings[];
  /** The projects that apply, the outermost first. Undefined until `inWorkspace` has chosen among some. */
  applied?: ProjectSettings[] | undefined;
  http: HttpSettings;
  /** How long a first list waits for sources that are starting. */
  startupWaitMs: number;
  /** The config and the tools files. No tool may write them. */
  ownFiles: string[];
  /** The files that `${file:}` names. They are among `ownFiles`, and no tool may read them either. */
  secretFiles: string[];
  /** With these or `oauth`, HTTP requires a token, even if the list is empty. */
  clients: ClientSettings[] | undefined;
  oauth: OAuthSettings | undefined;
  /** By the caller's name, from both `clients` and `callers`. */
  callers: ReadonlyMap<string, CallerSettings>;
  /** Always has `default`. */
  profiles: ReadonlyMap<string, ProfileSettings>;
  audit: AuditSettings | undefined;
  drainMs: number;
  logFormat: 'text' | 'json';
  tracing: TracingSettings | undefined;
  redis: string | undefined;
  /** Encrypts the tokens in Redis. */
  redisKey?: string | undefined;
  /** What `git`, `fs` or `wrap` took the place of. Its read-only marks and its `unprotect` still bind. */
  replaced?: Pick<Settings, 'roots' | 'files'>;
}

export type Entries = Pick<Settings, 'servers' | 'commands' | 'apis' | 'unusable'>;
export type EntriesReader = (log: Logger) => Entries;

export interface ProjectSettings {
  folder: string;
  profile: string | undefined;
  /** By name. A name with no reader is turned off. */
  entries: ReadonlyMap<string, EntriesReader | undefined>;
  toolsFiles: string[];
}

export interface TracingSettings {
  endpoint: string;
  headers: Record<string, string>;
}

export interface ClientSettings {
  name: string;
  token: string;
  profile: string;
}

export interface CallerSettings {
  isClient: boolean;
  variables: ReadonlyMap<string, string>;
}

/** Headers or variables by name, each as text and the caller's variables that go between it. */
export type CallerValues = Record<string, readonly (string | { variable: string })[]>;

export interface OAuthSettings {
  issuer: string;
  audience: string;
  jwksUri: string | undefined;
  profileClaim: string | undefined;
  scopes: string[];
  advertisedScopes?: string[] | undefined;
  /** Any of these in a token's `roles` stands in for `scopes`. */
  roles?: string[] | undefined;
  /** The values of which each of these claims must have one. */
  claims?: Record<string, (string | number | boolean)[]> | undefined;
  tokenIssuers?: string[] | undefined;
  resource?: string | undefined;
  introspection?: IntrospectionSettings | undefined;
}

export interface IntrospectionSettings {
  style: 'standard' | 'google' | 'github';
  url: string;
  clientId: string | undefined;
  clientSecret: string | undefined;
}

export interface ProfileSettings extends Omit<ProfileEntry, 'roots'> {
  roots?: RootSettings[] | undefined;
}

export interface AuditSettings {
  file: string;
  maxBytes: number;
  keep: number;
  arguments: boolean;
}

export function defaultAudit(): AuditSettings {
  return { file: join(stateFolder(), 'audit.jsonl'), maxBytes: 50 << 20, keep: 5, arguments: true };
}

export interface RootSettings {
  path: string;
  readOnly: boolean;
}

export interface GitSettings {
  /** The repositories whose own config and hooks may run programs. May hold WORKSPACE_FOLDER. */
  trusted: string[];
}

export interface FileSettings {
  unprotect: string[];
}

export interface SearchSettings {
  provider: 'google' | 'searxng' | 'brave' | 'tavily';
  url?: string | undefined;
  apiKey?: string | undefined;
  engineId?: string | undefined;
}

export interface CommandSettings extends ProgramVariables {
  name: string;
  /** The real folder of the project that it belongs to. */
  project?: string | undefined;
  command: string;
  /** Without these, there is one raw tool, named `rawTool`, that passes any arguments. */
  tools: CommandTool[] | undefined;
  rawTool: string;
  prefix: string | undefined;
  cwd: string | undefined;
  /** The program gets toolpier's whole environment with nothing withheld, as under `wrap`. */
  inheritEnv: boolean;
  timeoutMs: number | undefined;
  /** Whether a call may choose its working folder, inside the roots. */
  cwdArgument: boolean;
  sandbox: SandboxSettings | undefined;
  overrides?: Overrides | undefined;
}

export interface SandboxSettings extends SandboxGrants {
  /** Goes before the program's command line, in place of bubblewrap. */
  wrapper: string[] | undefined;
}

export const STRICT_SANDBOX: SandboxSettings = {
  network: false,
  read: [],
  write: [],
  capabilities: [],
  wrapper: undefined,
};

export interface ServerSettings {
  name: string;
  /** The real folder of the project that it belongs to. */
  project?: string | undefined;
  /** The default is `<name>_`. */
  prefix: string | undefined;
  timeoutMs: number;
  /** How far progress can extend a call. */
  totalTimeoutMs?: number | undefined;
  /** Unless false, schemas that clients refuse are loosened. */
  repairSchemas?: boolean | undefined;
  /** Its `readOnlyHint`s are believed. */
  trustHints: boolean;
  /** A changed or new tool is withheld until it is trusted. */
  pin: boolean;
  /** These two use the server's own names. By default every tool is included. */
  includeTools?: string[] | undefined;
  excludeTools?: string[] | undefined;
  overrides?: Overrides | undefined;
  /** Listed from the stored catalog, started by its first call, and stopped after `idleMs` unused. */
  lazy: boolean;
  /** Each client gets a connection of its own, up to `maxInstances`, each ended after `idleMs` unused. */
  isolate: boolean;
  idleMs: number | false;
  /** For the handshake, and for each page of a list. */
  startupTimeoutMs?: number | undefined;
  maxInstances: number;
  transport: StdioTransportSettings | RemoteTransportSettings;
  /** Without this, toolpier never logs in to the server. */
  oauth?: UpstreamOAuthSettings | undefined;
  /** Each caller has its own OAuth login. */
  perCaller?: boolean | undefined;
  /** The headers or variables that have a `${caller:NAME}`. They are not in `transport`. */
  callerValues?: CallerValues | undefined;
  /** Set once these are one caller's settings, with that caller's values in `transport`. */
  caller?: { name: string; credentialId: string; send: SendHttp | undefined };
  /** The config that names it, if a command has to be told that with `--config`. */
  configFile?: string | undefined;
}

/** No header's name can start with this. */
export const QUERY_MARK = '?';

export interface ApiSettings
  extends Pick<
    ServerSettings,
    'name' | 'project' | 'configFile' | 'prefix' | 'timeoutMs' | 'pin' | 'overrides' | 'oauth' | 'perCaller'
  > {
  /** A URL, or an absolute path. */
  spec: string;
  /** By default the spec's first server. */
  baseUrl: string | undefined;
  headers: Record<string, string>;
  query: Record<string, string>;
  /** Those with a `${caller:NAME}`, which are not among the above. A parameter's name comes after QUERY_MARK. */
  callerValues?: CallerValues | undefined;
  /** The entry asks for OAuth. Otherwise `oauth` counts only once somebody has logged in. */
  wantsLogin: boolean;
  /** These two are globs of the operations' own names. */
  includeTools?: string[] | undefined;
  excludeTools?: string[] | undefined;
}

/** An entry whose tools are another's. One can log in to it, pin it and restart it. */
export type ServerOrApi = ServerSettings | ApiSettings;

export const isApi = (entry: ServerOrApi): entry is ApiSettings => 'spec' in entry;

export const serversAndApis = ({ servers, apis }: Entries): ServerOrApi[] => [...servers, ...apis];

/** Whether each caller has its own credential. */
export const isForEachCaller = (entry: ServerOrApi): boolean => Boolean(entry.perCaller || entry.callerValues);

export interface UpstreamOAuthSettings {
  grant: 'authorization_code' | 'client_credentials';
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  clientMetadataUrl?: string | undefined;
  issuer?: string | undefined;
  scope?: string | undefined;
  exactScope?: boolean | undefined;
  /** False sends none. */
  resource?: string | false | undefined;
  parameters?: Record<string, string> | undefined;
  redirectUri?: string | undefined;
  /** With a token endpoint, nothing is discovered. */
  tokenUrl?: string | undefined;
  authorizationUrl?: string | undefined;
}

export interface StdioTransportSettings extends ProgramVariables {
  type: 'stdio';
  command: string;
  args: string[];
  cwd: string | undefined;
}

export interface RemoteTransportSettings {
  /**
   * `http-or-sse` is a URL given with no type. `http-or-rest` is the `http` of mcp-config.json: an MCP endpoint,
   * or the base of a server that offers the REST interface.
   */
  type: 'http' | 'sse' | 'rest' | 'http-or-sse' | 'http-or-rest';
  url: string;
  headers: Record<string, string>;
}

export interface HttpSettings {
  host: string;
  port: number;
  allowedOrigins: string[];
  allowedHosts: string[];
  /** Where callers' browsers find it, without a slash at the end. By default the address that it listens on. */
  publicUrl?: string | undefined;
  /** The client with which a browser is signed in at the callers' identity provider. */
  signIn?: UpstreamOAuthSettings | undefined;
  /** Without a token, one is made at each start. */
  console: { token?: string } | false;
  drainDelayMs: number;
}

/** Settings with nothing turned on. */
export function emptySettings(): Settings {
  return {
    file: undefined,
    roots: [],
    git: { trusted: [] },
    files: { unprotect: [] },
    echo: false,
    search: undefined,
    commands: [],
    maxPrograms: 32,
    servers: [],
    apis: [],
    unusable: [],
    projects: [],
    http: { host: '127.0.0.1', port: 3333, allowedOrigins: [], allowedHosts: [], console: {}, drainDelayMs: 0 },
    drainMs: 5000,
    logFormat: 'text',
    tracing: undefined,
    startupWaitMs: 3000,
    ownFiles: [],
    secretFiles: [],
    clients: undefined,
    callers: new Map(),
    oauth: undefined,
    profiles: new Map([['default', {}]]),
    audit: defaultAudit(),
    redis: undefined,
  };
}
