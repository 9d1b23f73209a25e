// The keys that decide who may do what.

import * as z from 'zod';
import { problemWithPattern } from '../system/paths/hide-patterns.js';
import { listOf, mapOf, switchOr, text } from './values.js';

export const rootSchema = z.union([
  text,
  z.strictObject({
    path: text.describe('The folder.'),
    readOnly: z.boolean().optional().describe('Tools may read it, but not change it.'),
  }),
]);

const glob = text.refine((glob) => !glob.startsWith('!'), 'a pattern cannot be negated. Put it under "deny".');
const globs = listOf(glob);

const conditions = mapOf(text, z.unknown()).refine(
  (named) => Object.keys(named).length > 0,
  'names no argument. To bind every call, write the glob alone.',
);

const argumentRule = z
  .strictObject({
    tool: glob.describe('A glob over tool names.'),
    when: conditions
      .optional()
      .describe('Binds if each of these arguments is present and matches: a JSON Schema, or an equal value.'),
    unless: conditions.optional().describe('Binds unless each of these arguments is present and matches.'),
  })
  .refine(({ when, unless }) => !when !== !unless, 'needs either "when" or "unless". For both, write two rules.');

const toolRules = listOf(z.union([glob, argumentRule]));

const allowAndDeny = z.strictObject({
  allow: globs.optional().describe('Only what matches one of these globs is allowed.'),
  deny: globs.optional().describe('What matches one of these globs is denied.'),
});

const hidePattern = text.superRefine((pattern, context) => {
  const problem = problemWithPattern(pattern);
  if (problem) context.addIssue({ code: 'custom', message: `the pattern ${problem}` });
});

const profileSchema = z.strictObject({
  allow: globs.optional().describe('Globs over tool names. What matches neither these nor "ask" is denied.'),
  ask: toolRules.optional().describe('Tools, or calls with certain arguments, that need an approval each time.'),
  deny: toolRules.optional().describe('Tools that are neither listed nor run, or calls with certain arguments.'),
  readOnly: z.boolean().optional().describe('Only the tools that change nothing.'),
  rateLimit: z
    .strictObject({
      calls: z.int().min(1).describe('The number of calls.'),
      seconds: z.int().min(1).max(86_400).describe('The length of the period, in seconds.'),
    })
    .optional()
    .describe('How many calls each caller may make in that time.'),
  outputChars: z.int().min(100).optional().describe("Where a result's text is cut, an upstream's too."),
  discovery: z
    .enum(['list', 'search', 'auto'])
    .optional()
    .describe('search lists only search_tools and call_tool. auto does so once the list costs more than listTokens.'),
  listTokens: z.int().min(0).optional().describe('The most that the list may cost under auto. By default 20,000.'),
  listed: globs.optional().describe('Tools that stay listed under search discovery.'),
  code: z.boolean().optional().describe('Lists run_code, which runs a script that calls tools. false forbids it.'),
  direct: globs.optional().describe('Tools that stay listed, and that neither call_tool nor run_code can call.'),
  resources: allowAndDeny.optional().describe('Globs over the URIs of resources.'),
  prompts: allowAndDeny.optional().describe('Globs over the names of prompts.'),
  roots: listOf(rootSchema).optional().describe('The part of the roots that these callers may touch.'),
  hidePaths: listOf(hidePattern)
    .optional()
    .describe('Globs over files that no built-in tool reads or changes, relative to each root unless absolute.'),
});

const variables = mapOf(z.string().regex(/^[A-Za-z_][\w.-]*$/, 'expected a name such as WIKI_TOKEN.'), z.string())
  .optional()
  .describe("This caller's secrets, for ${caller:NAME} in a server's headers or env.");

const clientSchema = z.strictObject({
  token: text.describe('Its bearer token, best given as ${VARIABLE}.'),
  profile: text.optional().describe('The name of its profile. By default "default".'),
  variables,
});

const claimValue = z.union([text, z.number(), z.boolean()]);

const introspectionSchema = z.strictObject({
  url: text.describe('Where the provider answers about a token.'),
  style: z.enum(['standard', 'google', 'github']).optional().describe('By default standard, which is RFC 7662.'),
  clientId: text.optional().describe('The client that toolpier asks as.'),
  clientSecret: text.optional().describe("That client's secret."),
});

const oauthSchema = z.strictObject({
  issuer: text.describe("The identity provider's issuer URL."),
  audience: text.describe('What a token must be for: usually the public URL of /mcp.'),
  profileClaim: text.optional().describe('The claim that names the profile. A dot leads into an object.'),
  jwksUri: text.optional().describe("The provider's keys. By default from its metadata."),
  scopes: listOf(text).optional().describe('Scopes that a token must have.'),
  advertisedScopes: listOf(text).optional().describe('Scopes that clients are told to ask for. By default scopes.'),
  roles: listOf(text).optional().describe('A token with one of these in its roles claim needs no scopes.'),
  claims: mapOf(text, z.union([claimValue, z.array(claimValue).min(1)]))
    .optional()
    .describe('Claims that a token must have, each with its value or a list of the allowed ones.'),
  tokenIssuers: listOf(text).optional().describe('Other values of iss in tokens that the same keys sign.'),
  resource: text.optional().describe('The public URL of /mcp, where audience is something else.'),
  introspection: introspectionSchema.optional().describe('Ask the provider about tokens that are not JWTs.'),
});

const auditSchema = z.strictObject({
  file: text.optional().describe('By default audit.jsonl in the state folder.'),
  maxBytes: z.int().min(1000).optional().describe('The size at which the file is rotated. By default 50 MiB.'),
  keep: z.int().min(1).max(100).optional().describe('How many rotated files are kept. By default 5.'),
  arguments: z.boolean().optional().describe("false leaves calls' arguments and errors out."),
});

export const policyShape = {
  clients: mapOf(text.regex(/^(?!oauth:)/, 'names that start with "oauth:" are taken.'), clientSchema)
    .optional()
    .describe('The callers on HTTP, by name. With this key, every request needs a token.'),
  callers: mapOf(text, z.strictObject({ variables }))
    .optional()
    .describe('The variables of callers that are no clients: "local", or "oauth:" and the subject of a token.'),
  oauth: oauthSchema.optional().describe("Accept an identity provider's access tokens on HTTP."),
  profiles: mapOf(text, profileSchema)
    .optional()
    .describe('What callers may do, by name. "default" is for those with none.'),
  audit: switchOr(auditSchema).describe('Where each call is recorded, or false.'),
};

export type ArgumentRuleEntry = z.output<typeof argumentRule>;
export type ProfileEntry = z.output<typeof profileSchema>;
