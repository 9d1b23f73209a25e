// Checks the server.json in the working folder against the MCP registry's rules, and against the package.json beside it.
// It knows only the fields that toolpier has a use for, so any other fails until its rule is added here.
// Usage: node scripts/check-registry.mjs [--publishing]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import * as z from 'zod';

const SCHEMA = 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json';
const PLACEHOLDER = 'YOUR-ACCOUNT';
const SERVER_NAME = /^[a-z\d][a-z\d.-]*[a-z\d]\/[a-z\d][\w.-]*[a-z\d]$/i;
const EXACT_VERSION = /^\d+\.\d+\.\d+(-[\da-z.-]+)?$/i;

const { publishing } = parseArgs({ options: { publishing: { type: 'boolean' } } }).values;
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const manifest = readJson('package.json');

const sameAs = (key) =>
  z
    .string()
    .refine((value) => value === manifest[key], `must equal "${key}" in package.json, which is ${manifest[key]}`);
const version = sameAs('version').regex(EXACT_VERSION, 'must be one exact version, such as 1.2.3');
const httpsUrl = z.url({ protocol: /^https$/, error: 'must be an https:// address' });

const argument = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('positional'), value: z.string() }),
  z.strictObject({
    type: z.literal('named'),
    name: z.string().regex(/^--[a-z-]+$/, 'must be a flag alone, with no value'),
    description: z.string(),
    format: z.enum(['string', 'number', 'boolean', 'filepath']).optional(),
    isRepeated: z.boolean().optional(),
  }),
]);

const npmPackage = z.strictObject({
  registryType: z.literal('npm'),
  identifier: sameAs('name'),
  version,
  runtimeHint: z.literal('npx'),
  transport: z.strictObject({ type: z.literal('stdio') }),
  packageArguments: z.array(argument),
});

const entry = z.strictObject({
  $schema: z.literal(SCHEMA),
  name: sameAs('mcpName')
    .max(200)
    .regex(SERVER_NAME, 'must be a namespace, one slash and a name')
    // A version on npm can never be changed, so it would keep the placeholder for good.
    .refine(
      (name) => !publishing || !name.includes(PLACEHOLDER),
      `still holds ${PLACEHOLDER}. Put your own account there, and in "mcpName" in package.json`,
    ),
  title: z.string().trim().min(1).max(100),
  description: sameAs('description').min(1).max(100),
  version,
  websiteUrl: httpsUrl.optional(),
  repository: z.strictObject({ url: httpsUrl, source: z.enum(['github', 'gitlab']) }).optional(),
  packages: z.tuple([npmPackage]),
});

const { error } = entry.safeParse(readJson('server.json'));
if (error) {
  for (const { path, message } of error.issues)
    console.error(`server.json: ${path.join('.') || 'top level'}: ${message}`);
  console.error('See docs/project/publishing.md.');
  process.exitCode = 1;
}
