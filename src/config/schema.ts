// toolpier's own config format. Editors show these descriptions, through the JSON Schema made from it.

import * as z from 'zod';
import { overridesSchema } from './overrides.js';
import { policyShape, rootSchema } from './policy-schema.js';
import { commandToolsSchema } from './tools-file.js';
import {
  HEADER_VALUE_EXPECTED,
  headerName,
  isHeaderValue,
  isHttpUrl,
  isPort,
  listOf,
  MAX_TIMEOUT_MS,
  mapOf,
  PORT_EXPECTED,
  switchOr,
  text,
  URL_EXPECTED,
} from './values.js';

/** Such a value is checked once its variables are filled in. */
const hasVariable = (value: unknown): boolean => String(value).includes('${');

// JSON reads 1.10 as 1.1 and rounds a long ID, so only a small whole number is sure to reach a program as written.
const exactNumber = z.number().refine(Number.isSafeInteger, 'this number could lose digits. Put it in quotes.');
const scalar = z.union([z.string(), exactNumber, z.boolean()]);
const url = z.string().refine((value) => hasVariable(value) || isHttpUrl(value), URL_EXPECTED);
const timeoutMs = z.int().min(1).max(MAX_TIMEOUT_MS);
const count = z.int().min(1).max(1000);
const delayMs = z.int().min(0).max(MAX_TIMEOUT_MS);
const entryName = z.string().min(1, "an entry's name must not be empty.");
const env = mapOf(
  z.string().regex(/^[^=]+$/, 'a variable\'s name cannot be empty or hold "=". Write "NAME": "value".'),
  scalar,
);
const headers = mapOf(
  headerName,
  scalar.refine((value) => isHeaderValue(String(value)), HEADER_VALUE_EXPECTED),
);
const inheritEnv = switchOr(
  listOf(z.string().regex(/^[^=*$\s]+$/, 'expected the bare name of a variable, such as "HUB_TOKEN".')),
).describe("The names of toolpier's variables that the program gets too, or true for all but callers' credentials.");

const gitSchema = z.strictObject({
  trusted: listOf(text).optional().describe('The exact repositories whose own config and hooks may run programs.'),
});

const filesSchema = z.strictObject({
  unprotect: listOf(text).optional().describe('Entries of the list of protected paths that tools may write after all.'),
});

const SEARCH_NEEDS = {
  google: ['apiKey', 'engineId'],
  searxng: ['url'],
  brave: ['apiKey'],
  tavily: ['apiKey'],
} as const;

const searchSchema = z
  .strictObject({
    provider: z.enum(['google', 'searxng', 'brave', 'tavily']).describe('The search service.'),
    url: url.optional().describe("The address of a SearXNG server, or a replacement for another provider's base URL."),
    apiKey: text.optional().describe('The key for Google, Brave or Tavily.'),
    engineId: text.optional().describe("The ID of Google's programmable search engine."),
  })
  .superRefine((search, context) => {
    for (const key of SEARCH_NEEDS[search.provider].filter((needed) => search[needed] === undefined)) {
      context.addIssue({ code: 'custom', path: [key], message: `missing; the ${search.provider} provider needs it.` });
    }
  });

const sandboxSchema = z
  .strictObject({
    network: z.boolean().optional().describe('Let the program use the network.'),
    read: listOf(text).optional().describe('Hidden files and folders that it may read after all.'),
    write: listOf(text).optional().describe('Further folders that it may write.'),
    capabilities: listOf(z.string().regex(/^CAP_[A-Z_]+$/, 'expected a name such as CAP_NET_RAW.'))
      .optional()
      .describe('Capabilities to keep.'),
    wrapper: listOf(text).min(1).optional().describe('A command to run the program under, in place of bubblewrap.'),
  })
  .refine(
    ({ wrapper, ...others }) => !wrapper || Object.keys(others).length === 0,
    'a wrapper decides by itself what is allowed. Remove the keys beside it.',
  );

const commandSchema = z.strictObject({
  command: text.optional().describe("The program: a name on PATH, or a path. By default the entry's name."),
  tools: z
    .union([text, commandToolsSchema])
    .optional()
    .describe('A tools file, or the tools themselves. Without, one tool, <name>_run, passes any arguments.'),
  prefix: z.string().optional().describe("Goes before each tool's name."),
  cwd: text.optional().describe('The folder that the program runs in.'),
  env: env.optional().describe('Variables for the program, on top of a minimal environment.'),
  inheritEnv,
  timeoutMs: timeoutMs.optional().describe('How long a call may take, unless its tool says otherwise.'),
  cwdArgument: z
    .boolean()
    .optional()
    .describe('Let a call choose its working folder inside the roots. By default, unless cwd is set.'),
  sandbox: switchOr(sandboxSchema).describe('Run the program with only the roots writable, and no network.'),
  overrides: overridesSchema,
  enabled: z.boolean().optional().describe('false leaves the command out.'),
});

const OWN_OAUTH_PARAMETER =
  /^(client_(id|secret)|code_challenge(_method)?|grant_type|redirect_uri|resource|response_(type|mode)|scope|state)$/;

export const upstreamOAuthSchema = z
  .strictObject({
    grant: z
      .enum(['authorization_code', 'client_credentials'])
      .optional()
      .describe('authorization_code, the default, needs "toolpier login". client_credentials needs no person.'),
    clientId: text.optional().describe('A client that is registered already. Without, toolpier registers itself.'),
    clientSecret: text.optional().describe("That client's secret."),
    clientMetadataUrl: url.optional().describe('A client ID metadata document, for servers that take one.'),
    issuer: url
      .optional()
      .describe('The address of the only authorization server to use. By default the first one that is named.'),
    scope: text.optional().describe('Scopes to ask for, separated by spaces. Those that a 401 or 403 names are added.'),
    exactScope: z.boolean().optional().describe('Ask for scope alone, whatever the server names.'),
    scopes: z
      .union([text, listOf(text)])
      .optional()
      .describe("Other clients' spelling of scope."),
    resource: z
      .union([text, z.literal(false)])
      .optional()
      .describe('The resource parameter, or false for none. By default what the server calls itself.'),
    parameters: mapOf(text, text)
      .optional()
      .describe('More parameters for the login page or the client_credentials request, such as audience.'),
    redirectUri: url.optional().describe('The loopback address that the client was registered with.'),
    callbackPort: z.int().min(1).max(65_535).optional().describe('Short for http://localhost:PORT/callback.'),
  })
  .superRefine((oauth, context) => {
    for (const name of Object.keys(oauth.parameters ?? {}).filter((key) => OWN_OAUTH_PARAMETER.test(key)))
      context.addIssue({ code: 'custom', path: ['parameters', name], message: 'toolpier sets this one. Remove it.' });
    if (oauth.exactScope && !(oauth.scope ?? oauth.scopes)?.length)
      context.addIssue({ code: 'custom', path: ['scope'], message: 'missing; exactScope needs it.' });
    if (oauth.grant !== 'client_credentials') return;
    for (const key of (['clientId', 'clientSecret'] as const).filter((needed) => !oauth[needed]))
      context.addIssue({ code: 'custom', path: [key], message: 'missing; client_credentials needs it.' });
  });

const ADDRESS_KEYS = ['command', 'url', 'serverUrl', 'httpUrl'] as const;

export const serverSchema = z
  .strictObject({
    type: z
      .enum(['stdio', 'http', 'sse', 'rest', 'local', 'streamable-http', 'streamableHttp', 'streamable_http'])
      .optional()
      .describe('The transport. By default stdio for a command; for a URL, Streamable HTTP and then SSE.'),
    command: text.optional().describe('The program that serves MCP on stdio: a name on PATH, or a path.'),
    args: listOf(scalar).optional().describe("The program's arguments. No shell reads them."),
    env: env.optional().describe('Variables for the program, on top of a minimal environment.'),
    inheritEnv,
    envFile: text.optional().describe('A file of NAME=value lines for the program. env overrides it.'),
    cwd: text.optional().describe('The folder that the program runs in.'),
    url: url.optional().describe('The address of a remote server.'),
    serverUrl: url.optional().describe("Windsurf's spelling of url."),
    httpUrl: url.optional().describe("Gemini CLI's spelling of url, for Streamable HTTP."),
    headers: headers.optional().describe('Sent with every request to a remote server.'),
    oauth: switchOr(upstreamOAuthSchema).describe(
      'How to log in to a remote server that asks for it. false never does.',
    ),
    perCaller: z.boolean().optional().describe('Give each caller its own OAuth login, connection and lists.'),
    prefix: z.string().optional().describe('Replaces "<name>_" before each tool\'s name. "" leaves names unchanged.'),
    timeoutMs: timeoutMs.optional().describe('How long a call may go without a reply or progress. By default 60000.'),
    totalTimeoutMs: timeoutMs
      .optional()
      .describe('How long a call that reports progress may take. By default 24 hours, and at least timeoutMs.'),
    repairSchemas: z.boolean().optional().describe("false lists its tools' schemas exactly as the server wrote them."),
    includeTools: listOf(text).optional().describe("Only these of the server's tools, by its own names."),
    excludeTools: listOf(text).optional().describe("The server's tools to leave out, by its own names."),
    enabledTools: listOf(text).optional().describe("Other clients' spelling of includeTools."),
    disabledTools: listOf(text).optional().describe("Other clients' spelling of excludeTools."),
    overrides: overridesSchema,
    pin: z.boolean().optional().describe('Withhold a changed or new tool until "toolpier trust" has accepted it.'),
    trustHints: z.boolean().optional().describe('Believe the server when it says that a tool only reads.'),
    lazy: z
      .boolean()
      .optional()
      .describe('List it from the stored catalog, start it on its first call, and stop it when idle.'),
    isolate: z.boolean().optional().describe('Give each client its own process or session of this server.'),
    idleMs: z
      .union([timeoutMs, z.literal(false)])
      .optional()
      .describe(
        "How long a lazy, isolated or caller's own server runs unused. By default 600000. false never stops it.",
      ),
    startupTimeoutMs: timeoutMs
      .optional()
      .describe('How long the server may take to start. By default 60000, or timeoutMs if that is longer.'),
    maxInstances: z
      .int()
      .min(1)
      .max(20_000)
      .optional()
      .describe(
        'The most clients of an isolated server at once: by default 16. With a credential for each caller, 64 programs or 5000 connections.',
      ),
    enabled: z.boolean().optional().describe('false leaves the server out.'),
    disabled: z.boolean().optional().describe('true leaves the server out.'),
  })
  .superRefine((server, context) => {
    if (isOff(server)) return;
    const report = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
    const [address, second] = ADDRESS_KEYS.filter((key) => server[key] !== undefined);
    const local = server.type === 'stdio' || server.type === 'local';
    if (!address) {
      // After a misspelt key, this would only report the same mistake again.
      if (context.issues.length === 0) report([], 'expected "command" for a program, or "url" for a remote server.');
    } else if (second) report([second], `cannot be used together with "${address}". Keep one of them.`);
    else if (server.type && local !== (address === 'command')) {
      report(['type'], `"${server.type}" needs "${local ? 'command' : 'url'}", but the entry has "${address}".`);
    }
  });

export function isOff(server: { enabled?: boolean | undefined; disabled?: boolean | undefined }): boolean {
  return server.enabled === false || server.disabled === true;
}

const apiOAuthSchema = upstreamOAuthSchema
  .safeExtend({
    authorizationUrl: url.optional().describe('The login page, for a provider that publishes no metadata.'),
    tokenUrl: url.optional().describe('The token endpoint, for a provider that publishes no metadata.'),
  })
  .superRefine(({ grant, authorizationUrl, tokenUrl }, context) => {
    const report = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (authorizationUrl && !tokenUrl) report('tokenUrl', 'missing; authorizationUrl needs it.');
    if (tokenUrl && !authorizationUrl && grant !== 'client_credentials')
      report('authorizationUrl', 'missing; tokenUrl needs it, unless the grant is client_credentials.');
  });

export const apiSchema = z
  .strictObject({
    spec: text.optional().describe('The OpenAPI document, in JSON or YAML: a file or a URL.'),
    baseUrl: url.optional().describe("Where requests and credentials go. By default the spec's first server."),
    headers: headers.optional().describe('Sent with every request, such as Authorization or Cookie.'),
    query: mapOf(text, scalar).optional().describe('Parameters for the query of every request, such as an API key.'),
    oauth: switchOr(apiOAuthSchema).describe('How to log in to the API. false never does.'),
    perCaller: z.boolean().optional().describe('Give each caller its own OAuth login.'),
    prefix: serverSchema.shape.prefix,
    timeoutMs: timeoutMs.optional().describe('How long a call may take. By default 60000.'),
    includeTools: listOf(text).optional().describe('Only the operations whose own names match one of these globs.'),
    excludeTools: listOf(text).optional().describe('Globs of the operations to leave out, by their own names.'),
    overrides: overridesSchema,
    pin: serverSchema.shape.pin,
    enabled: z.boolean().optional().describe('false leaves the API out.'),
  })
  .superRefine((api, context) => {
    // After a misspelt key, these would only report the same mistake again.
    if (isOff(api) || context.issues.length > 0) return;
    const report = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (api.spec === undefined) report('spec', 'missing; expected the path or URL of an OpenAPI document.');
    if ((api.oauth || api.perCaller) && api.baseUrl === undefined)
      report('baseUrl', 'missing; a login needs it, since tokens go to that address alone.');
  });

const projectSchema = z.strictObject({
  mcpServers: mapOf(entryName, serverSchema).optional().describe('Servers that are added here, or replace others.'),
  commands: mapOf(entryName, commandSchema).optional().describe('Commands that are added here, or replace others.'),
  apis: mapOf(entryName, apiSchema).optional().describe('APIs that are added here, or replace others.'),
  profile: text.optional().describe("A profile that binds here, on top of the caller's own."),
});

const consoleSchema = z.strictObject({
  token: text.describe("The console's credential, in place of a new one at each start."),
});

const httpSchema = z.strictObject({
  host: text.optional().describe('The address to listen on. By default 127.0.0.1.'),
  port: z
    .union([z.number(), z.string()])
    .refine((port) => hasVariable(port) || isPort(port), PORT_EXPECTED)
    .optional()
    .describe('The port to listen on. By default 3333.'),
  allowedOrigins: listOf(text).optional().describe('Web origins that may call, such as http://localhost:5173.'),
  allowedHosts: listOf(text).optional().describe('Further names that the Host header may give.'),
  publicUrl: url
    .optional()
    .describe("Where callers' browsers find toolpier, for login links. By default the address that it listens on."),
  signIn: upstreamOAuthSchema
    .optional()
    .describe(
      'The client that signs in whoever opens a login link, at the provider in "oauth". By default toolpier registers one.',
    ),
  console: switchOr(consoleSchema).describe('Settings of the console, or false to leave it out.'),
  drainDelayMs: delayMs
    .optional()
    .describe('How long it goes on taking calls after SIGTERM, while /readyz fails. By default 0.'),
});

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe('The JSON Schema that an editor checks this file with.'),
  roots: listOf(rootSchema)
    .optional()
    .describe('Folders that turn on the git and file tools, and confine them. ${workspaceFolder} is the open project.'),
  git: switchOr(gitSchema).describe('Settings of the git tools, or false to leave them out.'),
  files: switchOr(filesSchema).describe('Settings of the file tools, or false to leave them out.'),
  echo: z.boolean().optional().describe('Turns on the echo tool, for trying a connection.'),
  search: searchSchema.optional().describe('Turns on web search.'),
  commands: mapOf(entryName, commandSchema).optional().describe('Command-line programs to serve as tools, by name.'),
  mcpServers: mapOf(entryName, serverSchema).optional().describe('Other MCP servers whose tools to serve, by name.'),
  apis: mapOf(entryName, apiSchema).optional().describe('HTTP APIs whose operations to serve as tools, by name.'),
  projects: mapOf(z.string().min(1, "a project's folder must not be empty."), projectSchema)
    .optional()
    .describe('Servers, commands, APIs and a profile for one folder and all below it, by that folder.'),
  maxPrograms: count.optional().describe('How many programs of commands one caller runs at once. By default 32.'),
  maxProgramsInAll: count.optional().describe('The same for all callers together. By default 8 times maxPrograms.'),
  startupWaitMs: delayMs
    .optional()
    .describe('How long a first list waits for servers that are starting. By default 3000.'),
  http: httpSchema.optional().describe('Where --http listens, and who may call it.'),
  ...policyShape,
  drainMs: delayMs.optional().describe('How long calls in flight get to finish after SIGTERM. By default 5000.'),
  logFormat: z.enum(['text', 'json']).optional().describe('json writes each line on stderr as an object.'),
  tracing: z
    .strictObject({
      endpoint: url.describe('Where spans go, by OTLP over HTTP, such as http://127.0.0.1:4318/v1/traces.'),
      headers: mapOf(headerName, scalar).optional().describe('Headers to send with the spans.'),
    })
    .optional()
    .describe('Turns on OpenTelemetry traces.'),
  redis: text.optional().describe('A redis:// or rediss:// URL, through which several replicas share their state.'),
  redisKey: text.optional().describe('A secret that encrypts the tokens in Redis. Required with redis and perCaller.'),
});

export type Config = z.input<typeof configSchema>;
export type ApiEntry = z.output<typeof apiSchema>;
export type CheckedConfig = z.output<typeof configSchema>;
export type CommandEntry = z.output<typeof commandSchema>;
export type ProjectEntry = z.output<typeof projectSchema>;
export type ServerEntry = z.output<typeof serverSchema>;
