// Turns `toolpier add NAME --openapi SPEC` into a config entry. What a spec says of addresses is written into the
// entry once, so that a later version of the spec cannot send credentials elsewhere.

import { describeApi } from '../app/api-source.js';
import { settingsFrom } from '../config/load.js';
import { isHttpUrl } from '../config/values.js';
import { escaped } from '../config/variables.js';
import { messageOf, UsageError } from '../core/errors.js';
import type { ApiDescription } from '../sources/openapi/operation.js';
import { absolutePath } from '../system/paths/folders.js';
import type { Diagnostics } from '../system/services.js';
import { type TypedEntry, type TypedOptions, valuesOf, withAbsoluteFiles } from './typed-server.js';
import { credentialSteps, loginSettingsFor } from './wanted-credentials.js';

const MANY_OPERATIONS = 50;
const HOW_TO_SAVE =
  'To spend fewer tokens, put globs of the operations that you need in its "includeTools", or set "discovery": "auto" in a profile.';

export interface TypedApiOptions extends TypedOptions {
  openapi?: string;
  baseUrl?: string;
  query?: string[];
}

/** `command` spells a toolpier command about the new entry. */
export async function typedApi(
  name: string,
  words: readonly string[],
  options: TypedApiOptions,
  diagnostics: Diagnostics,
  command: (verb: string) => string,
): Promise<TypedEntry> {
  const spec = typedSpec(words, options);
  const notes: string[] = [];
  const headers = valuesOf(options.header, ':', "--header takes 'Name: value', in quotes.", notes);
  const query = valuesOf(options.query, '=', '--query takes NAME=value.', notes);
  const credentials = { ...(headers && { headers }), ...(query && { query }) };
  const givenUrl = options.baseUrl === undefined ? undefined : withAbsoluteFiles(options.baseUrl.trim());

  // Until the base URL is known, there is no origin that credentials may go to.
  const entries = [...(givenUrl === undefined ? [] : [{ spec, baseUrl: givenUrl, ...credentials }]), { spec }];
  const { description, baseUrl: foundUrl } = await firstDescription(name, entries, diagnostics);
  const baseUrl = givenUrl ?? (foundUrl && escaped(foundUrl, false));
  if (!baseUrl)
    throw new UsageError("Nothing was added: the spec does not give the API's whole address. Add --base-url URL.");
  if (givenUrl === undefined) notes.push(`Requests go to ${foundUrl}, as the spec says. --base-url chooses another.`);

  const advice = description.operations.length > MANY_OPERATIONS ? [HOW_TO_SAVE] : [];
  if (headers || query) return { entry: { spec, baseUrl, ...credentials }, notes, nextSteps: advice };
  const wanted = description.credentials.map((credential) => withWholeUrls(credential, foundUrl));
  const oauth = wanted[0] && loginSettingsFor(wanted[0]);
  if (oauth) notes.push(`A login goes to ${Object.values(oauth).join(' and ')}, as the spec says.`);
  const nextSteps = [...advice, ...credentialSteps(name, wanted, oauth && command('login'))];
  return { entry: { spec, baseUrl, ...(oauth && { oauth }) }, notes, nextSteps };
}

function typedSpec(words: readonly string[], { openapi, env }: TypedApiOptions): string {
  const spec = openapi?.trim();
  if (!spec) throw new UsageError('An API needs --openapi and its OpenAPI document: a file or a URL.');
  if (words.length > 0)
    throw new UsageError("--openapi takes no command or URL. The API's address goes after --base-url.");
  if (env) throw new UsageError('--env is for a command. An API takes --header or --query.');
  const isPath = !spec.includes('://') && !spec.startsWith('${');
  return isPath ? escaped(absolutePath(spec, process.cwd()), false) : withAbsoluteFiles(spec);
}

/** Reads the spec as the first usable entry would. One whose secret is not stored yet can be added all the same. */
async function firstDescription(name: string, entries: { spec: string }[], diagnostics: Diagnostics) {
  const readings = entries.map((entry) => settingsFrom({ apis: { [name]: entry } }, process.cwd(), diagnostics));
  const [api] = readings.flatMap(({ apis }) => apis);
  if (!api) throw new UsageError(`Nothing was added. ${readings.at(-1)?.unusable[0]?.problem}`);
  return describeApi(api, diagnostics).catch((error: unknown) => {
    const isRefused = !api.baseUrl && /\b40[13]\b/.test(messageOf(error));
    const hint = isRefused ? ' Headers are sent for the spec only if --base-url has the same origin.' : '';
    throw new Error(`Nothing was added. ${messageOf(error)}${hint}`);
  });
}

type Wanted = ApiDescription['credentials'][number];

/** A spec's URLs may be relative to its server. They are escaped, so that none can name a variable. */
function withWholeUrls(wanted: Wanted, baseUrl: string | undefined): Wanted {
  const whole = (url: string | undefined): string | undefined => {
    const href = url && URL.canParse(url, baseUrl) ? new URL(url, baseUrl).href : '';
    return isHttpUrl(href) ? escaped(href, false) : undefined;
  };
  if (wanted.kind === 'oauth')
    return { ...wanted, authorizationUrl: whole(wanted.authorizationUrl), tokenUrl: whole(wanted.tokenUrl) };
  if (wanted.kind !== 'openIdConnect') return wanted;
  const url = whole(wanted.url);
  return url ? { ...wanted, url } : { kind: 'oauth', description: wanted.description };
}
